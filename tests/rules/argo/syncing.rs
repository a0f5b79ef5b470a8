use super::{AUTOMATED, CATALOG, FINALIZERS, application, fleet};
use crate::report::Report;
use crate::tree::Tree;

const CLAIM: &str = "catalog/claim.yaml";
const DEPLOYMENT: &str = "catalog/deployment.yaml";

fn emptied(tree: Tree) -> Tree {
    tree.with("catalog/kustomization.yaml", "resources: []\n")
}

fn with_invalid_deployment(tree: Tree) -> Tree {
    tree.replacing(DEPLOYMENT, "- name: catalog", "- name: Catalog")
}

#[test]
fn the_sync_policy_decides_how_grave_a_removal_is() {
    let with = |policy| fleet().replacing(CATALOG, AUTOMATED, policy).change(Tree::without_claim);
    with(AUTOMATED).finds(&["prune-stateful error"]).says("Prune=false");
    with("    automated: {}\n").finds(&["orphaned note"]);
    with("    automated: {prune: true, enabled: false}\n").finds(&["prune-stateful warning"]);
    with("    syncOptions: []\n").finds(&["prune-stateful warning"]).says("next sync with pruning");
}

#[test]
fn an_empty_build_is_held_back_without_allow_empty() {
    fleet().change(emptied).finds(&["empty-resources warning"]);
    let allowed = fleet().replacing(CATALOG, "prune: true", "prune: true\n      allowEmpty: true");
    allowed.change(emptied).finds(&["inventory-wipe error"]);
}

#[test]
fn the_finalizer_of_the_base_decides_what_a_removal_takes() {
    let remove = |tree: Tree| tree.without(CATALOG).without("catalog");
    fleet()
        .replacing(CATALOG, AUTOMATED, "    automated: {}\n")
        .change(remove)
        .finds(&["inventory-wipe error"]);
    let report = fleet().replacing(CATALOG, FINALIZERS, "").change(remove);
    assert!(report.has("orphaned note") && !report.has("inventory-wipe"));
}

#[test]
fn each_mark_spares_from_one_kind_of_deletion() {
    let deletes_claim = |option: &str, edit: fn(Tree) -> Tree| {
        let report = fleet().annotating(CLAIM, &format!("sync-options: {option}")).change(edit);
        let mut changes = report.changes.iter();
        changes.any(|change| change.action == "delete" && change.object.starts_with("Persistent"))
    };
    let remove: fn(Tree) -> Tree = |tree| tree.without(CATALOG);
    assert!(
        !deletes_claim("Prune=false", Tree::without_claim) && deletes_claim("Prune=false", remove)
    );
    assert!(
        deletes_claim("Delete=false", Tree::without_claim)
            && !deletes_claim("Delete=false", remove)
    );
}

#[test]
fn a_refused_object_holds_back_only_later_waves_and_what_is_pruned_last() {
    let prunes = |base: Tree| {
        let report = base.change(|tree| with_invalid_deployment(tree).without_claim());
        assert!(report.has("invalid-spec error"));
        report.has("prune-stateful error")
    };
    assert!(prunes(fleet()));
    assert!(!prunes(fleet().annotating(CLAIM, "sync-wave: '1'")));
    assert!(!prunes(fleet().syncing_with("PruneLast=true")));
}

#[test]
fn a_kind_that_is_not_served_stops_the_pruning() {
    let report = fleet()
        .change(|tree| tree.replacing(DEPLOYMENT, "apps/v1", "apps/v1beta1").without_claim());
    report.finds(&["removed-api error"]);
}

#[test]
fn the_way_of_applying_decides_what_is_refused() {
    let misspelt = |tree: Tree| tree.replacing(DEPLOYMENT, "spec:\n", "spec:\n  replica: 2\n");
    fleet().change(misspelt).finds(&["ignored-field warning"]);
    fleet().syncing_with("ServerSideApply=true").change(misspelt).finds(&["malformed-spec error"]);
}

#[test]
fn force_with_replace_deletes_at_every_sync() {
    let forced = |tree: Tree| tree.annotating(CLAIM, "sync-options: 'Force=true,Replace=true'");
    fleet().change(forced).finds(&["force-recreate error catalog/claim.yaml:4"]).says("every sync");
    let hooked = |tree: Tree| tree.annotating(CLAIM, "hook: PreSync");
    fleet().change(hooked).finds(&["force-recreate error"]);
    let base = fleet().annotating(DEPLOYMENT, "sync-options: 'Force=true,Replace=true'");
    assert!(base.change(with_invalid_deployment).has("force-delete error"));
}

#[test]
fn force_alone_puts_the_old_object_back() {
    let report =
        fleet().annotating(DEPLOYMENT, "sync-options: Force=true").change(with_invalid_deployment);
    assert!(
        report.has("force-recreate warning") && !report.has("force-delete"),
        "{:#?}",
        report.findings
    );
}

#[test]
fn a_field_whose_live_value_is_sent_is_not_immutable() {
    let ignoring =
        "  ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/selector]}]";
    let relabel = |tree: Tree| {
        let text = tree.0[DEPLOYMENT].replace("{app: catalog}", "{app: store}");
        tree.with(DEPLOYMENT, text)
    };
    fleet().change(relabel).finds(&["immutable-change error"]);
    fleet()
        .syncing_with("RespectIgnoreDifferences=true")
        .appending(CATALOG, ignoring)
        .change(relabel)
        .finds(&[]);
}

#[test]
fn turning_prune_off_in_the_same_change_is_a_race() {
    let report = fleet()
        .change(|tree| tree.replacing(CATALOG, "prune: true", "prune: false").without_claim());
    report.finds(&["prune-stateful warning"]).says("two merges");
}

#[test]
fn two_applications_share_an_object_only_in_one_cluster() {
    let copy = application("copy", "catalog");
    assert!(
        fleet().change(|tree| tree.with("argocd/copy.yaml", &copy)).has("duplicate-owner warning")
    );
    let remote = copy.replace("server: https://kubernetes.default.svc", "name: east");
    fleet().change(|tree| tree.with("argocd/copy.yaml", remote)).finds(&[]);
}

#[test]
fn waivers_that_name_the_plain_folder_or_its_objects_still_match() {
    let waived = |head: Tree, waiver: &str| {
        Report::of(head.run(Some(&fleet()), &format!("--format json --allow {waiver}"))).finds(&[])
    };
    waived(emptied(fleet()), "empty-resources:catalog");
    waived(fleet().without_claim(), "prune-stateful:PersistentVolumeClaim/catalog");
}

#[test]
fn turning_prune_on_may_delete_what_git_no_longer_shows() {
    let unpruned = fleet().replacing(CATALOG, "prune: true", "prune: false");
    unpruned.to(&fleet()).finds(&["unseen-change note argocd/catalog.yaml:19"]).says("left git");
    fleet().to(&unpruned).finds(&[]);
}

#[test]
fn removing_an_application_of_unknown_objects_spares_any_crds() {
    let remote = "resources: [https://example.com/crds.yaml]";
    let base = fleet().with("catalog/kustomization.yaml", remote);
    base.change(|tree| tree.without(CATALOG)).says("apart from CRDs");
}
