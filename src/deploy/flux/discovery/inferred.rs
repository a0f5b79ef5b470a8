//! Clusters that no installer declares in git, worked out from the Kustomizations that are there.
//!
//! A Kustomization that nothing applies is far more often an app that is turned off than a cluster.
//! So a candidate needs proof, or the place of a cluster. The largest are judged first, since they
//! may apply the others.

use std::cmp::Reverse;

use super::candidate::{self, Candidate};
use super::flux_files::FluxObjects;
use super::graph::{Graph, Reached};
use super::layout::{self, Layout};
use super::proposal::{Grounds, Proposal, Proposer};
use super::root::Root;
use crate::repo::path;
use crate::text::{HashSet, Text};

#[derive(Default)]
pub struct Inferred {
    pub roots: Vec<Root>,
    /// They may be clusters, but too little says so. Each has the paths that no cluster uses.
    pub lookalikes: Vec<(Root, Vec<Text>)>,
}

/// `strays` are files that declare a cluster in some other folder than their own.
pub fn beside(graph: &Graph, declared: &[Root], strays: &[&Text]) -> Inferred {
    let mut known = Known { graph, reached: Reached::default(), layout: Layout::default() };
    let uses = |root| graph.reach(root, &FluxObjects::default(), &mut known.reached);
    let uses: Vec<_> = declared.iter().map(uses).collect();
    let mut candidates = candidate::all(graph, &known.reached);
    if candidates.is_empty() {
        return Inferred::default();
    }
    declared.iter().zip(uses).for_each(|(root, uses)| known.place(root, &uses));
    if !declared.is_empty() || !candidates.iter().all(|at| layout::is_shelved(&at.folder)) {
        candidates.retain(|candidate| !layout::is_shelved(&candidate.folder));
    }

    let proposer = Proposer::new(graph);
    let proposals = candidates.iter().filter_map(|at| Some((at, proposer.propose(at)?)));
    let (proven, mut rest): (Vec<_>, Vec<_>) =
        proposals.partition(|(_, proposal)| proposal.grounds == Grounds::Proof);
    let has_firm_cluster = !declared.is_empty() || !proven.is_empty();
    let mut roots = Vec::new();
    for (candidate, proposal) in proven {
        roots.extend(known.accept(candidate, proposal));
    }
    rest.retain(|(candidate, _)| !known.reached.contains(candidate.anchor()));
    rest.sort_by_cached_key(|(candidate, proposal)| {
        let size = uses_of(graph, candidate, proposal, &mut Reached::default()).len();
        (Reverse(size), candidate.folder.len())
    });

    let around_strays: HashSet<&str> =
        strays.iter().flat_map(|at| path::folders_above(at)).collect();
    let mut doubtful = Vec::new();
    for (candidate, proposal) in rest {
        let (folder, layout) = (candidate.folder.as_str(), &known.layout);
        if known.reached.contains(candidate.anchor()) || around_strays.contains(folder) {
            continue;
        }
        let has_place = layout.is_vacant_cluster_folder(folder)
            || layout.is_like_a_cluster(folder, &candidate.names());
        let is_app = !has_place && layout.is_among_apps(folder);
        if has_place || (!is_app && (proposal.grounds == Grounds::Name || !has_firm_cluster)) {
            roots.extend(known.accept(candidate, proposal));
        } else if !is_app {
            doubtful.push((candidate, proposal));
        }
    }
    let lookalike = |(candidate, mut proposal): (&Candidate, Proposal)| {
        let mut uses = uses_of(graph, candidate, &proposal, &mut known.reached);
        uses.extend_from_slice(&candidate.files);
        Some((proposal.roots.pop()?, uses))
    };
    Inferred { roots, lookalikes: doubtful.into_iter().filter_map(lookalike).collect() }
}

/// The clusters so far.
struct Known<'a> {
    graph: &'a Graph<'a>,
    reached: Reached,
    layout: Layout,
}

impl Known<'_> {
    fn accept(&mut self, candidate: &Candidate, proposal: Proposal) -> Vec<Root> {
        for root in &proposal.roots {
            let uses = self.graph.reach(root, built_by(candidate, root), &mut self.reached);
            self.place(root, &uses);
        }
        proposal.roots
    }

    fn place(&mut self, root: &Root, uses: &[Text]) {
        let applied = self.graph.written_in(&root.folder).kustomizations;
        let names: Vec<Text> = applied.into_iter().map(|found| found.id.name).collect();
        self.layout.add(&root.folder, &names, uses);
    }
}

fn uses_of(
    graph: &Graph,
    candidate: &Candidate,
    proposal: &Proposal,
    reached: &mut Reached,
) -> Vec<Text> {
    proposal
        .roots
        .iter()
        .flat_map(|root| graph.reach(root, built_by(candidate, root), reached))
        .collect()
}

/// The candidate's objects, if it is what `root` builds.
fn built_by<'a>(candidate: &'a Candidate, root: &Root) -> &'a FluxObjects {
    const NONE: &FluxObjects = &FluxObjects::NONE;
    if path::is_within(&candidate.folder, &root.folder) { &candidate.objects } else { NONE }
}
