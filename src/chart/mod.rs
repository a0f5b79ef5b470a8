//! Helm charts: where they come from, and what the real `helm` renders from them.
//! Knows nothing of who deploys them.
//!
//! A chart is untrusted. It is held in memory, and `helm` sees only a private copy of it.

mod archive;
mod content;
mod folder;
mod helm;
mod pull;
mod random;
mod range;
mod schema;
mod store;
mod template;

pub use content::Chart;
pub use folder::FolderError;
pub use helm::{Helm, Options};
pub use random::{RANDOM, copy_random, mark_random};
pub use range::{holds, parse_version};
pub use store::Address;
pub use template::{Job, Printed};
