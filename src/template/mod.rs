//! Go templates, as ApplicationSets and ResourceSets run them.
//!
//! `gotmpl` parses them. They run here, on [`Node`](crate::yaml::Node)s, so that what they write
//! keeps its origin, what only the cluster knows stays unknown, and all their work is bounded.

mod budget;
mod error;
mod evaluate;
mod functions;
mod output;
mod run;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod value;

pub use budget::Budget;
pub use error::{Error, Fault};
pub use functions::normalize;
pub use output::Output;
pub use syntax::{Language, MissingKey, Template};
pub use tree::Tree;
pub use value::{lookup, open, printed, unknown};
