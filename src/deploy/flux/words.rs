//! What kustomize-controller does, and how to stop it.

use crate::fleet::Words;

const KEEP_OBJECT: &str = "To keep it in the cluster, first merge the annotation \
                           `kustomize.toolkit.fluxcd.io/prune: disabled` on it, then remove it in \
                           a later change.";
const STOPS: &str = "Flux will stop applying and pruning this Kustomization.";

pub const WORDS: Words = Words {
    kind: "Kustomization",
    noun: "Kustomization",
    actor: "Flux",
    build_option: "--flux ",
    will: "Flux will",
    will_once_resumed: "Once the Kustomization is resumed, Flux will",
    will_if_it_prunes: "If the variable in `prune` is true, Flux will",
    stops: STOPS,
    stops_at_object: "Flux will stop applying and pruning the Kustomization that holds it.",
    stops_at_build: STOPS,
    inventory: "all that it has applied",
    drops_field: "Flux drops it silently, so it has no effect.",
    leaves: |objects| {
        format!(
            "Flux will forget {objects}, and leave them running with nothing to update or delete \
             them."
        )
    },
    refill: "Restore the resources, or delete the objects yourself. Turning `prune` on later will \
             not collect them.",
    after_orphaning: "Nothing will update or delete it from now on. Delete it yourself if it \
                      should go.",
    keep_object: KEEP_OBJECT,
    keep_data: KEEP_OBJECT,
    keep_when_emptied: "Restore the resources. To keep the objects running without them, first \
                        merge `prune: false` on the Kustomization, then empty it in a later change.",
    keep_on_removal: "To keep the objects, first merge `prune: false` on this Kustomization, with \
                      no `deletionPolicy`, then remove or rename it in a later change. Its \
                      finalizer reads the spec from before this one.",
    protect: "merge the annotation `kustomize.toolkit.fluxcd.io/prune: disabled` on it",
    allow_recreate: "Keep the old value, give the object a new name, or let Flux replace it with \
                     the annotation `kustomize.toolkit.fluxcd.io/force: enabled`.",
    narrow_force: "Turn force off here, and annotate only the objects that need it, such as Jobs, \
                   with `kustomize.toolkit.fluxcd.io/force: enabled`.",
    set_namespace: "Set `metadata.namespace`, or `namespace` in the kustomization, or \
                    `spec.targetNamespace` in the Flux Kustomization.",
};
