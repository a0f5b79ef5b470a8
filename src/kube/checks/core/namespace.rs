//! Namespace, with the labels that Pod Security admission reads.

use crate::kube::checks::metadata::FINALIZER;
use crate::kube::checks::toolkit::formats::DNS_LABEL;
use crate::kube::checks::toolkit::{Field, Fill, Format, Kind};
use crate::yaml::Node;

pub const KIND: Kind = Kind::new("Namespace").named(DNS_LABEL).defaults(defaults).check(check);

const POLICY_VERSION: Format = Format::new("`latest` or a version such as `v1.34`", |text| {
    let is_plain =
        |minor: &str| minor.parse::<u64>().is_ok_and(|number| number.to_string() == minor);
    text == "latest" || text.strip_prefix("v1.").is_some_and(is_plain)
});

/// The server sets this label itself, whatever is written.
fn defaults(namespace: &mut Node) {
    namespace
        .ensure("metadata")
        .with("labels", |labels| _ = labels.unset("kubernetes.io/metadata.name"));
}

fn check(namespace: Field) {
    // An update leaves the live object's finalizers as they are.
    if !namespace.is_update() {
        namespace.at(&["spec", "finalizers"]).each_format(FINALIZER);
    }
    for (key, value) in namespace.at(&["metadata", "labels"]).entries() {
        match key.strip_prefix("pod-security.kubernetes.io/") {
            Some("enforce" | "audit" | "warn") => {
                value.one_of(&["privileged", "baseline", "restricted"]);
            }
            Some("enforce-version" | "audit-version" | "warn-version") => {
                value.format(POLICY_VERSION);
            }
            _ => {}
        }
    }
}
