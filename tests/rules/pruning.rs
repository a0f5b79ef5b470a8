//! The plan: inventories, finalizers, moves and what a refusal blocks.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

pub const CATALOG: &str = "clusters/prod/catalog.yaml";
pub const CLAIM: &str = "apps/catalog/claim.yaml";

pub fn drop_claim(tree: Tree) -> Tree {
    tree.replacing("apps/catalog/kustomization.yaml", "  - claim.yaml\n", "").without(CLAIM)
}

pub fn mark(tree: Tree, file: &str, annotation: &str) -> Tree {
    tree.replacing(
        file,
        "metadata:\n",
        &format!("metadata:\n  annotations: {{kustomize.toolkit.fluxcd.io/{annotation}}}\n"),
    )
}

/// The shop with `catalog` one level down, under a Kustomization called `team`.
pub fn nested() -> Tree {
    shop()
        .moving(CATALOG, "team/catalog.yaml")
        .with("clusters/prod/team.yaml", flux_kustomization("team", "team"))
}

#[test]
fn a_removal_points_at_the_line_before_the_removed_entry() {
    shop()
        .change(drop_claim)
        .finds(&["prune-stateful error apps/catalog/kustomization.yaml:3"])
        .plans(&["delete PersistentVolumeClaim/shop/photos"]);
}

#[test]
fn protection_counts_only_if_the_base_has_it() {
    mark(shop(), CLAIM, "prune: Disabled")
        .change(drop_claim)
        .finds(&["orphaned note"])
        .plans(&["orphan PersistentVolumeClaim/shop/photos"]);
    shop()
        .change(|tree| mark(tree, CLAIM, "prune: disabled").replacing(CLAIM, "photos", "images"))
        .finds(&["prune-stateful error apps/catalog/claim.yaml:5"]);
}

#[test]
fn a_finalizer_follows_the_policy_of_the_base() {
    let remove = |tree: Tree| tree.without(CATALOG).without("apps/catalog");
    let unpruned = shop().replacing(CATALOG, "prune: true", "prune: false");
    assert!(!unpruned.change(remove).has("inventory-wipe"));
    assert!(!shop().setting("catalog", "suspend: true").change(remove).has("inventory-wipe"));
    unpruned
        .setting("catalog", "deletionPolicy: Delete")
        .change(remove)
        .finds(&["inventory-wipe error"]);
}

#[test]
fn a_cascade_is_one_finding_at_its_top() {
    let report = nested()
        .change(|tree| tree.without("clusters/prod/team.yaml"))
        .finds(&["inventory-wipe error"]);
    report.says("`flux-system/team` is removed").says("PersistentVolumeClaim shop/photos").plans(
        &[
            "delete Kustomization/flux-system/team",
            "delete Kustomization/flux-system/catalog",
            "delete HelmRelease/shop/catalog",
            "delete PersistentVolumeClaim/shop/photos",
        ],
    );
}

#[test]
fn a_kustomization_that_its_parent_does_not_prune_keeps_its_objects() {
    let base = nested()
        .replacing("clusters/prod/team.yaml", "prune: true", "prune: false")
        .with("team/other.yaml", manifest("ConfigMap", "other", ""));
    base.change(|tree| tree.without("team/catalog.yaml")).finds(&["orphaned note"]);
}

#[test]
fn moving_a_kustomization_to_another_parent_risks_its_data() {
    shop()
        .to(&nested())
        .finds(&["ownership-move error"])
        .says("PersistentVolumeClaim shop/photos goes with it");
}

#[test]
fn a_move_is_safe_when_the_old_owner_waits_for_the_new() {
    let hand_over =
        |tree: Tree| drop_claim(tree).listing("apps/worker", "claim.yaml", &shop().0[CLAIM]);
    shop()
        .setting("catalog", "dependsOn: [{name: worker}]")
        .change(hand_over)
        .finds(&[])
        .plans(&[]);
    shop()
        .setting("worker", "dependsOn: [{name: catalog}]")
        .change(hand_over)
        .finds(&["ownership-move error"])
        .says("The old owner runs first");
}

#[test]
fn a_namespace_takes_what_is_still_in_git() {
    let report = shop()
        .change(|tree| tree.without("clusters/prod/namespace.yaml"))
        .finds(&["prune-stateful error"])
        .says("still in git");
    assert!(
        report
            .changes
            .iter()
            .any(|change| change.action == "delete" && change.object == "Service/shop/web")
    );
}

#[test]
fn a_refused_object_blocks_its_unit_and_the_units_that_depend_on_it() {
    let report = shop().setting("catalog", "dependsOn: [{name: worker}]").change(|tree| {
        let tree = drop_claim(tree).replacing("apps/worker/replicas.yaml", "3", "-3");
        tree.replacing("apps/worker/settings.yaml", "orders", "jobs")
    });
    report.finds(&["invalid-spec error"]).leaves_unchecked("its 1 deletion").plans(&[
        "blocked Deployment/shop/worker",
        "blocked ConfigMap/shop/settings",
        "blocked PersistentVolumeClaim/shop/photos",
    ]);
}

#[test]
fn a_suspended_unit_prunes_once_it_is_resumed() {
    shop()
        .setting("catalog", "suspend: true")
        .change(drop_claim)
        .finds(&["prune-stateful error"])
        .says("resumed")
        .plans(&["blocked PersistentVolumeClaim/shop/photos"]);
}

#[test]
fn objects_that_flux_does_not_update_escape_force() {
    for annotation in ["ssa: IfNotPresent", "ssa: Ignore", "reconcile: disabled"] {
        let spoil = |tree| {
            mark(tree, "apps/web/service.yaml", annotation).replacing(
                "apps/web/service.yaml",
                "80",
                "80800",
            )
        };
        shop().change(spoil).finds(&[]).plans(&[]);
    }
}

#[test]
fn objects_that_a_remote_base_may_supply_do_not_look_deleted() {
    let remote = |tree: Tree| {
        tree.replacing(
            "apps/catalog/kustomization.yaml",
            "claim.yaml",
            "https://git.example.com/shop/bases//claim?ref=v1",
        )
    };
    shop()
        .change(remote)
        .finds(&["prune-stateful warning", "unseen-change note"])
        .says("shop/photos")
        .plans(&[])
        .leaves_unchecked("not checked in full");
}

#[test]
fn a_remote_base_that_stays_the_same_hides_no_deletion() {
    let base = shop().appending(
        "apps/catalog/kustomization.yaml",
        "  - https://git.example.com/shop/bases//cache?ref=v1",
    );
    base.change(drop_claim).finds(&["prune-stateful error"]);
    base.change(|tree| {
        drop_claim(tree).replacing("apps/catalog/kustomization.yaml", "ref=v1", "ref=v2")
    })
    .finds(&["prune-stateful warning", "unseen-change note"]);
}

#[test]
fn a_kustomization_that_outlives_its_definition_still_prunes() {
    let orphan = |tree: Tree| tree.without(CATALOG);
    let base = mark(shop(), CATALOG, "prune: disabled");
    base.change(|tree| drop_claim(orphan(tree))).finds(&["prune-stateful error", "orphaned note"]);
    base.change(|tree| orphan(tree).without("apps/catalog")).finds(&["orphaned note"]);
    let break_parent = |tree: Tree| drop_claim(tree).with("clusters/prod/values.yaml", "a: b");
    shop().change(break_parent).finds(&["prune-stateful error", "build-failed error"]);
}

#[test]
fn a_rename_is_called_one() {
    shop()
        .change(|tree| tree.replacing(CLAIM, "photos", "images"))
        .says("and create PersistentVolumeClaim shop/images afresh");
}

#[test]
fn a_rolled_hash_is_one_update() {
    let report = shop()
        .change(|tree| {
            tree.replacing(
                "apps/monitoring/dashboards/kustomization.yaml",
                "panel=cpu",
                "panel=load",
            )
        })
        .finds(&[]);
    assert_eq!(Vec::from_iter(report.changes.iter().map(|change| &*change.action)), ["update"]);
}

#[test]
fn deleting_a_suspended_release_uninstalls_nothing() {
    let base = shop().appending("apps/catalog/release.yaml", "  suspend: true");
    base.change(|tree| tree.replacing("apps/catalog/kustomization.yaml", "  - release.yaml\n", ""))
        .finds(&["prune note"]);
}

#[test]
fn a_secret_that_an_operator_takes_over_does_not_dangle() {
    let base = shop()
        .listing("apps/web", "token.yaml", &manifest("Secret", "token", ""))
        .appending("apps/web/deployment.yaml", "      imagePullSecrets: [{name: token}]");
    let replace = |kind| {
        base.change(|tree| {
            tree.with(
                "apps/web/token.yaml",
                manifest(kind, "token", "").replace("v1", "example.com/v1"),
            )
        })
    };
    replace("ExternalSecret").finds(&["prune note", "unseen-change note"]);
    replace("Till").finds(&[
        "dangling-reference warning apps/web/deployment.yaml:17",
        "prune note",
        "unseen-change note",
    ]);
}

#[test]
fn a_plain_base_that_an_overlay_comes_to_include_loses_nothing() {
    let base = shop().without("clusters");
    base.change(|tree| tree.with("prod/kustomization.yaml", "resources: [../apps/catalog]"))
        .finds(&[]);
    assert!(base.change(|tree| tree.without("apps/catalog")).has("prune-stateful warning"));
}

#[test]
fn a_diff_shows_fields_but_no_secret() {
    let patch =
        "patches: [{target: {kind: Secret}, patch: '- {op: add, path: /data/k, value: cGxhaW4x}'}]";
    let base = shop()
        .listing("apps/web", "token.yaml", &manifest("Secret", "token", "data: {token: cGxhaW4y}"))
        .setting("web", patch);
    let head = base.clone().replacing("apps/web/token.yaml", "cGxhaW4y", "cGxhaW4z").replacing(
        "clusters/prod/web.yaml",
        "cGxhaW4x",
        "cGxhaW40",
    );
    let plan =
        head.replacing("apps/web/service.yaml", "80", "81").print(Some(&base), "plan --diff");
    assert!(
        plan.contains("+ spec.ports[0].port: 81")
            && plan.contains("data.token")
            && !plan.contains("cGxhaW4"),
        "{plan}"
    );
}

#[test]
fn a_job_that_expires_holds_up_its_change_only_for_a_while() {
    let job =
        "spec:\n  template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:1'}]}}";
    let base = shop().listing(
        "apps/catalog",
        "job.yaml",
        &manifest("Job", "seed", job).replace("v1", "batch/v1"),
    );
    let edit = |tree: Tree| drop_claim(tree).replacing("apps/catalog/job.yaml", "a:1", "a:2");
    base.change(edit).finds(&["immutable-change error"]);
    let expiring = base.appending("apps/catalog/job.yaml", "  ttlSecondsAfterFinished: 600");
    expiring.change(edit).finds(&["prune-stateful error", "immutable-change warning"]);
}

#[test]
fn a_deletion_that_cannot_be_known_is_never_silent() {
    let remote =
        shop().appending("apps/catalog/kustomization.yaml", "  - https://example.com/all.yaml");
    remote.to(&shop()).finds(&["unseen-change note"]).leaves_unchecked("not checked in full");

    let elsewhere = shop().setting("catalog", "kubeConfig: {secretRef: {name: old}}");
    elsewhere
        .change(|tree| drop_claim(tree).replacing(CATALOG, "name: old", "name: new"))
        .finds(&["prune-stateful error", "unseen-change note"])
        .leaves_unchecked("not checked in full");

    let outside = "  postBuild: {substituteFrom: [{kind: Secret, name: outside}]}";
    let variable = shop().appending("clusters/prod/flux-system/gotk-sync.yaml", outside);
    variable
        .clone()
        .replacing(CATALOG, "prune: true", "prune: ${PRUNE}")
        .change(drop_claim)
        .finds(&["prune-stateful warning"]);
    variable
        .replacing(CATALOG, "apps/catalog", "apps/${APP}")
        .change(drop_claim)
        .leaves_unchecked("`spec.path` holds a variable");
}

#[test]
fn a_warning_does_not_hide_that_a_deletion_is_held_up() {
    let base = shop().listing("apps/catalog", "bad.yaml", &manifest("Service", "bad", ""));
    let edit = |tree| {
        drop_claim(tree).appending("apps/catalog/kustomization.yaml", "images: [{name: none}]")
    };
    base.change(edit)
        .finds(&["prune-stateful warning", "patch-no-match warning"])
        .leaves_unchecked("its 1 deletion");
}

#[test]
fn moving_a_kustomization_whose_objects_are_unseen_is_a_risk_too() {
    let foreign =
        |tree: Tree, file| tree.replacing(file, "    name: flux-system", "    name: tenant");
    let report = foreign(shop(), CATALOG).to(&foreign(nested(), "team/catalog.yaml"));
    assert!(report.has("ownership-move error"));
}
