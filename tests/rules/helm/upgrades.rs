//! What an upgrade does to a release's objects, and the line that is blamed for it.

use super::{CLAIM, EXTRA, RELEASE, config_map, wiki};
use crate::tree::{Tree, manifest};

const KEPT: &str = "metadata:\n  annotations: {helm.sh/resource-policy: keep}\n";

fn renamed(tree: Tree) -> Tree {
    tree.bumped().replacing("charts/wiki/templates/_names.tpl", "Name }}", "Name }}-pages")
}

#[test]
#[ignore = "needs helm"]
fn the_example_loses_its_claim() {
    let report = wiki().upgrade(|_| Tree::read("examples/chart/after"));
    report
        .finds(&["prune-stateful error charts/wiki/templates/_names.tpl:2"])
        .says("shop/wiki-pages");
}

#[test]
#[ignore = "needs helm"]
fn keep_counts_only_if_the_base_has_it() {
    let keep = |tree: Tree| tree.replacing(CLAIM, "metadata:\n", KEPT);
    keep(wiki()).upgrade(renamed).finds(&["orphaned note"]);
    wiki().upgrade(|tree| renamed(keep(tree))).finds(&["prune-stateful error"]);
}

#[test]
#[ignore = "needs helm"]
fn of_several_edits_the_one_at_fault_is_blamed() {
    let base = wiki().replacing(CLAIM, "storage.class }}", "storage.class | upper | lower }}");
    let report =
        base.upgrade(|tree| tree.value("image: other").appending(RELEASE, "      class: Fast"));
    report.finds(&["immutable-change error clusters/prod/wiki.yaml:20"]);

    let optional = format!("{{{{- if .Values.extra }}}}\n{}{{{{- end }}}}", config_map("a: b"));
    let base = wiki().with(EXTRA, optional).appending(RELEASE, "    extra: true");
    let report =
        base.upgrade(|tree| tree.value("image: other").replacing(RELEASE, "true", "false"));
    report.finds(&["prune note clusters/prod/wiki.yaml:20"]);
}

#[test]
#[ignore = "needs helm"]
fn a_value_from_a_config_map_is_blamed_there_unless_an_inline_one_wins() {
    let values =
        manifest("ConfigMap", "values", "data:\n  values.yaml: |\n    storage:\n      class: slow");
    let base = wiki().with("clusters/prod/values.yaml", values);
    let base = |inline| {
        base.clone()
            .appending(RELEASE, inline)
            .spec("valuesFrom: [{kind: ConfigMap, name: values}]")
    };
    let edit = |tree: Tree| tree.replacing("clusters/prod/values.yaml", "slow", "fast");
    base("").upgrade(edit).finds(&["immutable-change error clusters/prod/values.yaml:9"]);
    base("      class: slow").upgrade(edit).finds(&[]);
}

#[test]
#[ignore = "needs helm"]
fn a_reinstall_loses_what_is_not_kept() {
    let edit = |tree: Tree| tree.spec("storageNamespace: flux-system");
    wiki()
        .upgrade(edit)
        .finds(&["prune-stateful error clusters/prod/wiki.yaml:19"])
        .says("storage namespace");
    wiki()
        .replacing(CLAIM, "metadata:\n", KEPT)
        .upgrade(edit)
        .finds(&["release-reinstall warning"]);
}

#[test]
#[ignore = "needs helm"]
fn a_removed_release_is_one_finding_that_names_its_data() {
    let report = wiki().upgrade(|tree| tree.without(RELEASE)).finds(&["prune-stateful error"]);
    assert_eq!(report.findings[0].object.as_deref(), Some("HelmRelease/shop/wiki"));
    report.says("PersistentVolumeClaim shop/wiki");
}

#[test]
#[ignore = "needs helm"]
fn a_hook_is_made_anew_and_never_pruned() {
    let hook = |event| {
        let marked = format!("metadata:\n  annotations: {{helm.sh/hook: {event}}}\n");
        config_map("a: {{ .Values.image }}").replace("metadata:\n", &marked)
    };
    let base = wiki().with(EXTRA, hook("pre-upgrade"));
    let report = base.upgrade(|tree| tree.value("image: other")).finds(&[]);
    report.plans(&["update HelmRelease/shop/wiki", "update Deployment/shop/wiki"]);
    base.upgrade(|tree| tree.without(EXTRA).bumped()).finds(&[]);
    let broken =
        |event| move |tree: Tree| tree.with(EXTRA, hook(event).replace(" a: ", " a b: ")).bumped();
    wiki().upgrade(broken("pre-upgrade")).finds(&["invalid-spec error"]);
    wiki().upgrade(broken("test")).finds(&[]);
}

#[test]
#[ignore = "needs helm"]
fn a_crd_that_moves_out_of_the_templates_is_deleted() {
    let (apart, among) = ("charts/wiki/crds/spaces", "charts/wiki/templates/spaces");
    wiki().upgrade(|tree| tree.moving(apart, among).bumped()).finds(&[]);
    let report = wiki().moving(apart, among).upgrade(|tree| tree.moving(among, apart).bumped());
    report.finds(&["prune-stateful error"]);
}

#[test]
#[ignore = "needs helm"]
fn a_custom_resource_is_held_to_the_crd_of_an_unchanged_chart() {
    let space = "apiVersion: wiki.example.com/v1\nkind: Space\nmetadata: {name: a, namespace: shop}\ntitle: 1\n";
    for base in [wiki(), wiki().moving("charts/wiki/crds/", "charts/wiki/templates/")] {
        let report = base.upgrade(|tree| tree.with("clusters/prod/space.yaml", space));
        report.finds(&["malformed-spec error clusters/prod/space.yaml:4"]);
    }
}

#[test]
#[ignore = "needs helm"]
fn an_unchanged_release_still_needs_what_its_values_name() {
    let base = wiki()
        .replacing(
            "charts/wiki/templates/deployment.yaml",
            "      volumes:",
            "      serviceAccountName: {{ .Values.account }}\n      volumes:",
        )
        .value("account: editor")
        .with("clusters/prod/account.yaml", manifest("ServiceAccount", "editor", ""));
    let report = base.upgrade(|tree| tree.without("clusters/prod/account.yaml"));
    assert!(
        report.has("dangling-reference warning clusters/prod/wiki.yaml:16"),
        "{:#?}",
        report.findings
    );
}

#[test]
#[ignore = "needs helm"]
fn what_only_server_side_apply_refuses_is_an_error_only_where_that_is_known() {
    let edit = |tree: Tree| tree.replacing(CLAIM, "spec:\n", "spec:\n  colour: red\n").bumped();
    wiki().upgrade(edit).finds(&["ignored-field warning charts/wiki/templates/claim.yaml:6"]);
    wiki()
        .spec("upgrade: {serverSideApply: enabled}")
        .upgrade(edit)
        .finds(&["malformed-spec error"]);
}

#[test]
#[ignore = "needs helm"]
fn an_uninstall_is_in_the_plan_and_spares_what_the_head_keeps() {
    let remedy = "upgrade: {remediation: {retries: 1, strategy: uninstall}}";
    let edit = |tree: Tree| {
        tree.replacing("charts/wiki/templates/deployment.yaml", "app: wiki", "app: docs")
    };
    let edit = move |tree: Tree| edit(edit(tree)).bumped();
    let base = wiki().spec(remedy);
    let report = base.upgrade(edit).finds(&["upgrade-uninstall error"]);
    report.plans(&["recreate Deployment/shop/wiki", "recreate PersistentVolumeClaim/shop/wiki"]);
    base.upgrade(|tree| edit(tree).replacing(CLAIM, "metadata:\n", KEPT))
        .finds(&["upgrade-uninstall warning"]);
}

#[test]
#[ignore = "needs helm"]
fn a_crd_that_may_not_be_updated_proves_nothing() {
    let space = "apiVersion: wiki.example.com/v1\nkind: Space\nmetadata: {name: a, namespace: shop}\ntitle: a\n";
    let base = wiki().with("clusters/prod/space.yaml", space);
    let edit =
        |tree: Tree| tree.replacing("charts/wiki/crds/spaces.yaml", "title:", "name:").bumped();
    base.upgrade(edit).finds(&["crd-not-upgraded warning"]);
    assert!(base.spec("upgrade: {crds: CreateReplace}").upgrade(edit).has("malformed-spec error"));
}
