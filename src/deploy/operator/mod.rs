//! The Flux Operator: the FluxInstance that makes a cluster's root, and ResourceSets.
//! `docs/operator.md` describes the model.

mod instance;

pub use instance::Instance;

pub const GROUP: &str = "fluxcd.controlplane.io";
