//! PersistentVolumeClaim. A claim that exists is taken to be bound.

use crate::kube::checks::toolkit::formats::DNS_SUBDOMAIN;
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

pub const KIND: Kind =
    Kind::new("PersistentVolumeClaim").defaults(defaults).check(check).update(update);

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
const BOUND: &str = "once the claim is bound";

/// What holds for a claim's template too.
pub fn spec_defaults(spec: &mut Node) {
    spec.default("volumeMode", "Filesystem");
}

fn defaults(claim: &mut Node) {
    spec_defaults(claim.ensure("spec"));
}

fn check(claim: Field) {
    let spec = claim.get("spec");
    if may_drop_source(spec) { storage(spec) } else { check_spec(spec) }
}

/// For old clients' sake, the server drops a lone `dataSource` that names no claim or snapshot.
fn may_drop_source(spec: Field) -> bool {
    let source = spec.get("dataSource");
    let is_classic = matches!(
        (source.get("apiGroup").text(), source.get("kind").text()),
        (Some(""), Some("PersistentVolumeClaim"))
            | (Some("snapshot.storage.k8s.io"), Some("VolumeSnapshot"))
    );
    spec.get("dataSourceRef").is_unset() && !is_classic
}

/// The spec of a claim, or of a template for one.
pub fn check_spec(spec: Field) {
    storage(spec);
    sources(spec);
}

fn storage(spec: Field) {
    access_modes(spec.get("accessModes"));
    spec.get("selector").label_selector();
    spec.at(&["resources", "requests", "storage"]).required().positive();
    spec.get("storageClassName").format_or_empty(DNS_SUBDOMAIN);
    spec.get("volumeAttributesClassName").format_or_empty(DNS_SUBDOMAIN);
    spec.get("volumeMode").one_of(&["Filesystem", "Block"]);
}

fn sources(spec: Field) {
    let (source, reference) = (spec.get("dataSource"), spec.get("dataSourceRef"));
    for source in [source, reference].into_iter().filter_map(Field::given) {
        source.requires(&["name", "kind"]);
        let (group, kind) = (source.get("apiGroup"), source.get("kind"));
        if group.format_or_empty(DNS_SUBDOMAIN).is_blank() && kind.is_not("PersistentVolumeClaim") {
            group.required_when("unless `kind` is PersistentVolumeClaim");
        }
    }
    if source.is_set() && reference.is_set() && reference.get("namespace").is_blank() {
        let differs = |key: &&str| source.get(key).differs(reference.get(key));
        if ["apiGroup", "kind", "name"].iter().any(differs) {
            source.fail("must name the same object as `dataSourceRef`");
        }
    }
}

pub fn access_modes(modes: Field) {
    const SHARED: [&str; 3] = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"];
    for mode in modes.required().items() {
        mode.one_of(&["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]);
    }
    let has = |wanted| modes.items().any(|mode| mode.is(wanted));
    if has("ReadWriteOncePod") && SHARED.into_iter().any(has) {
        modes.fail("cannot have ReadWriteOncePod together with another mode");
    }
}

fn update(new: Field, old: Field) {
    storage_class(new, old);
    let (new, old) = (new.get("spec"), old.get("spec"));
    for key in ["accessModes", "selector", "volumeMode"] {
        new.get(key).immutable(old.get(key));
    }
    data_source(new, old);
    // Where base names no volume, the name that is now written may be that of the bound one.
    if !old.get("volumeName").is_unset() {
        new.get("volumeName").immutable_when(old.get("volumeName"), BOUND);
    } else if new.is_replacement() && new.get("volumeName").is_unset() {
        new.get("volumeName").fail_with(
            format_args!("is dropped by a replace, but cannot be removed {BOUND}"),
            "Apply the claim, and do not replace it.",
        );
    }

    let (new, old) = (new.get("resources"), old.get("resources"));
    new.keeps(old, &["limits"]).get("requests").keeps_all_but(old.get("requests"), &["storage"]);
    let (size, earlier) = (new.at(&["requests", "storage"]), old.at(&["requests", "storage"]));
    if earlier.exceeds(size) {
        size.fail(format_args!("cannot shrink from {} to {}", earlier.shown(), size.shown()));
    }
}

/// The server fills each of the two fields from the other, so that one line may go.
fn data_source<'a>(new: Field<'a>, old: Field<'a>) {
    const KEYS: [&str; 2] = ["dataSourceRef", "dataSource"];
    let source =
        |spec: Field<'a>| KEYS.map(|key| spec.get(key)).into_iter().find(|s| !s.is_unset());
    if may_drop_source(new) && may_drop_source(old) {
        return;
    }
    match source(new) {
        Some(now) => _ = now.immutable(source(old).unwrap_or(old.get(KEYS[0]))),
        None if KEYS.iter().all(|key| old.get(key).is_set()) => _ = new.keeps(old, &KEYS[..1]),
        None => {}
    }
}

fn storage_class<'a>(new: Field<'a>, old: Field<'a>) {
    let fields = |claim: Field<'a>| {
        let annotation = claim.at(&["metadata", "annotations", CLASS_ANNOTATION]);
        (claim.at(&["spec", "storageClassName"]), annotation)
    };
    let ((class, annotation), (old_class, old_annotation)) = (fields(new), fields(old));
    if old_class.is_unset() && !class.is_unset() && !old_annotation.is_unset() {
        // The class may move from the annotation to the field.
        class.immutable(old_annotation);
        if annotation.is_unset() {
            return;
        }
    }
    if !(annotation.is_blank() && old_annotation.is_blank()) {
        annotation.immutable(old_annotation);
    }
    // Where base names no class, the one that is now written may be the cluster's default.
    if !old_class.is_unset() {
        class.immutable(old_class);
    }
}
