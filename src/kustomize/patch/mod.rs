//! Merge patches and JSON patches: which objects they reach, and what they do to them.

mod apply;
mod body;
mod conflict;
mod json;
mod keyed;
mod merge;
mod schema;
mod shapes;

pub use apply::{json_patch, merge_patches, patch};
pub use body::Body;
pub use json::Pointer;
pub use merge::{DIRECTIVE, merge_values};
pub use schema::{Custom as CustomSchema, Schema, SchemaKey};
