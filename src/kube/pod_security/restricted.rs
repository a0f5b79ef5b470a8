//! What the restricted level adds to the baseline.

use super::{Pod, is_given};
use crate::kube::checks::toolkit::Field;

/// The kinds of volume that it bars. One that a later release adds is given the benefit of the doubt.
const VOLUMES: [&str; 21] = [
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "fc",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "gitRepo",
    "glusterfs",
    "hostPath",
    "iscsi",
    "nfs",
    "photonPersistentDisk",
    "portworxVolume",
    "quobyte",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
];

pub fn check(pod: Pod) {
    for (kind, source) in pod.spec.get("volumes").items().flat_map(Field::entries) {
        if VOLUMES.contains(&kind) && is_given(source) {
            source.fail("must not be set: mount it through a claim");
        }
    }
    if !pod.may_have_own_users() {
        not_as_root(pod);
    }
    let is_linux = pod.spec.at(&["os", "name"]).is_not("windows") || !pod.since(25);
    for context in pod.container_contexts().filter(|_| is_linux) {
        let escalation = context.get("allowPrivilegeEscalation");
        if pod.since(8) && (escalation.is_true() || is_missing(escalation)) {
            escalation.fail("must be false");
        }
        let profile = ["seccompProfile", "type"];
        if pod.since(19)
            && is_missing(context.at(&profile))
            && is_missing(pod.context().at(&profile))
        {
            pod.context().at(&profile).fail("must be `RuntimeDefault` or `Localhost`");
        }
        if pod.since(22) {
            capabilities(context.get("capabilities"));
        }
    }
}

fn not_as_root(pod: Pod) {
    let inherited = pod.context().get("runAsNonRoot");
    for context in pod.contexts() {
        if context.get("runAsNonRoot").is_false() {
            context.get("runAsNonRoot").fail("must be true");
        }
        if pod.since(23) && context.get("runAsUser").int() == Some(0) {
            context.get("runAsUser").fail("must not be 0");
        }
    }
    if is_missing(inherited)
        && pod.container_contexts().any(|own| is_missing(own.get("runAsNonRoot")))
    {
        inherited.fail("must be true");
    }
}

fn capabilities(capabilities: Field) {
    let dropped = capabilities.get("drop");
    if dropped.items().all(|name| name.is_not("ALL")) {
        dropped.fail("must hold `ALL`");
    }
    for added in capabilities.get("add").items().filter(|name| name.is_not("NET_BIND_SERVICE")) {
        added.must_be("`NET_BIND_SERVICE`");
    }
}

fn is_missing(field: Field) -> bool {
    !field.is_unknown() && !is_given(field)
}
