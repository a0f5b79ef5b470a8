//! Which chart is rendered, and how.

use super::{CLAIM, EXTRA, METADATA, RELEASE, config_map, package, wiki};
use crate::report::Report;
use crate::tree::Tree;

fn built(tree: &Tree) -> String {
    tree.print(None, "build --enable-helm --flux HelmRelease/shop/wiki")
}

#[test]
#[ignore = "needs helm"]
fn build_prints_what_is_installed() {
    let patch =
        "{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/replicas, value: 9}'}";
    let images = "[{name: registry.example.com/wiki, newTag: edge}]";
    let printed = built(
        &wiki()
            .spec(&format!(
                "postRenderers: [{{kustomize: {{patches: [{patch}], images: {images}}}}}]"
            ))
            .spec("commonMetadata: {labels: {team: docs}}")
            .spec("targetNamespace: docs"),
    );
    for text in [
        "replicas: 9",
        "wiki:edge",
        "team: docs",
        "name: docs-wiki",
        "namespace: docs",
        "fluxcd.io/name: wiki",
    ] {
        assert!(printed.contains(text), "no {text} in {printed}");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_post_renderer_that_selects_nothing_is_reported() {
    let patch = "{target: {kind: Job}, patch: '- {op: add, path: /a, value: 1}'}";
    let report = wiki().upgrade(|tree| {
        tree.spec(&format!("postRenderers: [{{kustomize: {{patches: [{patch}]}}}}]"))
    });
    report.finds(&["patch-no-match warning clusters/prod/wiki.yaml:19"]);
}

#[test]
#[ignore = "needs helm"]
fn a_repeated_key_fails_the_release() {
    let report = wiki().upgrade(|tree| tree.with(EXTRA, config_map("a: b\n  a: c")).bumped());
    report.finds(&["chart-failed error charts/wiki/templates/extra.yaml"]);
}

#[test]
#[ignore = "needs helm"]
fn an_edit_to_a_chart_in_git_is_deployed_only_with_a_new_version_or_by_revision() {
    let edit = |tree: Tree| tree.replacing(CLAIM, "ReadWriteMany", "ReadWriteOnce");
    wiki().upgrade(edit).finds(&["unseen-change note"]).says("reconcileStrategy");
    let by_revision = wiki().replacing(
        RELEASE,
        "      sourceRef",
        "      reconcileStrategy: Revision\n      sourceRef",
    );
    by_revision.upgrade(edit).finds(&["immutable-change error charts/wiki/templates/claim.yaml:6"]);
    assert!(
        built(&by_revision.with(EXTRA, config_map("v: {{ .Chart.Version }}")))
            .contains("v: 1.4.0+")
    );
}

#[test]
#[ignore = "needs helm"]
fn values_files_replace_the_defaults() {
    let listing = |files: &str| {
        let field = format!("      valuesFiles: [{files}]\n      sourceRef");
        wiki().upgrade(|tree| {
            tree.with("prod.yaml", "storage: {class: standard}").replacing(
                RELEASE,
                "      sourceRef",
                &field,
            )
        })
    };
    listing("charts/wiki/values.yaml, prod.yaml").finds(&[]);
    listing("prod.yaml").finds(&["invalid-spec error clusters/prod/wiki.yaml:11"]);
    listing("absent.yaml").finds(&["chart-failed error clusters/prod/wiki.yaml:11"]);
}

#[test]
#[ignore = "needs helm"]
fn a_dependency_in_the_repository_is_part_of_the_chart() {
    let base = wiki()
        .appending(METADATA, "dependencies: [{name: db, version: '*', repository: 'file://../db'}]")
        .with("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
        .with("charts/db/templates/a.yaml", config_map("a: {{ .Values.name | quote }}"));
    let report = base.upgrade(|tree| tree.value("db: {name: other}"));
    report.finds(&["immutable-change error clusters/prod/wiki.yaml:16"]);
}

#[test]
#[ignore = "needs helm"]
fn a_release_in_a_folder_that_no_cluster_is_known_for_is_rendered_too() {
    let charts = tempfile::tempdir().unwrap();
    package(charts.path());
    let base =
        wiki().published("url: 'https://charts.example.com'").without("clusters/prod/flux-system");
    let base = base
        .moving("clusters/prod", "app")
        .with("app/kustomization.yaml", "resources: [wiki.yaml]");
    let head = base.clone().replacing("app/wiki.yaml", "1.4.0", "2.0.0");
    let words = format!("--format json --enable-helm --charts {}", charts.path().display());
    Report::of(head.run(Some(&base), &words)).finds(&["prune-stateful error app/wiki.yaml:11"]);
}

#[test]
#[ignore = "needs helm"]
fn a_range_gives_both_sides_the_highest_match() {
    let charts = tempfile::tempdir().unwrap();
    package(charts.path());
    let base = wiki().published("url: 'https://charts.example.com'");
    let check = |[old, new]: [&str; 2]| {
        let head = base.clone().replacing(RELEASE, "1.4.0", new).value("image: other");
        let words = format!("--format json --enable-helm --charts {}", charts.path().display());
        Report::of(head.run(Some(&base.clone().replacing(RELEASE, "1.4.0", old)), &words))
    };
    check(["'>=1'", "'>=1'"]).finds(&[]).leaves_unchecked("taken at 2.0.0");
    check(["1.x", "2.x"]).finds(&["prune-stateful error clusters/prod/wiki.yaml:11"]);
    check(["1.0.0", "2.0.0"]).finds(&["unseen-change note"]).says("not at hand");
}

#[test]
#[ignore = "needs helm"]
fn a_chart_is_told_what_the_cluster_serves() {
    let asks = |version: &str| {
        let template =
            config_map(&format!("has: '{{{{ .Capabilities.APIVersions.Has \"{version}\" }}}}'"));
        built(&wiki().with(EXTRA, template)).contains("has: \"true\"")
    };
    assert!(asks("apps/v1/Deployment") && asks("helm.toolkit.fluxcd.io/v2"));
    assert!(!asks("policy/v1beta1") && !asks("monitoring.coreos.com/v1"));
}

#[test]
#[ignore = "needs helm"]
fn a_value_is_ignored_only_if_nothing_can_reach_it() {
    let renamed = |tree: Tree| {
        tree.replacing(
            "charts/wiki/templates/deployment.yaml",
            ".Values.replicas",
            ".Values.scale.replicas",
        )
        .replacing("charts/wiki/values.yaml", "replicas: 1", "scale: {replicas: 1}")
    };
    let report = wiki().upgrade(|tree| renamed(tree).bumped());
    report.finds(&["ignored-value warning clusters/prod/wiki.yaml:16"]).says("`scale.replicas`");
    wiki().value("old: 1").upgrade(|tree| tree.value("image: other")).finds(&[]);
    wiki().upgrade(|tree| tree.value("shared: &shared 1").value("global: {a: 1}")).finds(&[]);
    let hidden = "{{- if false }}{{ index .Values \"a-b\" }}{{ toYaml .Values.storage }}{{- end }}";
    let report = wiki()
        .with(EXTRA, hidden)
        .upgrade(|tree| tree.value("a-b: 1").appending(RELEASE, "      any: 1"));
    report.finds(&[]);
}
