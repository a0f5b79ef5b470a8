//! Clusters set up by `flux bootstrap`, which commits the root Kustomization.

use super::flux_files::{FluxFiles, FluxObjects};
use super::root::{BOOTSTRAP_NAME, Root, default_source};
use crate::deploy::Side;
use crate::deploy::flux::{Kustomization, versions};
use crate::repo::{Tree, path};
use crate::text::Text;

pub const COMPONENTS_FILE: &str = "gotk-components.yaml";
const SYNC_FILE: &str = "gotk-sync.yaml";

pub fn roots(side: Side, files: &FluxFiles) -> Vec<Root> {
    files.not_excluded(side).filter_map(|(file, objects)| root_in(side, file, objects)).collect()
}

fn root_in(side: Side, file: &Text, objects: &FluxObjects) -> Option<Root> {
    let is_sync_file = path::file_name(file) == SYNC_FILE;
    // People rename the file, but seldom the folder and the Kustomization too.
    if !is_sync_file && path::file_name(path::parent(file)) != BOOTSTRAP_NAME {
        return None;
    }
    // Bootstrap names it after its namespace. People add others to the generated file.
    let may_be_root = |found: &&Kustomization| {
        found.id.name == BOOTSTRAP_NAME || is_sync_file && found.id.name == found.id.namespace
    };
    let applies_itself = |found: &&Kustomization| {
        (is_sync_file || may_be_root(found)) && path::is_within(file, &found.path())
    };
    let mut written = objects.kustomizations.iter();
    let found = written.clone().find(applies_itself).or_else(|| written.find(may_be_root))?;
    let mut root = Root::declared(side, found.clone(), file)?;
    root.source = objects.source(&root.source_id).cloned();
    read_versions(side, path::parent(file), &mut root);
    Some(root)
}

/// Folders that are laid out for `flux bootstrap`, which has yet to fill them in.
pub fn awaited(side: Side) -> Vec<Root> {
    let files = side.snapshot.paths_under("").iter();
    let files = files.filter(|file| file.ends_with(SYNC_FILE) && !side.options.excludes(file));
    let root = |file: &Text| {
        let file = side.snapshot.read(file).ok().filter(|_| path::file_name(file) == SYNC_FILE)?;
        side.documents.manifests(&file).ok().filter(|objects| objects.is_empty())?;
        let beside = path::parent(&file.path);
        let guess = Root::guessed(
            path::parent(beside),
            default_source(),
            Text::default(),
            file.origin(0..0),
        );
        let mut root = Root { is_inferred: false, ..guess };
        read_versions(side, beside, &mut root);
        Some(root)
    };
    files.filter_map(root).collect()
}

/// What the files of Flux's own folder say of its version and its feature gates.
pub fn read_versions(side: Side, folder: &str, root: &mut Root) {
    let read = |name: &str| side.snapshot.read(&path::join(folder, name)).ok();
    root.flux = read(COMPONENTS_FILE).and_then(|file| versions::flux_in_components(file.text()));
    let names = side.snapshot.names(folder);
    let mut files = names.iter().filter(|name| name.ends_with("ml")).filter_map(|name| read(name));
    root.strict_gate = files.find_map(|file| versions::strict_gate(file.text()));
}
