//! A native kustomize 5.8.1: a tree and a folder to objects, plus a trace of how they came about.
//! Knows nothing of Flux or of rules.
//!
//! [`Builder`] runs a `layer` for each kustomization: it gathers objects, then calls on
//! `generate`, `patch` and `transform`. Once, at the top, `finish` hashes, links and sorts them.
//! `review` tells afterwards what the patches did by accident.
//! A comment that starts with "Quirk" marks what looks like a bug but decides kustomize's output.

mod budget;
mod builder;
mod built;
mod config;
mod context;
mod documents;
mod edit;
mod error;
mod external;
mod fields;
mod file_names;
mod finish;
mod generate;
mod layer;
mod loader;
mod manifest;
mod memo;
mod object;
mod patch;
mod provenance;
mod review;
mod select;
#[cfg(test)]
mod tests;
mod trace;
mod transform;

pub use builder::{Builder, Options};
pub use built::{AppliedPatch, Build, Built};
pub use config::Edits;
pub use documents::{Documents, Outline};
pub use edit::{edit_objects, objects_in, patch_objects, select};
pub use error::{BuildError, ErrorKind};
pub use external::helm::HelmOptions;
pub use file_names::{FILE_NAMES, is_kustomization, kustomization_in};
pub use review::{Accident, Loss, Obstacle, Overreach, Overwrite, Pick, Unmet};
pub use trace::{Gap, GapCause, IgnoredBecause, IgnoredKey, LostPin, Read, Selection, Trace};
