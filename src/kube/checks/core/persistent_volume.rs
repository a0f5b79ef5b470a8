//! PersistentVolume.

use super::claim;
use crate::kube::checks::pod::{scheduling, storage};
use crate::kube::checks::toolkit::formats::{DNS_LABEL, DNS_SUBDOMAIN};
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::yaml::{Node, Scalar};

pub const KIND: Kind = Kind::new("PersistentVolume").defaults(defaults).check(check).update(update);

/// The fields of the spec that are not a source.
const SETTINGS: &[&str] = &[
    "accessModes",
    "capacity",
    "claimRef",
    "mountOptions",
    "nodeAffinity",
    "persistentVolumeReclaimPolicy",
    "storageClassName",
    "volumeAttributesClassName",
    "volumeMode",
];

fn defaults(volume: &mut Node) {
    let spec = volume.ensure("spec").default("volumeMode", "Filesystem");
    spec.with("hostPath", |host| _ = host.default("type", ""));
}

fn check(volume: Field) {
    let spec = volume.get("spec");
    claim::access_modes(spec.get("accessModes"));
    let capacity = spec.get("capacity");
    capacity.get("storage").required().positive();
    for (_, other) in capacity.entries().filter(|(key, _)| *key != "storage") {
        other.fail("is not allowed: a volume's capacity has only `storage`");
    }
    let policy = spec.get("persistentVolumeReclaimPolicy").one_of(&["Retain", "Delete", "Recycle"]);
    spec.get("storageClassName").format(DNS_SUBDOMAIN);
    spec.get("volumeMode").one_of(&["Filesystem", "Block"]);
    if spec.get("volumeAttributesClassName").format(DNS_SUBDOMAIN).is_set() {
        spec.get("csi").required_when("when `volumeAttributesClassName` is set");
    }
    if let Some(affinity) = spec.get("nodeAffinity").given() {
        scheduling::node_selector(affinity.get("required").required());
    }

    let Some((kind, source)) = storage::only_source(spec, SETTINGS) else {
        if !spec.is_open() && spec.entries().all(|(key, _)| SETTINGS.contains(&key)) {
            spec.fail("must have a source, such as `csi`, `nfs`, `local` or `hostPath`");
        }
        return;
    };
    match kind {
        "csi" => csi(source),
        "local" => {
            source.get("path").required().format(storage::WITHOUT_BACKSTEPS);
            spec.get("nodeAffinity").required_when("for a `local` volume");
        }
        "hostPath" if source.get("path").is("/") && policy.is("Recycle") => {
            policy.fail("cannot be Recycle for the host's root folder");
        }
        _ => storage::check(kind, source),
    }
}

fn csi(source: Field) {
    source.get("driver").required().format(storage::CSI_DRIVER);
    source.get("volumeHandle").required();
    for key in [
        "controllerPublishSecretRef",
        "controllerExpandSecretRef",
        "nodePublishSecretRef",
        "nodeExpandSecretRef",
    ] {
        if let Some(secret) = source.get(key).given() {
            secret.get("name").required().format(DNS_SUBDOMAIN);
            secret.get("namespace").required().format(DNS_LABEL);
        }
    }
}

fn update(new: Field, old: Field) {
    let (new, old) = (new.get("spec"), old.get("spec"));
    new.keeps(old, &["volumeMode"]);
    // A beta label may give way to the one that succeeded it.
    let is_beta = |scalar: &Scalar| scalar.text.contains("beta.kubernetes.io/");
    let (affinity, earlier) = (new.get("nodeAffinity"), old.get("nodeAffinity"));
    if earlier.node().is_some_and(|node| affinity.is_unset() || !node.any_scalar(&is_beta)) {
        affinity.immutable_when(earlier, "once it is set");
    }
    if old.get("volumeAttributesClassName").is_set() {
        new.get("volumeAttributesClassName").required_when("once it has been set");
    }
    let (csi, old_csi) = (new.get("csi"), old.get("csi"));
    if csi.is_set() && old_csi.is_set() && old_csi.get("controllerExpandSecretRef").is_unset() {
        csi.keeps_all_but(old_csi, &["controllerExpandSecretRef"]);
    } else {
        new.keeps_all_but(old, SETTINGS);
    }
}
