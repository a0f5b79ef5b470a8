//! What helm-controller does, and how to stop it.

use crate::fleet::Words;

const KEEP: &str = "To keep it in the cluster, first merge a change that gives it the annotation \
                    `helm.sh/resource-policy: keep`, through the values or a post-renderer.";
const STOPS: &str = "The release will fail, and nothing of it is deleted.";

pub static WORDS: Words = Words {
    kind: "HelmRelease",
    noun: "HelmRelease",
    actor: "Helm",
    build_option: "--flux ",
    will: "Helm will",
    will_once_resumed: "Once the HelmRelease is resumed, Helm will",
    will_if_it_prunes: "Helm will",
    stops: "The release will fail.",
    stops_at_object: "The release will fail.",
    stops_at_build: STOPS,
    inventory: "all that it has applied",
    drops_field: "Helm may drop it silently, so that it has no effect.",
    leaves: |objects| format!("Helm will leave {objects} running, with nothing to update them."),
    after_orphaning: "Delete it yourself once it is no longer needed.",
    refill: "Restore the values, or delete the objects yourself.",
    keep_object: KEEP,
    keep_data: "Look for a value that keeps it, such as one for its name or for an existing claim. \
                Or first merge a change that gives it the annotation `helm.sh/resource-policy: \
                keep`, through the values or a post-renderer.",
    keep_when_emptied: KEEP,
    keep_on_removal: "To keep the objects, first merge `suspend: true` on this HelmRelease, then \
                      remove it in a later change.",
    protect: "give it the annotation `helm.sh/resource-policy: keep`",
    allow_recreate: "Keep the old value, through the values or a post-renderer, or delete the \
                     object by hand before the upgrade. `upgrade.force` does not recreate it.",
    narrow_force: "Turn `upgrade.force` off.",
    set_namespace: "Set `spec.targetNamespace`.",
};
