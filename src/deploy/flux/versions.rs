//! The versions and feature gates that a repository declares for a cluster.

use crate::fleet::Unit;
use crate::kube::{Version, kinds};

/// The release in the header of `gotk-components.yaml`, or else in its version labels.
pub fn flux_in_components(text: &str) -> Option<Version> {
    ["# Flux Version:", "app.kubernetes.io/version:"].iter().find_map(|marker| {
        let (_, rest) = text.split_once(marker)?;
        rest.split_whitespace().next()?.trim_matches(['"', '\'']).parse().ok()
    })
}

/// The setting of the controller's gate for strict substitution, wherever `text` has one.
pub fn strict_gate(text: &str) -> Option<bool> {
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.find_map(|line| {
        Some(line.split_once("StrictPostBuildSubstitutions=")?.1.starts_with("true"))
    })
}

/// The kustomize inside a Flux release, for the releases where it matters.
pub fn kustomize_in(flux: Version) -> Option<Version> {
    match flux {
        Version(2, 0 | 1) => Some(Version(5, 0)),
        Version(2, 2) => Some(Version(5, 3)),
        _ => None,
    }
}

/// The Kubernetes release that an upgrade controller keeps the cluster on.
pub fn kube_in(units: &[Unit]) -> Option<Version> {
    let local = units.iter().filter(|unit| unit.target.is_empty());
    let objects = local.flat_map(|unit| &unit.render.objects);
    objects.filter_map(|object| kinds::kube_version(&object.id, &object.node)).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_flux_release_from_the_header_or_a_label() {
        assert_eq!(flux_in_components("---\n# Flux Version: v2.8.8\n"), Some(Version(2, 8)));
        assert_eq!(flux_in_components("  app.kubernetes.io/version: v2.2.3"), Some(Version(2, 2)));
        assert_eq!(flux_in_components("# filled in by bootstrap"), None);
    }

    #[test]
    fn a_gate_in_a_comment_is_not_set() {
        let gate = "value: --feature-gates=A=true,StrictPostBuildSubstitutions=false";
        assert_eq!(strict_gate(gate), Some(false));
        assert_eq!(strict_gate(&format!("  # {gate}")), None);
    }
}
