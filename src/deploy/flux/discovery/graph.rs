//! Which paths lead to which, through kustomizations and Flux's objects, without building any.
//! Where a path holds a variable, it is taken to lead to every folder that it could name.

use super::flux_files::{FluxFiles, FluxObjects};
use super::pattern;
use super::root::Root;
use crate::deploy::Side;
use crate::deploy::flux::source::copied_paths;
use crate::deploy::includes::Includes;
use crate::repo::{EntryKind, Tree, path};
use crate::text::{HashSet, Text};
use crate::yaml::{Node, Value};

pub struct Graph<'a> {
    pub side: Side<'a>,
    pub files: &'a FluxFiles,
    pub includes: &'a Includes,
}

/// The files and folders that some clusters use. Each is visited once, however many share it.
#[derive(Default)]
pub struct Reached(HashSet<Text>);

impl<'a> Graph<'a> {
    pub fn new(side: Side<'a>, files: &'a FluxFiles) -> Self {
        Self { side, files, includes: side.includes() }
    }

    /// The files and folders that a build of `folder` takes.
    pub fn contents(&self, folder: &Text) -> Vec<Text> {
        self.visit(vec![folder.clone()], &mut Reached::default(), |_| Vec::new())
    }

    /// The Flux objects in those files, as they are written.
    pub fn written_in(&self, folder: &Text) -> FluxObjects {
        let mut all = FluxObjects::default();
        let contents = self.contents(folder);
        contents.iter().filter_map(|file| self.files.0.get(file)).for_each(|at| all.extend(at));
        all
    }

    /// Adds all that a cluster uses to `reached`, and returns what is new there. `built` are objects
    /// of its root that may differ from what the files say.
    pub fn reach(&self, root: &Root, built: &FluxObjects, reached: &mut Reached) -> Vec<Text> {
        let mut from = self.paths_applied_by(built, root);
        from.push(root.folder.clone());
        self.visit(from, reached, |objects| self.paths_applied_by(objects, root))
    }

    fn visit(
        &self,
        mut pending: Vec<Text>,
        reached: &mut Reached,
        applied_by: impl Fn(&FluxObjects) -> Vec<Text>,
    ) -> Vec<Text> {
        let snapshot = self.side.snapshot;
        let mut new = Vec::new();
        while let Some(at) = pending.pop() {
            if !reached.0.insert(at.clone()) {
                continue;
            }
            match (snapshot.entry(&at), self.includes.named_in(&at)) {
                (_, Some(named)) => pending.extend_from_slice(named),
                (Some(EntryKind::Folder), None) => {
                    pending.extend(snapshot.names(&at).iter().map(|name| path::join(&at, name)));
                }
                (Some(_), None) => {
                    pending.extend(self.files.0.get(&at).map_or(Vec::new(), &applied_by))
                }
                (None, None) => {
                    pending.extend(pattern::folders(snapshot, &at));
                    continue;
                }
            }
            new.push(at);
        }
        new
    }

    fn paths_applied_by(&self, objects: &FluxObjects, root: &Root) -> Vec<Text> {
        // Clusters may share the file of their root, with the path of just one of them.
        let others =
            objects.kustomizations.iter().filter(|at| at.id.name != root.kustomization.id.name);
        let mut paths: Vec<Text> = others.map(|kustomization| kustomization.path()).collect();
        paths.extend(objects.generators.iter().flat_map(copied_paths).map(|(_, path)| path));
        objects.resource_sets.iter().for_each(|set| add_paths_in(set, &mut paths));
        // Every source has a root, and a path that is all variables could be any.
        paths.retain(|path| !path.is_empty() && !pattern::starts_open(path));
        paths.iter().map(|path| path::join(&root.source_root, path)).collect()
    }
}

impl Reached {
    pub fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }
}

/// The values under `path` keys, in a ResourceSet's inputs and in the text of its templates.
fn add_paths_in(node: &Node, paths: &mut Vec<Text>) {
    let clean = |written: &str| path::join("", written.trim().trim_matches(['"', '\'']));
    match &node.value {
        Value::Scalar(scalar) => {
            let lines = scalar.text.lines().map(str::trim_start);
            paths.extend(lines.filter_map(|line| line.strip_prefix("path:")).map(clean));
        }
        Value::List(items) => items.iter().for_each(|item| add_paths_in(item, paths)),
        Value::Map(map) => {
            for entry in &map.entries {
                match entry.value.as_str() {
                    Some(written) if entry.key == "path" => paths.push(clean(written)),
                    _ => add_paths_in(&entry.value, paths),
                }
            }
        }
    }
}
