//! What a change makes of the base's clusters. One that is broken, repointed or moved is still the
//! same cluster, and what it loses on the way counts.

use super::flux_files::instances_in;
use super::root::Root;
use crate::deploy::Side;
use crate::deploy::operator::Instance;
use crate::limits;
use crate::repo::{Comparison, Snapshot, Tree, path};
use crate::text::{HashMap, HashSet, Text};

/// Marks the declared roots that a file of the base now points at another folder.
pub fn mark_repointed(side: Side, old: &[&Root], declared: &mut [Root]) {
    let place = |root: &Root| (root.declaration.clone(), root.folder.clone());
    let (before, after): (HashSet<_>, HashSet<_>) =
        (old.iter().map(|root| place(root)).collect(), declared.iter().map(place).collect());
    let left = old.iter().filter(|root| !after.contains(&place(root)));
    let mut left: HashMap<&Text, &Root> =
        left.filter_map(|root| Some((root.declaration.as_ref()?, *root))).collect();
    let by_folder: HashMap<&Text, &Root> = old.iter().map(|root| (&root.folder, *root)).collect();
    for root in declared.iter_mut().filter(|root| !before.contains(&place(root))) {
        let same_file = root.declaration.as_ref().and_then(|file| left.remove(file));
        let Some(earlier) = same_file.or_else(|| by_folder.get(&root.folder).copied()) else {
            continue;
        };
        if !root.exists(side) {
            root.source_root = earlier.source_root.clone();
            root.folder = path::join(&root.source_root, &root.kustomization.path());
        }
        // The name of another cluster's folder is taken.
        if by_folder.contains_key(&root.folder) {
            root.folder = earlier.folder.clone();
        }
        root.former_folder = Some(earlier.folder.clone());
    }
}

/// The base's roots that the head no longer declares, but that their clusters still run.
pub fn still_running(
    side: Side,
    change: &Comparison,
    old: &[&Root],
    found: &mut [Root],
) -> Vec<Root> {
    let Some(base) = &change.base else { return Vec::new() };
    let known: HashSet<&Text> =
        found.iter().flat_map(|at| at.former_folder.iter().chain([&at.folder])).collect();
    let gone: Vec<&Root> =
        old.iter().copied().filter(|root| !known.contains(&root.folder)).collect();
    let old_folders: HashSet<&Text> = old.iter().map(|root| &root.folder).collect();
    let is_new =
        |root: &&mut Root| root.former_folder.is_none() && !old_folders.contains(&root.folder);
    let mut new: Vec<&mut Root> = found.iter_mut().filter(is_new).collect();
    let mut running = Vec::new();
    for root in gone {
        let likeness = |heir: &Root| likeness([base, side.snapshot], [&root.folder, &heir.folder]);
        // A fleet that moves keeps its order, so the heir is among the first that are left.
        let heirs = new.iter().take(limits::MOVE_CANDIDATES).enumerate().rev();
        let heir = heirs
            .filter_map(|(at, heir)| Some((at, likeness(heir)?)))
            .max_by_key(|(_, same)| *same);
        let moved_to = heir.map(|(at, _)| {
            let heir = new.remove(at);
            heir.former_folder = Some(root.folder.clone());
            heir.folder.clone()
        });
        // Only what a root applies can tell it of its new folder, and it has lost its way there.
        if root.exists(side) || (moved_to.is_some() && root.is_declared_inside()) {
            running.push(Root { moved_to, ..with_current_instance(side, root) });
        }
    }
    running
}

/// How many files the new folder has unchanged from the old, if that is at least half of them.
fn likeness([base, head]: [&Snapshot; 2], [old, new]: [&Text; 2]) -> Option<usize> {
    let files = base.paths_under(old);
    let is_same = |file: &&Text| {
        let moved = path::below(file, old).and_then(|rest| head.read(&path::join(new, rest)).ok());
        moved.zip(base.read(file).ok()).is_some_and(|(moved, file)| {
            moved.text() == file.text() || moved.text() == file.text().replace(old.as_str(), new)
        })
    };
    Some(files.iter().filter(is_same).count()).filter(|same| *same > 0 && 2 * same >= files.len())
}

/// An instance that is still there, but no longer found, has lost its `sync`.
fn with_current_instance(side: Side, root: &Root) -> Root {
    let file = root.declaration.as_ref().filter(|_| root.instance.is_some());
    let written =
        file.and_then(|file| side.snapshot.read(file).ok()).map(|file| instances_in(&file));
    let without_sync = written.into_iter().flatten().find(Instance::lacks_sync);
    Root { instance: without_sync.or_else(|| root.instance.clone()), ..root.clone() }
}

/// Drops the guesses that the base knows better: it declares that cluster, or it has the same
/// folder and no cluster there, so the change only stops another from applying it.
pub fn drop_wrong_guesses(change: &Comparison, old: &[&Root], inferred: &mut Vec<Root>) {
    let old: HashMap<&Text, &Root> = old.iter().map(|root| (&root.folder, *root)).collect();
    inferred.retain(|root| match old.get(&root.folder) {
        _ if !root.is_guess() => true,
        Some(earlier) => earlier.is_guess(),
        None => change.changed_under(&root.folder).next().is_some(),
    });
}
