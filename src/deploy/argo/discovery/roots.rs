//! From the holders that nothing applies to the starts of clusters.

use std::collections::BTreeMap;

use super::graph::{Graph, Holder};
use super::{ByHand, Installation};
use crate::deploy::Side;
use crate::deploy::clusters::Start;
use crate::fleet::{Definition, EntryPoint};
use crate::kube::ObjectId;
use crate::kustomize::kustomization_in;
use crate::repo::{Origin, Tree, path};
use crate::text::{HashMap, HashSet, Text};

/// A holder that a cluster starts from.
struct Root<'g> {
    holder: &'g Holder,
    /// The Applications that lead back to it, if any do. They, and not a person, apply the rest.
    ring: Vec<Definition>,
    /// The ids of the definitions that it leads to, its own included.
    reach: HashSet<&'g ObjectId>,
}

/// `old` are the starts of the base, and `earlier` is its installation.
pub fn starts(
    side: Side,
    graph: &Graph,
    old: &[Start],
    earlier: Option<&Installation>,
) -> Vec<Start> {
    let old: Vec<&Start> = old.iter().filter(|start| start.flux.is_none()).collect();
    let homes: HashMap<&Text, &Text> = old
        .iter()
        .flat_map(|start| paths_of(start).map(|path| (path, &start.entry.folder)))
        .collect();
    // What a change cuts loose is not applied by hand from then on.
    let is_cut_loose = |holder: &Holder| {
        !homes.contains_key(&holder.path)
            && earlier.is_some_and(|old| old.applied.contains(&holder.path))
    };
    let mut roots = roots(graph, &|holder| homes.contains_key(&holder.path));
    roots.retain(|root| !root.ring.is_empty() || !is_cut_loose(root.holder));
    let has_tree = roots.iter().any(|root| root.holder.applies().next().is_some());
    roots.retain(|root| {
        homes.contains_key(&root.holder.path) || !is_disabled(side, root.holder, has_tree)
    });

    let mut by_folder: BTreeMap<&str, Vec<Root>> = BTreeMap::new();
    for root in roots {
        let path = &root.holder.path;
        by_folder
            .entry(if root.holder.is_file { path::parent(path) } else { path })
            .or_default()
            .push(root);
    }
    let mut clusters: BTreeMap<Text, Vec<Root>> = BTreeMap::new();
    for (folder, roots) in by_folder {
        // Files that lead to Applications of one name are for different clusters.
        let mut seen = HashSet::default();
        let are_rivals = !roots.iter().flat_map(|root| &root.reach).all(|id| seen.insert(*id));
        for root in roots {
            let own = if are_rivals && !root.reach.is_empty() { &root.holder.path } else { folder };
            let name = homes.get(&root.holder.path).map_or(own, |home| home.as_str());
            clusters.entry(name.into()).or_default().push(root);
        }
    }
    clusters.retain(|_, roots| roots.iter().any(|root| !root.holder.definitions.is_empty()));
    let mut starts: Vec<Start> =
        clusters.into_iter().map(|(name, roots)| start(side, name, &roots)).collect();
    carry_over(side, graph, &old, &mut starts);
    starts
}

/// The candidates that nothing applies, and one from each ring that nothing else leads to.
fn roots<'g>(graph: &'g Graph, was_root: &dyn Fn(&Holder) -> bool) -> Vec<Root<'g>> {
    let holders = &graph.holders;
    let closure = |from: &mut dyn Iterator<Item = usize>| {
        let (mut reached, mut pending) = (HashSet::default(), Vec::from_iter(from));
        while let Some(at) = pending.pop() {
            if reached.insert(at) {
                pending.extend(holders[at].applies());
            }
        }
        reached
    };
    let applied: HashSet<usize> = holders.iter().flat_map(Holder::applies).collect();
    let mut order: Vec<usize> = (0..holders.len()).filter(|&at| holders[at].is_candidate).collect();
    order.sort_by_key(|&at| {
        (
            applied.contains(&at),
            !was_root(&holders[at]),
            holders[at].definitions.len(),
            &holders[at].path,
        )
    });
    let (mut covered, mut found) = (HashSet::default(), Vec::new());
    for at in order {
        if covered.contains(&at) {
            continue;
        }
        let below = closure(&mut holders[at].applies());
        if applied.contains(&at) && !below.contains(&at) {
            continue;
        }
        let leads_back = |applied: &[usize]| {
            below.contains(&at) && closure(&mut applied.iter().copied()).contains(&at)
        };
        let ring = holders[at].definitions.iter().filter(|(_, applied)| leads_back(applied));
        let ring = ring.map(|(definition, _)| definition.clone()).collect();
        let reach = below.iter().chain([&at]).flat_map(|&at| &holders[at].definitions);
        found.push((
            at,
            Root { holder: &holders[at], ring, reach: reach.map(|(own, _)| &own.id).collect() },
        ));
        // A ring that was taken first may turn out to hang below this one.
        if applied.contains(&at) {
            found.retain(|(other, _)| *other == at || !below.contains(other));
        }
        covered.extend(below);
    }
    found.into_iter().map(|(_, root)| root).collect()
}

/// A file that is left out where it lies, and leads to no other Application, is switched off.
fn is_disabled(side: Side, holder: &Holder, has_tree: bool) -> bool {
    let is_unlisted =
        has_tree && kustomization_in(side.snapshot, path::parent(&holder.path)).is_some();
    holder.is_file && holder.applies().next().is_none() && (holder.is_passed_over || is_unlisted)
}

fn start(side: Side, name: Text, roots: &[Root]) -> Start {
    let mut by_hand =
        ByHand { name: name.clone(), origin: Origin::NONE, kustomization: None, files: Vec::new() };
    for Root { holder, .. } in roots.iter().filter(|root| root.ring.is_empty()) {
        match holder.is_file {
            true => by_hand.files.push(holder.path.clone()),
            false => by_hand.kustomization = Some(holder.path.clone()),
        }
    }
    by_hand.files.sort_unstable();
    let first_file =
        by_hand.kustomization.as_ref().and_then(|folder| kustomization_in(side.snapshot, folder));
    let first_file = first_file.or(by_hand.files.first().cloned());
    by_hand.origin = first_file
        .as_ref()
        .and_then(|file| side.snapshot.read(file).ok())
        .map_or(Origin::NONE, |file| file.origin(0..0));
    let declared = roots.iter().filter_map(|root| {
        let first = root.ring.first().or(root.holder.definitions.first().map(|(own, _)| own))?;
        Some((root.holder.path.clone(), first.id.clone()))
    });
    let mut entry = EntryPoint::new(name);
    entry.declaration = declared.min();
    Start {
        roots: roots.iter().flat_map(|root| root.ring.iter().cloned()).collect(),
        by_hand: first_file.map(|_| by_hand),
        ..Start::new(entry)
    }
}

/// The holders that a start was made from, as far as it shows them.
fn paths_of(start: &Start) -> impl Iterator<Item = &Text> {
    let by_hand = start.by_hand.iter().flat_map(|at| at.kustomization.iter().chain(&at.files));
    by_hand.chain(start.entry.declaration.iter().map(|(path, _)| path))
}

/// A cluster of the base goes on under a new name if its root moves. It also goes on if its root
/// is removed or broken, so that this shows.
fn carry_over(side: Side, graph: &Graph, old: &[&Start], starts: &mut Vec<Start>) {
    let old_names: HashSet<&Text> = old.iter().map(|start| &start.entry.folder).collect();
    let by_name: HashMap<Text, usize> =
        starts.iter().enumerate().map(|(at, start)| (start.entry.folder.clone(), at)).collect();
    let id = |start: &Start| start.entry.declaration.as_ref().map(|(_, id)| id.clone());
    let new =
        starts.iter().enumerate().filter(|(_, start)| !old_names.contains(&start.entry.folder));
    let mut newcomers: HashMap<_, _> = new.map(|(at, start)| (id(start), at)).collect();
    let is_broken = |file: &Text| {
        graph.holder(file).is_none()
            && side.snapshot.read(file).is_ok_and(|file| side.documents.manifests(&file).is_err())
    };
    for old in old {
        let broken: Vec<Text> = paths_of(old).filter(|path| is_broken(path)).cloned().collect();
        if let Some(&at) = by_name.get(&old.entry.folder) {
            if let Some(by_hand) = &mut starts[at].by_hand {
                by_hand.files.extend(broken.into_iter().collect::<std::collections::BTreeSet<_>>());
            }
        } else if let Some(at) = newcomers.remove(&id(old)) {
            starts[at].entry.former_folder = Some(old.entry.folder.clone());
        } else if paths_of(old)
            .all(|path| graph.holder(path).is_none_or(|holder| holder.definitions.is_empty()))
        {
            let is_left = |folder: &Text| kustomization_in(side.snapshot, folder).is_some();
            let by_hand = old.by_hand.clone().map(|by_hand| ByHand {
                kustomization: by_hand.kustomization.filter(is_left),
                files: by_hand.files.into_iter().filter(is_broken).collect(),
                ..by_hand
            });
            let by_hand = by_hand.filter(|at| at.kustomization.is_some() || !at.files.is_empty());
            // An Application that applies itself runs on as it was, until it prunes itself.
            starts.push(Start {
                by_hand,
                roots: old.roots.clone(),
                ..Start::new(old.entry.clone())
            });
        }
    }
}
