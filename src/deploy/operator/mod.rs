//! The Flux Operator: the FluxInstance that makes a cluster's root, and ResourceSets.
//! `docs/operator.md` describes the model.

mod controller;
mod inputs;
mod instance;
mod marks;
mod omissions;
mod render;
mod set;
mod sync;
mod words;

pub use controller::Controller;
pub use instance::Instance;

pub const GROUP: &str = "fluxcd.controlplane.io";
