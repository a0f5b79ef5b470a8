//! Deletions in and behind units that fail, and guards that guard nothing.

use crate::pruning::{CATALOG, CLAIM, drop_claim, mark, nested};
use crate::report::Report;
use crate::tree::{Tree, manifest, shop};

const LIST: &str = "apps/catalog/kustomization.yaml";

fn refuse(tree: Tree) -> Tree {
    tree.listing("apps/catalog", "bad.yaml", &manifest("ConfigMap", "bad", "data: {a: 1}"))
}

fn misspell(tree: Tree) -> Tree {
    tree.replacing(LIST, "resources:\n", "resources:\n  - typo.yaml\n")
}

#[test]
fn a_new_fault_speaks_alone() {
    shop().change(|tree| refuse(drop_claim(tree))).finds(&["malformed-spec error"]);
}

#[test]
fn a_deletion_behind_an_old_fault_is_a_warning() {
    refuse(shop())
        .change(drop_claim)
        .finds(&["prune-stateful warning"])
        .says("Once ConfigMap shop/bad is accepted");
    assert!(misspell(shop()).change(drop_claim).says("shop/photos").has("prune-stateful warning"));
    let grow = |tree: Tree| tree.replacing(CLAIM, "50Gi", "60Gi");
    assert!(!misspell(shop()).change(grow).has("prune-stateful"));
}

#[test]
fn a_deletion_behind_a_fault_that_is_excused_is_an_error() {
    let configs = [
        "rules: {malformed-spec: off}",
        "waivers: [{rule: malformed-spec, path: apps, reason: A webhook mends it.}]",
    ];
    for config in configs {
        shop()
            .with(".kcheck.yaml", config)
            .change(|tree| refuse(drop_claim(tree)))
            .finds(&["prune-stateful error"]);
    }
}

#[test]
fn a_removed_child_waits_behind_its_parents_old_fault() {
    let base = nested().with("team/bad.yaml", manifest("ConfigMap", "bad", "data: {a: 1}"));
    base.change(|tree| tree.without("team/catalog.yaml"))
        .finds(&["inventory-wipe warning"])
        .says("shop/photos");
}

#[test]
fn a_unit_that_is_broken_in_the_base_has_applied_what_it_held() {
    let base = misspell(shop());
    let wipes = |report: Report| assert!(report.says("shop/photos").has("inventory-wipe warning"));
    wipes(base.change(|tree| tree.without(CATALOG)));
    wipes(base.change(|tree| tree.with(LIST, "resources: []")));
    wipes(base.to(&shop().replacing(CATALOG, "name: catalog", "name: store")));
    assert!(base.to(&drop_claim(shop())).has("prune-stateful warning"));
    assert!(base.to(&shop()).findings.iter().all(|finding| finding.severity == "note"));
}

#[test]
fn the_children_of_a_unit_that_is_broken_in_the_base_run_on() {
    let base = nested().with("team/values.yaml", "a: b").without(LIST);
    base.change(|tree| tree.without(CLAIM))
        .finds(&["prune-stateful warning"])
        .says("does not prove");
}

#[test]
fn an_unknown_name_excuses_only_what_it_could_be() {
    let base = shop()
        .setting("catalog", "postBuild: {substituteFrom: [{kind: ConfigMap, name: outside}]}");
    let rename = |tree: Tree, name: &str| tree.replacing(CLAIM, "photos", name);
    base.change(|tree| rename(tree, "pho${REST}")).finds(&["unseen-change note"]).says("a name");
    base.change(|tree| rename(tree, "images-${REGION}")).finds(&["prune-stateful error"]);
    rename(base.clone(), "${APP}").to(&rename(base, "${APP}-v2")).finds(&["prune-stateful error"]);
}

#[test]
fn a_remote_component_leaves_deletions_checked() {
    let base =
        shop().appending(LIST, "components: ['https://git.example.com/shop/parts//tls?ref=v1']");
    base.change(drop_claim)
        .finds(&["prune-stateful warning", "unseen-change note"])
        .plans(&["delete PersistentVolumeClaim/shop/photos"]);
}

#[test]
fn a_kind_of_unknown_scope_may_outlast_a_new_namespace() {
    let vault = manifest("Vault", "keys", "").replace("v1", "example.com/v1");
    let base = shop().listing("apps/worker", "vault.yaml", &vault);
    let relocate = |tree: Tree| {
        tree.replacing(
            "clusters/prod/worker.yaml",
            "targetNamespace: shop",
            "targetNamespace: default",
        )
    };
    assert!(!base.change(relocate).has_change("delete Vault/shop/keys"));
    let report = base.with(".kcheck.yaml", "stateful-kinds: [Vault]").change(relocate);
    assert!(report.has("prune-stateful warning") && !report.has("prune-stateful error"));
}

#[test]
fn a_guard_that_is_not_read_is_reported() {
    let marking = |base: Tree, annotation: &str| base.change(|tree| mark(tree, CLAIM, annotation));
    for annotation in [
        "prune: 'false'",
        "prune: disable",
        "force: 'true'",
        "prnue: disabled",
        "substitute: Disabled",
    ] {
        marking(shop(), annotation).finds(&["ignored-field warning apps/catalog/claim.yaml:4"]);
    }
    for annotation in ["prune: Disabled", "prune: enabled", "force: disabled", "ssa: merge"] {
        marking(shop(), annotation).finds(&[]);
    }
    marking(shop().setting("catalog", "force: true"), "force: disabled")
        .finds(&["ignored-field warning"]);
    mark(shop(), CLAIM, "ssa: IfNotPresent")
        .change(|tree| {
            tree.replacing(
                CLAIM,
                "IfNotPresent",
                "IfNotPresent, kustomize.toolkit.fluxcd.io/prune: disabled",
            )
        })
        .finds(&["ignored-field warning"])
        .says("never gets there");
}
