//! Finds where each cluster starts. The evidence is tried from the strongest down, and weaker
//! kinds count only where no stronger one is found, since a Kustomization that nothing applies is
//! far more often a disabled app than a cluster.

mod bootstrap;
mod evidence;
mod inferred;
mod instance;
mod root;

pub use root::Root;

use self::evidence::Evidence;
use crate::deploy::Side;
use crate::deploy::clusters::{Before, Discovery};
use crate::fleet::Remark;
use crate::repo::{EntryKind, path};
use crate::text::Text;

/// `expected` are entry points known from elsewhere. They stand as long as their folders do, so
/// that breaking the file that declares a cluster does not hide the cluster.
pub(in crate::deploy) fn discover(side: Side, before: Option<Before>) -> Discovery {
    let expected = before.iter().flat_map(|before| before.starts);
    let expected: Vec<Root> = expected.filter_map(|start| start.flux.clone()).collect();
    let evidence = Evidence::gather(side);
    let is_folder = |folder: &str| side.snapshot.entry(folder) == Some(EntryKind::Folder);
    let was_declared = |entry: &Root| expected.iter().any(|old| old.has_declaration_of(entry));
    let (mut entries, lost): (Vec<_>, Vec<_>) = bootstrap::entry_points(side, &evidence)
        .chain(instance::entry_points(side, &evidence))
        .partition(|entry| is_folder(&entry.folder) || was_declared(entry));

    let is_replaced = |old: &Root| entries.iter().any(|entry| entry.has_declaration_of(old));
    let standing = expected.iter().filter(|old| is_folder(&old.folder) && !is_replaced(old));
    let (guessed, declared): (Vec<_>, Vec<_>) = standing.cloned().partition(Root::is_guess);
    entries.extend(bootstrap::awaited(side));
    entries.extend(declared);
    if entries.iter().all(|entry| entry.is_inferred) {
        entries.splice(..0, inferred::entry_points(side, &evidence));
    }
    entries.extend(guessed);

    let mut remarks: Vec<_> = lost.iter().map(unresolved).collect();
    if let Some(chosen) = chosen(side) {
        let found = |folder: &Text| entries.iter().find(|entry| entry.folder == *folder).cloned();
        let guess =
            |folder: &Text| is_folder(folder).then(|| inferred::guess(side, &evidence, folder));
        entries =
            chosen.iter().filter_map(|folder| found(folder).or_else(|| guess(folder))).collect();
        remarks.clear();
    } else if let Some(first) =
        (entries.is_empty() && lost.is_empty()).then(|| evidence.kustomizations().first()).flatten()
    {
        let reason = "No cluster could be found that applies this Flux Kustomization. Name the \
                      folder that each cluster syncs under `entry-points` in .kcheck.yaml.";
        remarks.push(Remark { origin: first.kustomization.origin(), reason: reason.into() });
    }
    // The sort is stable, so the strongest evidence for a folder is the one that stays. A
    // declaration inside the folder beats a template that still points at it.
    let is_inside = |entry: &Root| {
        entry.declaration.as_ref().is_some_and(|file| path::is_within(file, &entry.folder))
    };
    entries.sort_by_key(|entry| (entry.folder.clone(), !is_inside(entry)));
    entries.dedup_by(|a, b| a.folder == b.folder);
    Discovery {
        starts: entries.into_iter().map(Into::into).collect(),
        remarks,
        omissions: Vec::new(),
    }
}

fn chosen<'a>(side: Side<'a>) -> Option<&'a [Text]> {
    let lists = [&side.options.only_clusters, &side.options.entry_points];
    lists.into_iter().map(Vec::as_slice).find(|folders| !folders.is_empty())
}

fn unresolved(entry: &Root) -> Remark {
    let reason = format!(
        "This cluster syncs `{}`, which is not in the repository, so it was not checked. Name its \
         folder under `entry-points`, or the root of its source under `sources`, in .kcheck.yaml.",
        path::display(&entry.folder)
    );
    Remark { origin: entry.kustomization.origin_of("path"), reason }
}
