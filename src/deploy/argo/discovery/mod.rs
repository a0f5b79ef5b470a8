//! Finds the roots: the Applications and sets that nothing in the repository applies. Argo CD has
//! no entry file, so every folder and file that holds one is a candidate.

mod evidence;
mod graph;
mod roots;

use std::sync::Arc;

use self::evidence::Evidence;
use self::graph::Graph;
use super::repository::Repository;
use super::settings::Settings;
use crate::deploy::Side;
use crate::deploy::clusters::{Before, Start};
use crate::fleet::Definition;
use crate::kube::ObjectId;
use crate::kustomize::Documents;
use crate::repo::{File, Origin};
use crate::text::{HashSet, Text};
use crate::yaml::Node;

/// What holds for all of Argo CD in one snapshot.
#[derive(Default)]
pub struct Installation {
    pub(super) repository: Repository,
    pub(super) settings: Settings,
    /// The folders and files with Applications that something in the repository applies.
    applied: HashSet<Text>,
}

/// Only what a render depends on counts.
impl PartialEq for Installation {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (&self.repository, &self.settings) == (&other.repository, &other.settings)
    }
}

/// The manifests of a cluster that someone applies from outside git.
#[derive(Clone)]
pub struct ByHand {
    pub(super) name: Text,
    pub(super) origin: Origin,
    pub(super) kustomization: Option<Text>,
    pub(super) files: Vec<Text>,
}

/// Whether a file holds a whole Application or set.
pub fn defines_unit(documents: &Documents, file: &File) -> bool {
    let is_whole =
        |node: &Node| graph::is_whole(&Definition { id: ObjectId::of(node), node: node.clone() });
    file.text().contains("argoproj.io/v1alpha1")
        && documents.manifests(file).is_ok_and(|all| all.iter().any(is_whole))
}

/// Adds Argo CD's own clusters to `starts`, and lets the others run it too.
pub fn discover(side: Side, before: Option<Before>, starts: &mut Vec<Start>) {
    let old_starts = before.map_or(&[][..], |before| before.starts);
    let earlier = old_starts.iter().find_map(|start| start.argo.as_deref());
    let evidence = Evidence::gather(side);
    if evidence.manifests.is_empty() && earlier.is_none() {
        return;
    }
    let mut graph = Graph::new(side, &evidence);
    let definitions = graph.holders.iter().flat_map(|holder| &holder.definitions);
    let mut settings =
        evidence.settings(&definitions.map(|(own, _)| own.id.namespace.as_str()).collect());
    settings.aliases.extend(earlier.iter().flat_map(|old| &old.settings.aliases).cloned());
    let repository =
        Repository::identify(side, &graph.mentions(), earlier.map(|old| &old.repository));
    let mut installation = Installation { repository, settings, applied: HashSet::default() };
    graph.link(&mut installation, starts);
    let own = roots::starts(side, &graph, old_starts, earlier);
    installation.applied = graph.applied();

    let taken: HashSet<Text> = starts.iter().map(|start| start.entry.folder.clone()).collect();
    let only = &side.options.only_clusters;
    let is_wanted = |start: &Start| {
        !taken.contains(&start.entry.folder)
            && (only.is_empty() || only.contains(&start.entry.folder))
    };
    starts.extend(own.into_iter().filter(is_wanted));
    let installation = Arc::new(installation);
    starts.iter_mut().for_each(|start| start.argo = Some(Arc::clone(&installation)));
}
