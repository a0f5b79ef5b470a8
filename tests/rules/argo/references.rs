//! Waves that wait for later ones, namespaces, and options that are not read.

use super::fleet;
use crate::tree::Tree;

const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: migrate\n";
const JOB: &str = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: migrate\nspec:\n  template:\n    spec: {serviceAccountName: migrate, restartPolicy: Never, containers: [{name: a, image: a}]}\n";

fn with_account(tree: Tree) -> Tree {
    tree.listing("catalog", "account.yaml", ACCOUNT)
}

fn with_hook(tree: Tree) -> Tree {
    tree.listing("catalog", "job.yaml", JOB).annotating("catalog/job.yaml", "hook: PreSync")
}

#[test]
fn a_hook_cannot_use_what_a_later_phase_adds() {
    let both = with_hook(with_account(fleet()));
    assert!(fleet().to(&both).has("apply-order warning catalog/job.yaml"));
    assert!(!with_account(fleet()).to(&both).has("apply-order"));
    assert!(
        !fleet().to(&both.annotating("catalog/account.yaml", "hook: PreSync")).has("apply-order")
    );
}

#[test]
fn a_namespace_is_moved_ahead_of_its_objects() {
    let report = fleet().change(|tree| {
        tree.listing(
            "catalog",
            "space.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: jobs}}",
        )
        .listing("catalog", "account.yaml", &format!("{ACCOUNT}  namespace: jobs\n"))
        .annotating("catalog/account.yaml", "sync-wave: '-1'")
    });
    assert!(!report.has("apply-order"));
}

#[test]
fn a_sync_option_is_read_to_the_letter() {
    let marking = |options: &str| {
        fleet().change(|tree| {
            tree.annotating("catalog/claim.yaml", &format!("sync-options: '{options}'"))
        })
    };
    marking("Validate=false,Prune=False").finds(&["ignored-field warning"]).says("`Prune=false`");
    marking("Prune=false, Delete=false").finds(&[]);
    assert!(
        fleet()
            .change(|tree| tree.syncing_with("CreateNamspace=true"))
            .has("ignored-field warning")
    );
    assert!(
        !fleet()
            .change(|tree| tree.syncing_with("CreateNamespace=true, Prune=true"))
            .has("ignored-field")
    );
}
