//! Flux HelmReleases, rendered as helm-controller would. `docs/helm.md` describes the model.
//!
//! Running `helm` is slow, and what a release renders depends on whether it is an upgrade. So
//! releases take no part in the walk. Once both sides are walked, those that differ are rendered in
//! pairs and added to their clusters. The others are no units, and cost next to nothing.

mod change;
mod crds;
mod identity;
mod neighbours;
mod recipe;
mod release;
mod render;
mod select;
mod source;
mod unit;
mod values;
mod words;

pub use select::{Stage, Wanted, add_changed, add_installed};
pub use unit::with_owner_labels;

use crate::fleet::Object;
use crate::yaml::Scalar;

const GROUP: &str = "helm.toolkit.fluxcd.io";

/// Whether an object may make a release read files of this repository, as a chart in git does.
pub fn may_read_files(Object { id, node, .. }: &Object) -> bool {
    let is_source_of_files =
        |scalar: &Scalar| ["GitRepository", "ExternalArtifact", "Bucket"].contains(&&*scalar.text);
    (id.is_helm_release() || id.kind == "HelmChart") && node.any_scalar(&is_source_of_files)
}
