//! What Argo CD's controllers do, and how to stop them.

use crate::fleet::Words;

const KEEP_OBJECT: &str = "To keep it in the cluster, first merge the annotation \
                           `argocd.argoproj.io/sync-options: Prune=false` on it, then remove it in \
                           a later change.";
const PRESERVE: &str = "To keep the objects, first merge `preserveResourcesOnDeletion: true` under \
                        the ApplicationSet's own `spec.syncPolicy`, with no finalizer in its \
                        template. Make this change in a later merge.";
const SET_STOPS: &str = "Argo CD will create, update and delete none of its Applications, and \
                         those that exist keep syncing.";

pub static APPLICATION: Words = WORDS;

/// For an Application that a set generates, and whose finalizer git does not show.
pub static GENERATED: Words = Words { keep_on_removal: PRESERVE, ..WORDS };

/// For the manifests that hold the roots.
pub static BY_HAND: Words = Words { noun: "Folder", ..crate::deploy::plain::WORDS };

pub static SET: Words = Words {
    kind: "ApplicationSet",
    noun: "ApplicationSet",
    stops: SET_STOPS,
    stops_at_object: "Argo CD will not write it, and will delete no Application of this set.",
    stops_at_build: SET_STOPS,
    leaves: |objects| format!("Argo CD will leave {objects} running, and no longer update them."),
    refill: "Restore what its generators matched, or remove the ApplicationSet.",
    keep_object: "To keep it, first merge `applicationsSync: create-update` under the \
                  ApplicationSet's `spec.syncPolicy`.",
    keep_data: PRESERVE,
    keep_when_emptied: "Restore what its generators matched. To keep the objects without their \
                        Applications, first merge `preserveResourcesOnDeletion: true` under the \
                        ApplicationSet's `spec.syncPolicy`.",
    keep_on_removal: PRESERVE,
    protect: "merge `preserveResourcesOnDeletion: true` under the ApplicationSet's `spec.syncPolicy`",
    ..WORDS
};

const WORDS: Words = Words {
    kind: "Application",
    noun: "Application",
    actor: "Argo CD",
    build_option: "--argo ",
    will: "Argo CD will",
    will_once_resumed: "At the next sync, Argo CD will",
    will_if_it_prunes: "The next sync with pruning will",
    stops: "Every sync of this Application will fail.",
    stops_at_object: "Every sync of the Application that holds it will fail.",
    stops_at_build: "Argo CD will apply and prune nothing for this Application.",
    inventory: "all that it has applied, apart from CRDs",
    drops_field: "The API server drops it, so it has no effect.",
    leaves: |objects| {
        format!("Argo CD will leave {objects} running until someone syncs with pruning.")
    },
    refill: "Restore the resources, or remove the Application. With `automated.prune` and \
             `allowEmpty`, Argo CD deletes them itself.",
    after_orphaning: "Nothing will update it from now on. Unless it is protected, any later sync \
                      with pruning deletes it.",
    keep_object: KEEP_OBJECT,
    keep_data: KEEP_OBJECT,
    keep_when_emptied: "Restore the resources. Without `allowEmpty`, Argo CD holds an empty build back.",
    keep_on_removal: "To keep the objects, first merge a change that takes \
                      `resources-finalizer.argocd.argoproj.io` off this Application, then remove or \
                      rename it in a later change.",
    protect: "merge the annotation `argocd.argoproj.io/sync-options: Prune=false` on it",
    allow_recreate: "Keep the old value, give the object a new name, or let Argo CD replace it with \
                     the annotation `argocd.argoproj.io/sync-options: Force=true,Replace=true`, \
                     which does so at every sync.",
    narrow_force: "Keep `Force=true` and hook annotations to the objects that need them, such as Jobs.",
    set_namespace: "Set `metadata.namespace`, or `namespace` in the kustomization, or \
                    `destination.namespace` in the Application.",
};
