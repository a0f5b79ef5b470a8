//! Clusters that no installer declares in git, worked out from the Kustomizations that are there.

use std::collections::{BTreeMap, BTreeSet};

use super::bootstrap;
use super::evidence::{Evidence, Written};
use super::root::{Root, default_source, source_root};
use crate::deploy::Side;
use crate::deploy::includes::Includes;
use crate::kube::ObjectId;
use crate::kustomize::kustomization_in;
use crate::repo::{EntryKind, Origin, Tree, path};
use crate::text::{HashMap, HashSet, Text};

pub fn entry_points(side: Side, evidence: &Evidence) -> Vec<Root> {
    let local: Vec<Local> =
        evidence.kustomizations().iter().filter_map(|at| Local::new(side, at)).collect();
    if local.is_empty() {
        return Vec::new();
    }
    let includes = Includes::read(side);
    let mut appliers: HashMap<&str, Vec<&Local>> = HashMap::default();
    local.iter().for_each(|found| appliers.entry(&found.folder).or_default().push(found));
    let named =
        includes.reach(local.iter().filter(|at| !at.contains_itself()).map(|at| &at.folder));
    let is_applied_by_another = |found: &Local| {
        let file = &found.written.file;
        let folders = path::folders_above(file);
        let mut appliers = folders.filter_map(|folder| appliers.get(folder)).flatten();
        named.contains(file) || appliers.any(|other| other.folder != found.folder)
    };
    let tops: Vec<&Local> = local.iter().filter(|found| !is_applied_by_another(found)).collect();

    let applies_itself = |found: &&&Local| {
        found.contains_itself()
            && (kustomization_in(side.snapshot, &found.folder).is_none()
                || includes.reach([&found.folder]).contains(&found.written.file))
    };
    let as_root = |found: &&Local| {
        Some(Root { is_inferred: true, ..bootstrap::with_neighbours(side, found.written)? })
    };
    let roots: Vec<_> = tops.iter().filter(applies_itself).filter_map(as_root).collect();
    if !roots.is_empty() {
        return roots;
    }

    let kustomizations = includes.roots();
    let reaches: Vec<(&Text, HashSet<&Text>)> =
        kustomizations.iter().map(|root| (root, includes.reach([root]))).collect();
    let mut folders = BTreeSet::new();
    let mut by_hand = Vec::new();
    for top in &tops {
        let includers = reaches.iter().filter(|(_, reach)| reach.contains(&top.written.file));
        let includers: Vec<&str> = includers.map(|(root, _)| root.as_str()).collect();
        let beside = path::parent(&top.written.file);
        match includers.is_empty() {
            // Syncing this folder would apply the Kustomization's files twice.
            true if path::is_within(&top.folder, beside) => by_hand.extend(as_root(top)),
            true => folders.extend([beside]),
            false => folders.extend(includers),
        }
    }
    let is_scanned = |folder: &str| kustomization_in(side.snapshot, folder).is_none();
    let is_nested = |folder: &str| {
        path::folders_above(folder).any(|outer| folders.contains(outer) && is_scanned(outer))
    };
    let outermost = folders.iter().filter(|folder| !is_nested(folder));
    outermost.map(|folder| guess(side, evidence, folder)).chain(by_hand).collect()
}

/// A cluster that syncs `folder`, from the source that most Kustomizations use for local paths.
pub fn guess(side: Side, evidence: &Evidence, folder: &str) -> Root {
    let mut votes: BTreeMap<(ObjectId, Text), usize> = BTreeMap::new();
    for found in evidence.kustomizations().iter().filter_map(|written| Local::new(side, written)) {
        let weight = if path::is_within(&found.written.file, folder) { 1 << 20 } else { 1 };
        *votes.entry((found.source, found.source_root)).or_default() += weight;
    }
    let winner = votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(source, _)| source);
    let (source, root) = winner.unwrap_or_else(|| (default_source(), Text::default()));
    let first = kustomization_in(side.snapshot, folder)
        .or_else(|| side.snapshot.paths_under(folder).first().cloned());
    let origin = first
        .and_then(|file| side.snapshot.read(&file).ok())
        .map_or(Origin::NONE, |file| file.origin(0..0));
    let mut entry = Root::guessed(folder, source, root, origin);
    bootstrap::read_versions(side, &path::join(folder, "flux-system"), &mut entry);
    entry
}

/// A Kustomization whose path is a folder of this repository.
struct Local<'a> {
    written: &'a Written,
    source: ObjectId,
    source_root: Text,
    folder: Text,
}

impl<'a> Local<'a> {
    fn new(side: Side, written: &'a Written) -> Option<Self> {
        // Every repository has a root, so that path is no sign of being this one.
        let synced = Some(written.kustomization.path()).filter(|path| !path.is_empty())?;
        let mut source = written.kustomization.source()?.id;
        if source.namespace.is_empty() {
            source.namespace = default_source().namespace;
        }
        let source_root = source_root(side, &source, &synced, &written.file);
        let folder = path::join(&source_root, &synced);
        let exists = side.snapshot.entry(&folder) == Some(EntryKind::Folder);
        (exists && source.kind != "ExternalArtifact").then_some(Self {
            written,
            source,
            source_root,
            folder,
        })
    }

    fn contains_itself(&self) -> bool {
        path::is_within(&self.written.file, &self.folder)
    }
}
