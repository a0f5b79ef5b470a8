//! The pages in `rules/` and the README's example, run as written.

use std::collections::BTreeSet;
use std::process::Command;

use crate::helm::wiki;
use crate::report::Report;
use crate::tree::{Tree, shop};

fn explain(words: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_kcheck")).arg("explain").args(words).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

/// The examples of such a page are changes to `examples/chart/before`.
fn needs_helm(page: &str) -> bool {
    page.contains("## Reported\n\nWith `--enable-helm`")
}

/// The report on the example under a heading, which is a change to `examples/before`. Any diffs
/// before the last are merged first.
fn run_example(rule: &str, page: &str, heading: &str) -> Report {
    let (_, rest) = page.split_once(&format!("\n## {heading}\n")).expect(heading);
    let section = rest.split("\n## ").next().unwrap();
    let mut diffs: Vec<_> =
        section.split("```").filter_map(|at| at.strip_prefix("diff\n")).collect();
    let change = diffs.pop().expect("each section has a diff");
    if needs_helm(page) {
        return wiki().upgrade(|tree| tree.patched(change));
    }
    let example = if change.starts_with("@@ argocd/") { crate::argo::fleet() } else { shop() };
    let base = diffs.into_iter().fold(example, Tree::patched);
    let head = base.clone().patched(change);
    if rule == "unused-waiver" { head.check_all() } else { base.to(&head) }
}

#[test]
fn every_rule_has_a_page_and_every_page_a_rule() {
    let index = explain(&[]);
    let rules = index.lines().take_while(|line| !line.is_empty());
    let rules: BTreeSet<_> =
        rules.map(|line| format!("{}.md", line.split(' ').next().unwrap())).collect();
    assert_eq!(rules, Tree::read("rules").0.into_keys().collect());
}

#[test]
fn each_page_has_an_example_that_is_reported_and_one_that_is_not() {
    try_pages(|page| !needs_helm(page));
}

#[test]
#[ignore = "needs helm"]
fn so_has_each_page_on_charts() {
    try_pages(needs_helm);
}

fn try_pages(is_wanted: fn(&str) -> bool) {
    for (file, page) in Tree::read("rules").0.into_iter().filter(|(_, page)| is_wanted(page)) {
        let rule = file.trim_end_matches(".md");
        assert_eq!(explain(&[rule]), page);
        assert!(
            page.starts_with(&format!("# {rule}\n")) && page.contains("\n## Limits\n"),
            "{rule}"
        );
        assert!(!page.contains("`docs/"), "a reader of `kcheck explain {rule}` has no docs/");
        let reported = run_example(rule, &page, "Reported");
        assert!(reported.has(rule), "{rule} is missing from {:#?}", reported.findings);
        let silent = run_example(rule, &page, "Not reported");
        // Otherwise a broken example would be silent too.
        let failures = [rule, "build-failed", "chart-failed", "yaml-syntax", "path-not-found"];
        assert!(!failures.iter().any(|rule| silent.has(rule)), "{rule}: {:#?}", silent.findings);
    }
}

#[test]
fn the_example_is_clean_before_and_has_the_four_incidents_after() {
    shop().check_all().finds(&[]);
    shop().to(&Tree::read("examples/after")).finds(&[
        "inventory-wipe error apps/catalog/kustomization.yaml:3",
        "force-delete error apps/web/service.yaml:8",
        "empty-ports error apps/web/service.yaml:8",
        "null-list warning apps/worker/deployment.yaml:14",
        "prune note apps/monitoring/prod/kustomization.yaml:8",
    ]);
}
