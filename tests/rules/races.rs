//! The old spec meets the new commit, and who runs first in a move.

use crate::pruning::{CATALOG, CLAIM, drop_claim, mark, nested};
use crate::tree::{Tree, flux_kustomization, manifest, shop};

const LIST: &str = "apps/catalog/kustomization.yaml";
const ROOT: &str = "clusters/prod/flux-system/gotk-sync.yaml";
const DELETE: &str = "delete PersistentVolumeClaim/shop/photos";
const RECREATE: &str = "recreate PersistentVolumeClaim/shop/photos";
const UPDATE: &str = "update Kustomization/flux-system/catalog";

pub fn stop_pruning(tree: Tree) -> Tree {
    tree.replacing(CATALOG, "prune: true", "prune: false")
}

pub fn hand_over(tree: Tree) -> Tree {
    let claim = tree.0[CLAIM].clone();
    drop_claim(tree).listing("apps/worker", "claim.yaml", &claim)
}

/// The shop with the claim in a component.
pub fn with_component() -> Tree {
    let component =
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [claim.yaml]";
    drop_claim(shop())
        .with("apps/catalog/disk/claim.yaml", &shop().0[CLAIM])
        .with("apps/catalog/disk/kustomization.yaml", component)
        .appending(LIST, "components: [disk]")
}

pub fn move_component_into_spec(tree: Tree) -> Tree {
    tree.replacing(LIST, "components: [disk]\n", "").setting("catalog", "components: [disk]")
}

#[test]
fn a_guard_does_not_cover_the_commit_that_brings_it() {
    let guards: [fn(Tree) -> Tree; 2] =
        [stop_pruning, |tree| tree.setting("catalog", "suspend: true")];
    for guard in guards {
        let report = shop().change(|tree| drop_claim(guard(tree)));
        report
            .finds(&["prune-stateful error"])
            .says("This is a race")
            .says("two merges")
            .plans(&[DELETE, UPDATE]);
    }
    shop()
        .change(|tree| drop_claim(tree).setting("catalog", "dependsOn: [{name: billing}]"))
        .plans(&[DELETE, UPDATE]);
}

#[test]
fn a_child_that_depends_on_its_parent_waits_for_its_new_spec() {
    let direct = shop().setting("catalog", "dependsOn: [{name: flux-system}]");
    let chained = shop()
        .setting("catalog", "dependsOn: [{name: worker}]")
        .setting("worker", "dependsOn: [{name: flux-system}]");
    for base in [direct, chained] {
        base.change(|tree| drop_claim(stop_pruning(tree))).finds(&["orphaned note"]);
    }
    shop()
        .setting("catalog", "dependsOn: [{name: flux-system, readyExpr: 'true'}]")
        .change(|tree| drop_claim(stop_pruning(tree)))
        .finds(&["prune-stateful error"]);
}

#[test]
fn what_moves_into_the_spec_is_made_afresh() {
    with_component()
        .change(move_component_into_spec)
        .finds(&["prune-stateful error"])
        .says("then create it afresh")
        .plans(&[RECREATE, UPDATE]);
}

#[test]
fn a_path_that_moves_is_safe_unless_its_old_folder_stays() {
    let relocate = |tree: Tree| {
        tree.moving("apps/catalog", "apps/store").replacing(CATALOG, "apps/catalog", "apps/store")
    };
    shop().change(relocate).finds(&[]).plans(&[UPDATE]);
    shop()
        .change(|tree| relocate(tree).with("apps/catalog/README.md", "Moved."))
        .finds(&["inventory-wipe error"])
        .plans(&[RECREATE, "recreate HelmRelease/shop/catalog", UPDATE]);
}

#[test]
fn an_old_spec_that_is_refused_prunes_nothing() {
    let base = shop()
        .replacing(CATALOG, "  targetNamespace: shop\n", "")
        .appending(LIST, "namespace: shop");
    base.to(&shop()).finds(&[]).plans(&[UPDATE]);
}

#[test]
fn force_outlasts_the_commit_that_turns_it_off() {
    let base = shop().setting("catalog", "force: true");
    base.to(&shop().replacing(CLAIM, "standard", "fast")).plans(&[RECREATE, UPDATE]);
}

#[test]
fn a_root_always_runs_with_its_old_spec_first() {
    let unpruned = shop().replacing(ROOT, "prune: true", "prune: false");
    let drop_namespace = |tree: Tree| tree.without("clusters/prod/namespace.yaml");
    unpruned.to(&drop_namespace(shop())).finds(&["orphaned note"]);
    shop().to(&drop_namespace(unpruned)).finds(&["prune-stateful error"]).says("applies itself");
}

#[test]
fn the_child_of_a_blocked_parent_runs_on_with_its_old_spec() {
    let refuse = |tree: Tree| {
        tree.with("clusters/prod/bad.yaml", manifest("ConfigMap", "bad", "data: {a: 1}"))
    };
    let report = shop().change(|tree| refuse(drop_claim(stop_pruning(tree))));
    assert!(report.has("prune-stateful error") && report.has("malformed-spec error"));
    // Nor does a suspended parent remove its child.
    nested()
        .setting("team", "suspend: true")
        .with("team/other.yaml", manifest("ConfigMap", "other", ""))
        .change(|tree| drop_claim(tree).without("team/catalog.yaml"))
        .plans(&[
            DELETE,
            "blocked Kustomization/flux-system/catalog",
            "blocked HelmRelease/shop/catalog",
        ]);
}

#[test]
fn a_suspended_dependency_holds_back_those_behind_it() {
    shop()
        .setting("web", "suspend: true")
        .setting("worker", "dependsOn: [{name: web}]")
        .setting("catalog", "dependsOn: [{name: worker}]")
        .change(drop_claim)
        .finds(&["prune-stateful error"])
        .says("Once Kustomization `flux-system/web` is resumed")
        .plans(&["blocked PersistentVolumeClaim/shop/photos"]);
}

#[test]
fn a_move_is_ordered_only_by_a_dependency_that_both_specs_have() {
    let wait = |tree: Tree| tree.setting("catalog", "dependsOn: [{name: worker}]");
    shop().change(|tree| hand_over(wait(tree))).finds(&["ownership-move warning"]);
    wait(shop()).to(&hand_over(shop())).finds(&["ownership-move warning"]);
    shop()
        .setting("catalog", "dependsOn: [{name: worker, readyExpr: 'true'}]")
        .change(hand_over)
        .finds(&["ownership-move warning"]);
}

#[test]
fn a_move_to_an_owner_that_does_not_take_it_is_a_certain_loss() {
    shop()
        .setting("worker", "suspend: true")
        .change(hand_over)
        .finds(&["prune-stateful error"])
        .says("which does not apply it");
    let waiting = shop().setting("catalog", "dependsOn: [{name: worker}]");
    mark(waiting.clone(), CLAIM, "ssa: IfNotPresent")
        .change(hand_over)
        .finds(&["ownership-move error"]);
    mark(waiting, CLAIM, "ssa: Ignore").change(hand_over).finds(&["prune-stateful error"]);
}

#[test]
fn a_mark_that_is_never_applied_protects_nothing() {
    for annotation in ["ssa: Ignore", "reconcile: disabled"] {
        mark(shop(), CLAIM, annotation).change(drop_claim).finds(&["prune-stateful error"]);
    }
    mark(shop(), CLAIM, "ssa: IfNotPresent, kustomize.toolkit.fluxcd.io/prune: disabled")
        .change(drop_claim)
        .finds(&["prune-stateful warning"]);
}

#[test]
fn a_namespace_or_a_kustomization_that_is_made_afresh_takes_its_contents() {
    let report = shop().change(|tree| {
        tree.moving("clusters/prod/namespace.yaml", "spaces/shop.yaml")
            .with("clusters/prod/spaces.yaml", flux_kustomization("spaces", "spaces"))
    });
    assert!(report.finds(&["ownership-move error"]).has_change(RECREATE));
    assert!(shop().to(&nested()).has_change(RECREATE));
}

#[test]
fn force_that_deletes_a_kustomization_deletes_its_objects() {
    let report = nested()
        .setting("team", "force: true")
        .change(|tree| tree.replacing("team/catalog.yaml", "interval: 10m", "interval: 1d"));
    assert!(report.has("inventory-wipe error") && report.has_change(DELETE));
}

#[test]
fn only_encrypted_data_stops_a_unit_that_does_not_decrypt() {
    let with_secret = |field: &str| {
        let body = format!("{field}: {{a: 'ENC[AES256_GCM,data:eA==]'}}\nsops: {{mac: x}}");
        shop().change(|tree| {
            drop_claim(tree).listing("apps/catalog", "key.yaml", &manifest("Secret", "key", &body))
        })
    };
    with_secret("data").finds(&["undecrypted-secret error"]);
    with_secret("stringData").plans(&[DELETE, "create Secret/shop/key"]);
}

#[test]
fn an_object_is_counted_once_however_many_things_take_it_along() {
    let report =
        shop().change(|tree| tree.without("clusters/prod/namespace.yaml").without(CATALOG));
    let claims = report.changes.iter().filter(|change| change.object.ends_with("/photos"));
    assert_eq!(claims.count(), 1);
}
