//! The clusters that the user names, with `--cluster` or under `entry-points`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::graph::Graph;
use super::layout;
use super::proposal::Proposer;
use super::root::Root;
use crate::repo::{EntryKind, path};
use crate::text::{HashSet, Text};

/// Keeps the roots that `names` select, adds one for each further folder, and returns the others.
pub fn select(graph: &Graph, names: &[Text], roots: &mut Vec<Root>) -> Vec<Root> {
    let snapshot = graph.side.snapshot;
    let is_folder = |name: &str| snapshot.entry(name) == Some(EntryKind::Folder);
    let (patterns, literal): (Vec<&Text>, Vec<&Text>) =
        names.iter().partition(|name| path::is_glob(name) && !is_folder(name));
    let (globs, named) = (compile(&patterns), HashSet::from_iter(literal.iter().copied()));
    let is_named = |folder: &Text| named.contains(folder) || globs.is_match(folder.as_str());
    let is_chosen =
        |root: &Root| is_named(&root.folder) || root.former_folder.as_ref().is_some_and(is_named);
    let left_out: Vec<Root> = roots.extract_if(.., |root| !is_chosen(root)).collect();

    let mut further: Vec<Text> = literal.into_iter().filter(|at| is_folder(at)).cloned().collect();
    if !patterns.is_empty() {
        further.extend(matching_folders(graph, &globs, roots));
    }
    let mut known: HashSet<Text> = roots.iter().map(|root| root.folder.clone()).collect();
    further.retain(|folder| known.insert(folder.clone()));
    let proposer = Proposer::new(graph);
    roots.extend(further.iter().map(|folder| proposer.insist(folder)));
    left_out
}

fn compile(patterns: &[&Text]) -> GlobSet {
    let globs =
        patterns.iter().filter_map(|at| GlobBuilder::new(at).literal_separator(true).build().ok());
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        set.add(glob);
    }
    set.build().unwrap_or_default()
}

/// The outermost folders with YAML that a glob matches, less those that only serve other clusters.
fn matching_folders(graph: &Graph, globs: &GlobSet, roots: &[Root]) -> Vec<Text> {
    let included = graph.includes.all_named();
    let clusters: HashSet<&str> = roots.iter().map(|root| root.folder.as_str()).collect();
    let around: HashSet<&str> = clusters.iter().flat_map(|at| path::folders_above(at)).collect();
    let files = graph.side.snapshot.paths_under("").iter();
    let files = files.filter(|file| file.ends_with("ml") && !graph.side.options.excludes(file));
    let outermost = |file: &'_ Text| {
        let mut folders = path::folders_above(file).rev().take_while(|at| !clusters.contains(at));
        folders.find(|at| !around.contains(at) && globs.is_match(at)).map(Text::from)
    };
    let mut found: Vec<Text> = files.filter_map(outermost).collect();
    found.dedup();
    found.retain(|at| {
        !included.contains(at) && !layout::is_shared(at) && !path::is_hidden(path::file_name(at))
    });
    found
}
