//! What is said of the clusters that are not checked.

use super::flux_files::{FluxFiles, FluxObjects};
use super::graph::{Graph, Reached};
use super::root::Root;
use crate::deploy::Side;
use crate::fleet::{Omission, Remark};
use crate::kustomize::kustomization_in;
use crate::repo::{EntryKind, path};
use crate::text::{HashSet, Text};
use crate::yaml::Node;

/// A file that several of them use is put down to the first.
pub fn left_out(graph: &Graph, roots: &[Root]) -> Vec<Omission> {
    let mut reached = Reached::default();
    let of = |root: &Root| {
        let reason = format!(
            "The cluster `{}` was not checked, since `entry-points` in .kcheck.yaml leaves it out. \
             Add it there, or under `exclude` if it is not in use.",
            path::display(&root.folder)
        );
        omission(graph.side, root, reason, graph.reach(root, &FluxObjects::NONE, &mut reached))
    };
    roots.iter().map(of).collect()
}

pub fn lookalikes(side: Side, found: Vec<(Root, Vec<Text>)>, checked: &[Root]) -> Vec<Omission> {
    let checked: HashSet<&Text> = checked.iter().map(|root| &root.folder).collect();
    let of = |(root, uses): (Root, Vec<Text>)| {
        let reason = format!(
            "`{}` looks like a cluster's folder, but nothing shows that a cluster syncs it, so it \
             was not checked as one. Name it under `entry-points` in .kcheck.yaml if one does, or \
             under `exclude` if none does.",
            path::display(&root.folder)
        );
        omission(side, &root, reason, uses)
    };
    found.into_iter().filter(|(root, _)| !checked.contains(&root.folder)).map(of).collect()
}

fn omission(side: Side, root: &Root, reason: String, uses: Vec<Text>) -> Omission {
    let file = |used: Text| match side.snapshot.entry(&used) {
        Some(EntryKind::Folder) => kustomization_in(side.snapshot, &used),
        _ => (![".md", ".txt"].iter().any(|prose| used.ends_with(prose))).then_some(used),
    };
    let origin = root.kustomization.origin();
    let paths = uses.into_iter().filter_map(file).collect();
    Omission { origin, reason, may_edit: false, recipe: Node::null(origin), paths }
}

/// `misplaced` are declared to sync a folder that does not exist.
pub fn remarks(side: Side, files: &FluxFiles, roots: &[Root], misplaced: &[Root]) -> Vec<Remark> {
    let of = |root: &Root| {
        let reason = format!(
            "This cluster syncs `{}`, which is not in the repository, so it was not checked. Name \
             its folder under `entry-points`, or the root of its source under `sources`, in \
             .kcheck.yaml.",
            path::display(&root.folder)
        );
        Remark { origin: root.kustomization.origin_of("path"), reason }
    };
    let mut remarks: Vec<_> = misplaced.iter().map(of).collect();
    if roots.is_empty() && remarks.is_empty() {
        let reason = "No cluster could be found that applies this Flux Kustomization. Name the \
                      folder that each cluster syncs under `entry-points` in .kcheck.yaml.";
        let first =
            files.not_excluded(side).find_map(|(_, objects)| objects.kustomizations.first());
        remarks.extend(first.map(|first| Remark { origin: first.origin(), reason: reason.into() }));
    }
    remarks
}
