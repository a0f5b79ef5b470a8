//! What the builder tells its callers besides the objects. `tests/build` checks the objects.

mod conflicts;
mod edits;
mod errors;
#[path = "../../../tests/build/folder.rs"]
mod folder;
mod json_patch;
mod limits;
mod origins;
mod support;
mod trace;
