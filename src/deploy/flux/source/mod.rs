//! What a Kustomization's source holds: this repository, part of it, or something else.

mod artifact;
mod copy;
mod generator;
mod ignore;
mod resolve;
mod revision;
mod trees;

pub(super) use self::ignore::IgnoreFiles;
pub use artifact::ArtifactTree;
pub(super) use artifact::{Artifact, Layout};
pub(super) use generator::{copied_paths, is_generator};
pub(super) use resolve::{Sources, Unavailable};
pub(super) use revision::Revision;
pub use trees::SourceTrees;

pub const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";
