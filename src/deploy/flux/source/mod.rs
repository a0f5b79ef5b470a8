//! What a Kustomization's source holds: this repository, part of it, or something else.

mod artifact;
mod generator;
mod ignore;
mod resolve;

pub(super) use self::ignore::IgnoreFiles;
pub(super) use artifact::{Artifact, ArtifactTree};
pub(super) use resolve::{Sources, Unavailable};

pub const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";
