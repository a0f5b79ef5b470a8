//! What can be said of a folder without knowing what applies it.

use crate::fleet::Words;

pub static WORDS: Words = Words {
    kind: "Folder",
    noun: "Kustomization",
    actor: "whatever applies it",
    build_option: "",
    will: "Whatever applies this will",
    will_once_resumed: "Whatever applies this will",
    will_if_it_prunes: "Whatever applies this with pruning will",
    stops: "Applying it will fail.",
    stops_at_object: "Applying it will fail.",
    stops_at_build: "Nothing can be applied from it.",
    inventory: "all that it has applied",
    drops_field: "It is dropped, or refused by a strict `kubectl apply`.",
    leaves: |objects| {
        format!(
            "Whatever applies it will delete {objects} if it prunes, and else leave them running."
        )
    },
    refill: "Restore the resources, or remove the kustomization together with what applies it.",
    after_orphaning: "Nothing will update or delete it from now on. Delete it yourself if it \
                      should go.",
    keep_object: "Restore it, if it is still needed.",
    keep_data: "Restore it, or move its data before you merge.",
    keep_when_emptied: "Restore the resources.",
    keep_on_removal: "Restore the kustomization.",
    protect: "protect it from pruning",
    allow_recreate: "Keep the old value, give the object a new name, or delete it before it is \
                     next applied.",
    narrow_force: "Force only the objects that need it.",
    set_namespace: "Set `metadata.namespace`, or `namespace` in the kustomization.",
};
