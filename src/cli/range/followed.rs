//! Whether a cluster follows a branch of this repository. The base depends on the answer, so it
//! comes from the manifests as they are written, before anything is built.

use super::Range;
use crate::repo::Files;
use crate::yaml::{self, Dialect, Node};

/// A kind of source, and where the map that holds its address has the branch.
struct Source {
    kinds: &'static [&'static str],
    address: &'static str,
    branches: &'static [&'static [&'static str]],
}

const SOURCES: [Source; 3] = [
    Source {
        kinds: &["GitRepository"],
        address: "url",
        branches: &[&["ref", "branch"], &["ref", "name"]],
    },
    Source { kinds: &["FluxInstance"], address: "url", branches: &[&["ref"]] },
    Source {
        kinds: &["Application", "ApplicationSet"],
        address: "repoURL",
        branches: &[&["targetRevision"]],
    },
];

/// In doubt it does not, which has more commits checked.
pub(super) fn by_a_source(range: &Range, branch: &str) -> bool {
    let (files, repository) = (Files::default(), range.host.repository.as_deref());
    let mut candidates = range.history.manifests_with(range.tip(), branch);
    candidates.any(|content| {
        let documents = yaml::load(&files.add("", content), Dialect::Manifest).unwrap_or_default();
        documents.iter().any(|object| {
            let kind = object.text_at(&["kind"]);
            let source = SOURCES.iter().find(|source| source.kinds.contains(&kind));
            source.is_some_and(|source| source.follows(object, branch, repository))
        })
    })
}

impl Source {
    fn follows(&self, node: &Node, branch: &str, repository: Option<&str>) -> bool {
        let names = |keys: &&[&str]| node.text_at(keys).trim_start_matches("refs/heads/") == branch;
        if self.branches.iter().any(names) {
            return may_be(node.text_at(&[self.address]), repository);
        }
        let mut children = node.entries().iter().map(|entry| &entry.value).chain(node.items());
        children.any(|child| self.follows(child, branch, repository))
    }
}

/// A patch leaves the address out, and a variable may hold it.
fn may_be(address: &str, repository: Option<&str>) -> bool {
    let address = address.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
    let is_named = |repository: &str| {
        address.strip_suffix(&repository.to_lowercase()).is_some_and(|s| s.ends_with(['/', ':']))
    };
    address.is_empty() || address.contains("${") || repository.is_none_or(is_named)
}
