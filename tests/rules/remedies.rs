//! Each remedy that is printed for a deletion, followed merge by merge as a user would.

use crate::pruning::{CATALOG, CLAIM, drop_claim, mark, nested};
use crate::races::{hand_over, move_component_into_spec, stop_pruning, with_component};
use crate::tree::{Tree, manifest, shop};

const ANNOTATE: &str = "merge the annotation `kustomize.toolkit.fluxcd.io/prune: disabled`";

/// Checks that `change` loses a claim and draws this advice; and that after `first`, neither merge does.
#[track_caller]
pub fn follow(
    base: &Tree,
    advice: &str,
    first: impl Fn(Tree) -> Tree,
    change: impl Fn(Tree) -> Tree,
) {
    let loses_claim = |from: &Tree, to: &Tree| {
        from.to(to).changes.iter().any(|change| {
            ["delete", "recreate"].contains(&&*change.action)
                && change.object.starts_with("PersistentVolumeClaim/")
        })
    };
    let report = base.change(&change);
    assert!(report.findings.iter().any(|at| at.help.contains(advice)), "{:#?}", report.findings);
    assert!(loses_claim(base, &change(base.clone())));

    let prepared = first(base.clone());
    let done = change(prepared.clone());
    assert!(!loses_claim(base, &prepared), "the first merge loses the claim");
    assert!(!loses_claim(&prepared, &done), "the second merge loses the claim");
}

fn protect(file: &'static str) -> impl Fn(Tree) -> Tree {
    move |tree| mark(tree, file, "prune: disabled")
}

#[test]
fn an_object_is_annotated_before_it_is_removed_renamed_or_moved() {
    follow(&shop(), ANNOTATE, protect(CLAIM), drop_claim);
    follow(&shop(), ANNOTATE, protect(CLAIM), |tree| tree.replacing(CLAIM, "photos", "images"));
    follow(&shop(), ANNOTATE, protect(CLAIM), hand_over);
    let namespace = "clusters/prod/namespace.yaml";
    follow(&shop(), ANNOTATE, protect(namespace), |tree| tree.without(namespace));
}

#[test]
fn a_kustomization_is_annotated_before_it_gets_another_parent() {
    let team = nested().0["clusters/prod/team.yaml"].clone();
    follow(&shop(), ANNOTATE, protect(CATALOG), |tree| {
        tree.moving(CATALOG, "team/catalog.yaml").with("clusters/prod/team.yaml", &team)
    });
}

#[test]
fn an_object_that_is_never_updated_must_first_be_updated() {
    let swap = |tree: Tree| tree.replacing(CLAIM, "ssa: IfNotPresent", "prune: disabled");
    let base = mark(shop(), CLAIM, "ssa: IfNotPresent");
    for change in [drop_claim, hand_over] {
        follow(&base, "keeps it from being updated", swap, change);
    }
}

#[test]
fn pruning_is_turned_off_before_a_list_is_emptied() {
    let empty = |tree: Tree| tree.with("apps/catalog/kustomization.yaml", "resources: []");
    follow(&shop(), "first merge `prune: false`", stop_pruning, empty);
}

#[test]
fn pruning_is_turned_off_before_a_kustomization_is_removed_or_renamed() {
    let advice = "first merge `prune: false` on this Kustomization, with no `deletionPolicy`";
    let remove = |tree: Tree| tree.without(CATALOG).without("apps/catalog");
    let leave_readme = |tree: Tree| remove(tree).with("apps/catalog/README.md", "Gone.");
    follow(&shop(), advice, stop_pruning, remove);
    follow(&shop(), advice, stop_pruning, leave_readme);
    follow(&shop(), advice, stop_pruning, |tree| {
        tree.replacing(CATALOG, "name: catalog", "name: store")
    });
    let deleting = shop().setting("catalog", "deletionPolicy: Delete");
    follow(&deleting, advice, |_| stop_pruning(shop()), remove);
    let orphaning = shop().setting("catalog", "deletionPolicy: Orphan");
    follow(&orphaning, "First turn `prune` off", stop_pruning, leave_readme);
}

#[test]
fn pruning_is_turned_off_before_a_parent_is_removed() {
    let team = "clusters/prod/team.yaml";
    let first = |tree: Tree| tree.replacing(team, "prune: true", "prune: false");
    follow(&nested(), "first merge `prune: false`", first, |tree| {
        tree.without(team).without("team")
    });
}

#[test]
fn a_race_is_split_into_two_merges() {
    follow(&with_component(), "First turn `prune` off", stop_pruning, move_component_into_spec);
    let unforce = |tree: Tree| tree.with(CATALOG, &shop().0[CATALOG]);
    let forced = shop().setting("catalog", "force: true");
    follow(&forced, "First turn `force` off", unforce, |tree| {
        unforce(tree).replacing(CLAIM, "standard", "fast")
    });
}

#[test]
fn data_is_moved_to_a_second_object() {
    let base = shop().setting("catalog", "force: true");
    let faster = |tree: Tree| tree.replacing(CLAIM, "standard", "fast");
    base.change(faster)
        .finds(&["force-recreate error"])
        .says("add a second object under a new name");
    let spec = "spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}";
    let second = manifest("PersistentVolumeClaim", "fast-photos", spec);
    base.change(|tree| tree.listing("apps/catalog", "fast.yaml", &second))
        .plans(&["create PersistentVolumeClaim/shop/fast-photos"]);
}

#[test]
fn the_objects_of_a_resource_set_are_annotated_before_they_leave_it() {
    const SET: &str = "clusters/prod/disks.yaml";
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: << inputs.name >>, namespace: shop}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let spec = format!("spec:\n  inputs: [{{name: a}}, {{name: b}}]\n  resources: [{claim}]");
    let set =
        manifest("ResourceSet", "disks", &spec).replacen("v1", "fluxcd.controlplane.io/v1", 1);
    let base = shop().with(SET, set);
    let mark = "annotations: {fluxcd.controlplane.io/prune: disabled}";
    let each =
        |tree: Tree| tree.replacing(SET, "namespace: shop}", &format!("namespace: shop, {mark}}}"));
    follow(&base, "controlplane.io/prune: disabled` on it", each, |tree| {
        tree.replacing(SET, ", {name: b}", "")
    });
    follow(
        &base,
        "prune: disabled",
        |tree| tree.appending(SET, &format!("  commonMetadata: {{{mark}}}")),
        |tree| tree.without(SET),
    );
}

#[test]
fn a_remedy_for_a_unit_that_waits_says_that_it_must_be_applied() {
    shop().setting("catalog", "suspend: true").change(drop_claim).says("only once it is applied");
}
