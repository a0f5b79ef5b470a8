//! What the operator does, and how to stop it.

use crate::deploy::flux;
use crate::fleet::Words;

const KEEP_OBJECT: &str = "To keep it in the cluster, first merge the annotation \
                           `fluxcd.controlplane.io/prune: disabled` on it, then remove it in a \
                           later change.";
const KEEP_ALL: &str = "To keep the objects, first merge the annotation \
                        `fluxcd.controlplane.io/prune: disabled` under the set's `commonMetadata`, \
                        then make this change.";
const STOPS: &str = "The Flux Operator will stop applying and pruning this ResourceSet.";

pub static OF_SET: Words = Words {
    kind: "ResourceSet",
    noun: "ResourceSet",
    actor: "the Flux Operator",
    will: "The Flux Operator will",
    will_once_resumed: "Once it is resumed, the Flux Operator will",
    stops: STOPS,
    stops_at_object: "The Flux Operator will stop applying and pruning the ResourceSet that makes it.",
    stops_at_build: STOPS,
    inventory: "all that it has applied",
    drops_field: "The Flux Operator drops it silently, so it has no effect.",
    leaves: |objects| {
        format!(
            "The Flux Operator will leave {objects} running, with nothing to update or delete them."
        )
    },
    refill: "Restore the inputs or the templates, or delete the objects yourself.",
    keep_object: KEEP_OBJECT,
    keep_data: KEEP_OBJECT,
    keep_when_emptied: KEEP_ALL,
    keep_on_removal: KEEP_ALL,
    protect: "merge the annotation `fluxcd.controlplane.io/prune: disabled` on it",
    allow_recreate: "Keep the old value, give the object a new name, or let the operator replace \
                     it with the annotation `fluxcd.controlplane.io/force: enabled`.",
    narrow_force: "Take the annotation `fluxcd.controlplane.io/force` off the set, and put it only \
                   on the objects that need it, such as Jobs.",
    set_namespace: "Set `metadata.namespace` in the template. It does not default to the set's.",
    ..flux::WORDS
};

const KEEP_ROOT: &str = "Restore `sync` with its old name. To let go of what the root has applied, \
                         first merge a patch under `kustomize.patches` that sets `prune: false` on \
                         the Kustomization.";
const INSTANCE_STOPS: &str = "The Flux Operator will stop updating Flux and its root.";

pub static OF_INSTANCE: Words = Words {
    kind: "FluxInstance",
    noun: "FluxInstance",
    stops: INSTANCE_STOPS,
    stops_at_object: INSTANCE_STOPS,
    stops_at_build: INSTANCE_STOPS,
    keep_object: KEEP_ROOT,
    keep_data: KEEP_ROOT,
    keep_when_emptied: KEEP_ROOT,
    ..OF_SET
};
