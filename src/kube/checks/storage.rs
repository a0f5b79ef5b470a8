//! Storage classes, CSI drivers and what these report.

use super::pod::storage::CSI_DRIVER;
use super::toolkit::formats::{ANNOTATION_KEY, DNS_SUBDOMAIN, QUALIFIED_NAME};
use super::toolkit::{Field, Fill, Format, Kind};
use crate::yaml::Node;

pub const KINDS: &[Kind] = &[
    Kind::new("StorageClass").defaults(class_defaults).check(class).update(class_update),
    Kind::new("VolumeAttributesClass").check(attributes).update(attributes_update),
    Kind::new("CSIDriver").defaults(driver_defaults).check(driver).update(driver_update),
    Kind::new("CSIStorageCapacity").check(capacity).update(capacity_update),
    Kind::new("VolumeAttachment").check(attachment).update(attachment_update),
];

fn class_defaults(class: &mut Node) {
    class.default("reclaimPolicy", "Delete").default("volumeBindingMode", "Immediate");
}

fn class(class: Field) {
    class.get("provisioner").required().format(ANNOTATION_KEY);
    parameters(class.get("parameters"));
    class.get("reclaimPolicy").one_of(&["Delete", "Retain", ""]);
    class.get("volumeBindingMode").one_of(&["Immediate", "WaitForFirstConsumer"]);
    let terms = class.get("allowedTopologies").items();
    for term in terms.clone() {
        for expression in term.get("matchLabelExpressions").required().distinct_by("key").items() {
            expression.get("key").required().format(QUALIFIED_NAME);
            expression.get("values").required().distinct();
        }
    }
    for term in Field::repeats(terms, topology) {
        term.fail("repeats an earlier term");
    }
}

/// The labels that a term allows, whatever their order.
fn topology<'a>(term: Field<'a>) -> Option<Vec<(&'a str, &'a str)>> {
    let expressions = term.get("matchLabelExpressions").given()?.items();
    let mut labels = Vec::new();
    for expression in expressions {
        for value in expression.get("values").given()?.items() {
            labels.push((expression.get("key").str()?, value.str()?));
        }
    }
    labels.sort_unstable();
    Some(labels)
}

fn parameters(parameters: Field) {
    const MOST: usize = 512;
    parameters.key_format(Format::new("at least one character long", |key| !key.is_empty()));
    if parameters.entries().count() > MOST {
        parameters.fail(format_args!("must have at most {MOST} entries"));
    }
}

fn class_update(new: Field, old: Field) {
    new.keeps(old, &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"]);
}

fn attributes(class: Field) {
    class.get("driverName").required().format(ANNOTATION_KEY);
    parameters(class.get("parameters").required());
}

fn attributes_update(new: Field, old: Field) {
    new.keeps(old, &["driverName", "parameters"]);
}

fn driver_defaults(driver: &mut Node) {
    let spec = driver.ensure("spec");
    spec.default("attachRequired", true).default("volumeLifecycleModes", ["Persistent"]);
}

fn driver(driver: Field) {
    let spec = driver.get("spec");
    spec.get("fsGroupPolicy").one_of(&["ReadWriteOnceWithFSType", "File", "None"]);
    for mode in spec.get("volumeLifecycleModes").items() {
        mode.one_of(&["Persistent", "Ephemeral"]);
    }
    let requests = spec.get("tokenRequests").items();
    for request in Field::repeats(requests.clone(), |request| request.get("audience").text()) {
        request.fail("has the same `audience` as an earlier item");
    }
    for request in requests {
        request.get("expirationSeconds").range(600..=1 << 32);
    }
}

fn driver_update(new: Field, old: Field) {
    new.get("spec").keeps(old.get("spec"), &["attachRequired", "volumeLifecycleModes"]);
}

fn capacity(capacity: Field) {
    capacity.get("storageClassName").required().format(DNS_SUBDOMAIN);
    capacity.get("nodeTopology").label_selector();
    capacity.get("capacity").not_negative();
}

fn capacity_update(new: Field, old: Field) {
    new.keeps(old, &["storageClassName", "nodeTopology"]);
}

fn attachment(attachment: Field) {
    let spec = attachment.get("spec");
    spec.get("attacher").required().format(CSI_DRIVER);
    spec.get("nodeName").required().format(DNS_SUBDOMAIN);
    let source = spec.get("source").exactly_one(&["persistentVolumeName", "inlineVolumeSpec"]);
    source.get("persistentVolumeName").format(DNS_SUBDOMAIN);
}

fn attachment_update(new: Field, old: Field) {
    new.keeps(old, &["spec"]);
}
