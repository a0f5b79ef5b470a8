//! The versions and feature gates that a repository declares for a cluster.

use crate::chart;
use crate::fleet::Unit;
use crate::kube::{Version, kinds};

/// The newest line whose behaviour kcheck knows.
const NEWEST: Version = Version(2, 9);

/// A release of Flux.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    pub line: Version,
    patch: u64,
}

impl Release {
    /// From this one on, `spec.images` are merged into the kustomization's rather than replacing them.
    pub const MERGES_IMAGES: Self = Self { line: Version(2, 9), patch: 4 };
    pub const HAS_KUSTOMIZE_5_7: Self = Self { line: Version(2, 7), patch: 0 };

    /// The newest that a version or a range admits. One newer than kcheck knows must be asked for.
    pub fn newest_in(range: &str) -> Option<Self> {
        let line = range.trim_start_matches(['~', '^', '>', '=', ' ']).parse::<Version>().ok();
        let known = (0..=NEWEST.1).rev().map(|minor| Version(2, minor));
        let mut releases =
            known.chain(line).flat_map(|line| (0..32).rev().map(move |patch| Self { line, patch }));
        let is_admitted = |Self { line, patch }: &Self| {
            chart::holds(range, &semver::Version::new(line.0.into(), line.1.into(), *patch))
        };
        if range.is_empty() { None } else { releases.find(is_admitted).or(line.map(Self::from)) }
    }
}

/// The last release of a line.
impl From<Version> for Release {
    fn from(line: Version) -> Self {
        Self { line, patch: u64::MAX }
    }
}

/// The release in the header of `gotk-components.yaml`, or else in its version labels.
pub fn flux_in_components(text: &str) -> Option<Release> {
    ["# Flux Version:", "app.kubernetes.io/version:"].iter().find_map(|marker| {
        let (_, rest) = text.split_once(marker)?;
        let written = rest.split_whitespace().next()?.trim_matches(['"', '\'']);
        let patch = chart::parse_version(written).map_or(u64::MAX, |version| version.patch);
        Some(Release { line: written.parse().ok()?, patch })
    })
}

/// The setting of the controller's gate for strict substitution, wherever `text` has one.
pub fn strict_gate(text: &str) -> Option<bool> {
    const GATE: &str = "StrictPostBuildSubstitutions=";
    memchr::memmem::find(text.as_bytes(), GATE.as_bytes())?;
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.find_map(|line| Some(line.split_once(GATE)?.1.starts_with("true")))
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
        let release = |minor, patch| Some(Release { line: Version(2, minor), patch });
        assert_eq!(flux_in_components("---\n# Flux Version: v2.8.8\n"), release(8, 8));
        assert_eq!(flux_in_components("  app.kubernetes.io/version: v2.2.3"), release(2, 3));
        assert_eq!(flux_in_components("# filled in by bootstrap"), None);
    }

    #[test]
    fn a_range_means_the_newest_release_in_it() {
        let line = |range| Release::newest_in(range).map(|release| release.line.1);
        let ranges = ["2.x", "~2.6.0", "2.7.x", ">=2.3.0 <2.6.0", "^2.4.0", "v2.12.1", "${FLUX}"];
        assert_eq!(
            ranges.map(line),
            [9, 6, 7, 5, 9, 12, 0].map(|minor| (minor > 0).then_some(minor))
        );
        assert!(Release::newest_in("2.9.3") < Some(Release::MERGES_IMAGES));
        assert!(Release::newest_in("2.9.x") > Some(Release::MERGES_IMAGES));
    }

    #[test]
    fn a_gate_in_a_comment_is_not_set() {
        let gate = "value: --feature-gates=A=true,StrictPostBuildSubstitutions=false";
        assert_eq!(strict_gate(gate), Some(false));
        assert_eq!(strict_gate(&format!("  # {gate}")), None);
    }
}
