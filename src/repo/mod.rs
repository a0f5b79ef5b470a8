//! A folder, the index or a commit as one read-only [`Snapshot`], and what differs between two.
//! Knows nothing of YAML.

#![allow(clippy::disallowed_methods, reason = "git tells a hook where it is by variables")]

mod comparison;
mod disk;
mod file;
mod filtered;
mod git;
mod history;
mod item;
mod lines;
mod listing;
mod objects;
pub mod path;
mod repository;
mod snapshot;
mod submodule;
mod tree;
mod upstream;

pub use comparison::Comparison;
pub use disk::Disk;
pub use file::{File, FileId, Files, Origin, Position};
pub use history::{Commit, History, is_object_id};
pub use item::{read_regular, relative_text};
pub use lines::LineChanges;
pub use repository::{Base, Error, Head, Repository};
pub use snapshot::{EntryKind, Snapshot};
pub use tree::{Located, ReadError, Tree};
pub use upstream::{Names, Upstream};
