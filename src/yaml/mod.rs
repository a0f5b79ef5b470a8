//! Text to [`Node`]s and back. Every node and every key carries its origin.
//! Knows nothing of Kubernetes.

mod compose;
mod emit;
mod events;
mod field_path;
mod folded;
mod json;
mod load;
mod mend;
mod node;
mod order;
mod quick;
mod reprint;
mod resolve;
mod rewrite;
mod source_map;
mod style;
mod syntax;
#[cfg(test)]
mod tests;
mod time;

pub use emit::emit;
pub use field_path::{FieldPath, Step};
pub use folded::{fits_block, refolded};
pub use load::{Dialect, Source, SyntaxError, load, load_text};
pub use node::{Entry, Map, Node, Scalar, Style, Tag, Value};
pub use reprint::reprint;
pub use resolve::{plain_tag, resolve_plain};
pub use style::plain_style;
pub use syntax::Syntax;
