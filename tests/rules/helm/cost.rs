//! How often `helm` runs and what it is given, as a stand-in for it sees that.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{EXTRA, RELEASE, config_map, wiki};
use crate::report::Report;
use crate::tree::{Tree, manifest};

/// Prints a ConfigMap that differs where the values do.
const RENDER: &str = r#"printf -- '---\n# Source: wiki/templates/a.yaml\n'
printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {sum: "%s"}\n' "$(cksum <values-0.yaml)""#;

/// The report, and for each run a line of its environment and of the chart's files.
fn runs(script: &str, base: &Tree, edit: impl FnOnce(Tree) -> Tree) -> (Report, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (helm, log) = (folder.path().join("helm"), folder.path().join("log"));
    fs::write(&helm, format!("#!/bin/sh\necho $(env; ls chart) >>'{}'\n{script}\n", log.display()))
        .unwrap();
    fs::set_permissions(&helm, fs::Permissions::from_mode(0o755)).unwrap();
    let mut kcheck = Command::new(env!("CARGO_BIN_EXE_kcheck"));
    kcheck.env("PATH", format!("{}:/usr/bin:/bin", folder.path().display())).env("CI_TOKEN", "1");
    let output = edit(base.clone()).run_as(kcheck, Some(base), "--format json --enable-helm");
    let lines = fs::read_to_string(log).unwrap_or_default();
    (Report::of(output), lines.lines().map(String::from).collect())
}

fn scaled(tree: Tree) -> Tree {
    tree.replacing(RELEASE, "replicas: 2", "replicas: 3")
}

#[test]
fn a_change_outside_any_release_runs_nothing() {
    let (report, runs) =
        runs(RENDER, &wiki(), |tree| {
            tree.with("clusters/prod/other.yaml", manifest("ConfigMap", "wiki-notes", ""))
                .replacing(RELEASE, "interval: 1h", "interval: 2h")
        });
    report.finds(&[]);
    assert_eq!(runs.len(), 0);
}

#[test]
fn a_harmless_edit_takes_two_runs_or_three_of_a_chart_that_generates_values() {
    let (report, plain) = runs(RENDER, &wiki(), scaled);
    report.finds(&[]).plans(&["update HelmRelease/shop/wiki", "update ConfigMap/shop/a"]);
    let random = wiki().with(EXTRA, config_map("a: {{ randAlpha 8 }}"));
    assert_eq!((plain.len(), runs(RENDER, &random, scaled).1.len()), (2, 3));
}

#[test]
fn clusters_share_the_runs_of_equal_inputs() {
    let twice = |tree: Tree| {
        let mut both = tree.clone().moving("clusters/prod", "clusters/test").replacing(
            "clusters/test/flux-system/gotk-sync.yaml",
            "clusters/prod",
            "clusters/test",
        );
        both.0.extend(tree.0);
        both
    };
    let (report, runs) = runs(RENDER, &twice(wiki()), |_| twice(scaled(wiki())));
    assert_eq!((report.changes.len(), runs.len()), (4, 2));
}

#[test]
fn helm_sees_neither_the_environment_nor_a_schema_that_leads_out() {
    let schema = |text| wiki().with("charts/wiki/values.schema.json", text);
    let (_, inside) = runs(RENDER, &schema("{}"), scaled);
    assert!(inside[0].contains("values.schema.json") && !inside[0].contains("CI_TOKEN"));
    let (report, outside) = runs(RENDER, &schema(r#"{"$ref": "other.json"}"#), scaled);
    report.leaves_unchecked("refers to another file or a host");
    assert!(outside.iter().all(|run| !run.contains("values.schema.json")));
}

#[test]
fn a_helm_that_does_not_work_is_no_fault_of_the_chart() {
    let (report, _) = runs("echo 'No version is set for helm' >&2; exit 1", &wiki(), scaled);
    report.finds(&["unseen-change note clusters/prod/wiki.yaml:16"]).says("No version is set");
}

#[test]
fn a_shim_that_needs_the_environment_is_seen_through() {
    let shim = format!(
        "case $0 in */real) {RENDER}; exit;; esac\n[ -n \"$CI_TOKEN\" ] || exit 126\n\
         ln -s \"$0\" \"${{0%/*}}/real\" && echo \"${{0%/*}}/real\""
    );
    let (report, _) = runs(&shim, &wiki(), scaled);
    report.finds(&[]).plans(&["update HelmRelease/shop/wiki", "update ConfigMap/shop/a"]);
}

#[test]
fn without_leave_the_note_names_the_options() {
    let published = wiki().published("url: 'https://charts.example.com'");
    let report = published.change(scaled).finds(&["unseen-change note"]);
    report.says("--enable-helm").says("--fetch");
}

#[test]
fn a_release_that_is_not_rendered_weakens_no_error() {
    let waits = crate::tree::flux_kustomization("late", "late") + "  dependsOn: [{name: absent}]\n";
    let report = wiki().change(|tree| {
        scaled(tree)
            .with("clusters/prod/late.yaml", waits)
            .with("late/a.yaml", manifest("ConfigMap", "a", ""))
    });
    assert!(report.has("dependency-missing error"), "{:#?}", report.findings);
}

#[test]
fn what_git_proves_takes_no_helm() {
    let report = wiki().change(|tree| tree.moving("charts/wiki", "helm/wiki"));
    report.finds(&["chart-failed error clusters/prod/wiki.yaml:10"]);
    let values = wiki().spec("valuesFrom: [{kind: ConfigMap, name: values}]").with(
        "clusters/prod/values.yaml",
        manifest("ConfigMap", "values", "data: {values.yaml: '{}'}"),
    );
    let report = values
        .change(|tree| tree.replacing("clusters/prod/values.yaml", "values.yaml", "values.yml"));
    report.finds(&["chart-failed error clusters/prod/wiki.yaml:19"]).says("`values.yml`");
}

#[test]
fn build_knows_a_release_and_asks_for_leave() {
    let output = wiki().run(None, "build --flux HelmRelease/shop/wiki");
    assert!(String::from_utf8_lossy(&output.stderr).contains("pass --enable-helm"), "{output:?}");
}
