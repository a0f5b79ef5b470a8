//! Object ids, schemas and defaults, and the API server's verdict on a change.
//! Knows nothing of files or of Flux's Kustomizations.

mod builtin;
pub mod checks;
mod client;
mod custom;
mod id;
pub mod kinds;
mod last_applied;
pub mod pod_security;
mod server;
#[cfg(test)]
mod tests;
mod url;
mod verdict;
mod version;

pub use builtin::{NEWEST, is_built_in, scope as built_in_scope, served_kinds};
#[cfg(any(test, fuzzing))]
pub use checks::{schedule, toolkit::Quantity};
pub use client::Client;
pub use custom::cel::syntax_error;
pub use custom::{Crds, FindSchema, Precedents, Published, Unavailable};
pub use id::{ObjectId, split_api_version};
pub use server::{SchemaSource, Scope, Server};
pub use verdict::{
    Answer, Doubt, DropReason, Dropped, Fault, FaultKind, NotServed, Unchecked, Verdict,
};
pub use version::Version;
