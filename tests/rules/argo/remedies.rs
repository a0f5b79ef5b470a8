//! Each remedy that is printed for a deletion, followed merge by merge.

use super::{CATALOG, FINALIZERS, SERVICES, fleet};
use crate::remedies::follow;
use crate::tree::Tree;

#[test]
fn an_object_is_annotated_before_it_is_removed() {
    let first = |tree: Tree| tree.annotating("catalog/claim.yaml", "sync-options: Prune=false");
    follow(&fleet(), "Prune=false", first, Tree::without_claim);
}

#[test]
fn a_finalizer_is_taken_off_before_its_application_is_removed() {
    let first = |tree: Tree| tree.replacing(CATALOG, FINALIZERS, "");
    follow(&fleet(), "off this Application", first, |tree| {
        tree.without(CATALOG).without("catalog")
    });
}

#[test]
fn a_set_preserves_resources_before_a_folder_or_the_set_is_removed() {
    let first =
        |tree: Tree| tree.appending(SERVICES, "  syncPolicy: {preserveResourcesOnDeletion: true}");
    for removed in ["services/uploads", SERVICES] {
        follow(&fleet(), "preserveResourcesOnDeletion", first, |tree| tree.without(removed));
    }
}
