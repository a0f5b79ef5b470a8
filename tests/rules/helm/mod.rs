//! HelmReleases. Most of these need the real `helm`.

mod charts;
mod cost;
mod pulling;
mod unknown;
mod upgrades;

use std::path::Path;
use std::process::Command;

use crate::report::Report;
use crate::tree::Tree;

const RELEASE: &str = "clusters/prod/wiki.yaml";
const METADATA: &str = "charts/wiki/Chart.yaml";
const CLAIM: &str = "charts/wiki/templates/claim.yaml";
const EXTRA: &str = "charts/wiki/templates/extra.yaml";

/// The repository in `examples/chart/before`.
pub fn wiki() -> Tree {
    Tree::read("examples/chart/before")
}

impl Tree {
    /// The report on a change, with leave to run `helm`.
    pub fn upgrade(&self, edit: impl FnOnce(Self) -> Self) -> Report {
        Report::of(edit(self.clone()).run(Some(self), "--format json --enable-helm"))
    }

    /// With a line at the top of the release's values, which is line 16.
    fn value(self, line: &str) -> Self {
        self.replacing(RELEASE, "  values:\n", &format!("  values:\n    {line}\n"))
    }

    /// With a field at the end of the release's spec.
    fn spec(self, line: &str) -> Self {
        self.appending(RELEASE, &format!("  {line}"))
    }

    fn bumped(self) -> Self {
        self.replacing(METADATA, "1.4.0", "1.5.0")
    }

    /// With a release that takes the chart from a repository.
    fn published(self, repository: &str) -> Self {
        let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n\
                      metadata: {name: charts, namespace: flux-system}";
        self.replacing(RELEASE, "./charts/wiki", "wiki\n      version: 1.4.0")
            .replacing(
                RELEASE,
                "GitRepository\n        name: flux-system",
                "HelmRepository\n        name: charts",
            )
            .with("clusters/prod/charts.yaml", format!("{source}\nspec: {{{repository}}}\n"))
    }
}

/// Packs the chart of the example's base as 1.4.0, and that of its head as 2.0.0.
fn package(into: &Path) {
    for side in ["before", "after"] {
        let chart = format!("{}/examples/chart/{side}/charts/wiki", env!("CARGO_MANIFEST_DIR"));
        succeeds(Command::new("helm").args(["package", &chart]).current_dir(into));
    }
}

#[track_caller]
fn succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// A template for a ConfigMap with these `data`.
fn config_map(data: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: extra\nimmutable: true\ndata:\n  {data}\n"
    )
}
