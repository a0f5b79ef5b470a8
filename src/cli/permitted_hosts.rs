//! `--fetch-from`: the hosts that downloads may come from.

use std::sync::LazyLock;

use regex::Regex;

use crate::kustomize::FILE_NAMES;
use crate::program::{Hosts, host_of};
use crate::repo::{Comparison, Snapshot, Tree, path};
use crate::text::HashSet;

/// `base` and `head` stand for every host that that side downloads from.
pub fn hosts(given: &[String], comparison: Option<&'static Comparison>) -> Hosts {
    if given.is_empty() {
        return Hosts::default();
    }
    let meant = move |word: &String| match word.trim() {
        "base" => {
            comparison.and_then(|sides| sides.base.as_ref()).map(named_in).unwrap_or_default()
        }
        "head" => comparison.map(|sides| named_in(&sides.head)).unwrap_or_default(),
        "none" => HashSet::default(),
        host => HashSet::from_iter(host_of(host)),
    };
    let given = given.to_vec();
    Hosts::only(move || given.iter().flat_map(meant).collect())
}

fn named_in(snapshot: &Snapshot) -> HashSet<String> {
    let is_manifest = |file: &str| {
        path::is_yaml(file) || matches!(path::file_name(file), "Kustomization" | "Chart.lock")
    };
    let paths = snapshot.paths_under("").iter().filter(|path| is_manifest(path));
    let files = paths.filter_map(|path| snapshot.read(path).ok());
    files.flat_map(|file| sources(path::file_name(&file.path), file.text())).collect()
}

/// The hosts of the addresses that something downloads from. Those that a workload calls, which
/// are often inside a private network, do not count.
fn sources(file_name: &str, text: &str) -> Vec<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?m)(\b(?:url|repoURL|repo|repository): +|\$schema=|^ *- +)["']?([^\s"',}\]]+)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?m)(?:^ *|[{,] *)(?:- +)?apiVersion: +["']?source\.toolkit\.fluxcd\.io/"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_kustomization = FILE_NAMES.contains(&file_name);
    let mut hosts = Vec::new();
    for document in text.split("\n---") {
        let is_source = SOURCE.is_match(document);
        // An item such as `- repoURL: x` is not an address itself.
        let document = document.replace("- repo", "  repo");
        for (_, [key, address]) in ADDRESS.captures_iter(&document).map(|found| found.extract()) {
            let is_remote = address.contains("://");
            let counts = match key.trim() {
                "repoURL:" | "$schema=" => true,
                "url:" => is_source,
                "repo:" => is_kustomization,
                "repository:" => is_remote && file_name.starts_with("Chart."),
                _ => is_kustomization && (is_remote || address.starts_with("github.com")),
            };
            hosts.extend(host_of(address).filter(|_| counts));
        }
    }
    hosts
}

#[cfg(test)]
mod tests {
    use super::sources;

    #[test]
    fn only_the_addresses_of_downloads_count() {
        let manifests = "\
# yaml-language-server: $schema=https://schemas.example/a.json
apiVersion: source.toolkit.fluxcd.io/v1
spec: {url: 'oci://registry.example:5000/charts'}
---
apiVersion: v1
data: {url: http://database.internal}
sources:
  - repoURL: https://argo.example/charts
  - http://listed.internal
";
        assert_eq!(
            sources("a.yaml", manifests),
            ["schemas.example", "registry.example:5000", "argo.example"]
        );
        let kustomization = "resources:\n- ../base\n- https://git.example/o/r\nhelmCharts:\n\
                             - repo: https://charts.example\n";
        assert_eq!(sources("kustomization.yaml", kustomization), ["git.example", "charts.example"]);
    }
}
