//! Clusters set up by `flux bootstrap`, which commits the root Kustomization.

use super::evidence::{Evidence, Written};
use super::root::{Root, default_source};
use crate::deploy::Side;
use crate::deploy::flux::versions;
use crate::kube::ObjectId;
use crate::repo::{Tree, path};
use crate::text::Text;

const SYNC_FILE: &str = "gotk-sync.yaml";

pub fn entry_points<'a>(side: Side<'a>, evidence: &'a Evidence) -> impl Iterator<Item = Root> + 'a {
    let is_sync_file = |path: &str| path::file_name(path) == SYNC_FILE;
    // People rename the file, but seldom the folder and the Kustomization too.
    let files = evidence.flux_files.iter().filter(move |file| {
        is_sync_file(&file.path) || path::file_name(path::parent(&file.path)) == "flux-system"
    });
    let written = files.flat_map(move |file| {
        let mut found = evidence.kustomizations_in(file);
        found.retain(|found| {
            found.kustomization.id.name == "flux-system" || is_sync_file(&file.path)
        });
        // Any that people add to the generated file come after the root.
        let root =
            found.iter().position(|found| path::is_within(&file.path, &found.kustomization.path()));
        found.into_iter().nth(root.unwrap_or(0))
    });
    written.filter_map(move |written| with_neighbours(side, &written))
}

/// An entry point, with what the files beside its declaration say of the source and of Flux.
pub fn with_neighbours(side: Side, written: &Written) -> Option<Root> {
    let mut entry = Root::declared(side, written.kustomization.clone(), &written.file)?;
    let file = side.snapshot.read(&written.file).ok()?;
    let objects = side.documents.manifests(&file).ok()?;
    entry.source = objects.iter().find(|object| ObjectId::of(object) == entry.source_id).cloned();
    read_versions(side, path::parent(&written.file), &mut entry);
    Some(entry)
}

/// Folders that are laid out for `flux bootstrap`, which has yet to fill them in.
pub fn awaited(side: Side) -> Vec<Root> {
    let files = side.snapshot.paths_under("").iter();
    let files =
        files.filter(|file| path::file_name(file) == SYNC_FILE && !side.options.excludes(file));
    let entry = |file: &Text| {
        let file = side.snapshot.read(file).ok()?;
        side.documents.manifests(&file).ok().filter(|objects| objects.is_empty())?;
        let beside = path::parent(&file.path);
        let guess = Root::guessed(
            path::parent(beside),
            default_source(),
            Text::default(),
            file.origin(0..0),
        );
        let mut entry = Root { is_inferred: false, ..guess };
        read_versions(side, beside, &mut entry);
        Some(entry)
    };
    files.filter_map(entry).collect()
}

pub fn read_versions(side: Side, folder: &str, entry: &mut Root) {
    let read = |name: &str| side.snapshot.read(&path::join(folder, name)).ok();
    entry.flux =
        read("gotk-components.yaml").and_then(|file| versions::flux_in_components(file.text()));
    let names = side.snapshot.names(folder);
    let mut files = names.iter().filter(|name| name.ends_with("ml")).filter_map(|name| read(name));
    entry.strict_gate = files.find_map(|file| versions::strict_gate(file.text()));
}
