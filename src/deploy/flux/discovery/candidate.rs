//! Folders with Flux objects that no known cluster applies, and the roots that they would have.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::flux_files::FluxObjects;
use super::graph::{Graph, Reached};
use super::layout;
use crate::deploy::operator::Instance;
use crate::kustomize::{self, Builder};
use crate::repo::path;
use crate::text::{HashSet, Text};

pub struct Candidate {
    pub folder: Text,
    pub form: Form,
    pub objects: FluxObjects,
    /// The file that each of the Kustomizations is known by, in their order.
    pub files: Vec<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A kustomization that no other includes. Its objects are as it builds them.
    Overlay,
    /// One that another includes, as a cluster may include the one that it takes after.
    Included,
    /// Files in a folder without a kustomization.
    Scanned,
    /// Files beside a kustomization that does not list them.
    Unlisted,
}

pub fn all(graph: &Graph, reached: &Reached) -> Vec<Candidate> {
    let mut found = overlays(graph, reached);
    found.extend(loose_files(graph, reached));
    let split = split_over_subfolders(graph, &found);
    found.extend(split);
    found
}

fn overlays(graph: &Graph, reached: &Reached) -> Vec<Candidate> {
    let side = graph.side;
    let open: Vec<&Text> =
        graph.includes.buildable().iter().filter(|at| !reached.contains(at)).collect();
    if open.is_empty() {
        return Vec::new();
    }
    let tops: HashSet<Text> = graph.includes.roots().into_iter().collect();
    let shows_hidden = graph.files.0.keys().all(|file| path::is_hidden(file));
    let builder = builder(graph);
    let overlay = |folder: &Text| {
        let form = if tops.contains(folder) { Form::Overlay } else { Form::Included };
        let file = kustomize::kustomization_in(side.snapshot, folder)?;
        let is_wanted = (form == Form::Overlay || layout::cluster_folder(folder) == Some(folder))
            && (shows_hidden || !path::is_hidden(folder))
            && !side.options.excludes(&file);
        let objects = is_wanted.then(|| built(graph, &builder, folder))?;
        let files = vec![file; objects.kustomizations.len()];
        (!files.is_empty() || !objects.instances.is_empty()).then(|| Candidate {
            folder: folder.clone(),
            form,
            objects,
            files,
        })
    };
    open.into_par_iter().filter_map(overlay).collect()
}

fn builder<'a>(graph: &Graph<'a>) -> Builder<'a> {
    let options =
        kustomize::Options { tolerate_gaps: true, keep_order: true, ..Default::default() };
    Builder::new(graph.side.snapshot, graph.side.documents, options)
}

/// The Flux objects of a kustomization, after its patches and replacements if it builds.
fn built(graph: &Graph, builder: &Builder, folder: &Text) -> FluxObjects {
    let written = graph.written_in(folder);
    if written.kustomizations.is_empty() && written.instances.is_empty() {
        return written;
    }
    let Ok(output) = builder.build(folder).result else { return written };
    let nodes: Vec<_> = output.into_iter().map(|built| built.node).collect();
    let searched = nodes.iter().filter(|_| !written.instances.is_empty());
    FluxObjects {
        instances: searched.flat_map(Instance::all_in).collect(),
        ..FluxObjects::among(&nodes)
    }
}

fn loose_files(graph: &Graph, reached: &Reached) -> Vec<Candidate> {
    let files = graph.files.not_excluded(graph.side);
    let mut files: Vec<_> = files
        .filter(|(file, at)| !at.kustomizations.is_empty() && !reached.contains(file))
        .collect();
    if !files.is_empty() {
        let listed = graph.includes.all_named();
        files.retain(|(file, _)| !listed.contains(file));
    }
    let mut by_folder: BTreeMap<&str, Candidate> = BTreeMap::new();
    for (file, objects) in files {
        let folder = path::parent(file);
        let is_scanned = graph.includes.named_in(folder).is_none();
        let form = if is_scanned { Form::Scanned } else { Form::Unlisted };
        by_folder
            .entry(folder)
            .or_insert_with(|| Candidate::empty(folder, form))
            .add(file, objects);
    }
    by_folder.into_values().collect()
}

/// A folder such as `clusters/prod` whose Kustomizations are all in subfolders is one cluster,
/// unless those repeat a name or apply one another.
fn split_over_subfolders(graph: &Graph, parts: &[Candidate]) -> Vec<Candidate> {
    let mut groups: BTreeMap<&str, Vec<&Candidate>> = BTreeMap::new();
    for part in parts.iter().filter(|part| matches!(part.form, Form::Overlay | Form::Scanned)) {
        if let Some(cluster) = layout::cluster_folder(&part.folder) {
            groups.entry(cluster).or_default().push(part);
        }
    }
    let whole = |(folder, parts): (&str, Vec<&Candidate>)| {
        let mut whole = Candidate::empty(folder, Form::Scanned);
        for part in &parts {
            whole.objects.extend(&part.objects);
            whole.files.extend_from_slice(&part.files);
        }
        let mut paths = whole.objects.kustomizations.iter().map(|at| at.path());
        let is_one = parts.len() > 1
            && graph.includes.named_in(folder).is_none()
            && parts.iter().all(|part| part.folder != folder)
            && !whole.repeats_a_name()
            && !paths
                .any(|path| layout::cluster_folder(&path).is_some_and(|at| folder.ends_with(at)));
        is_one.then_some(whole)
    };
    groups.into_iter().filter_map(whole).collect()
}

impl Candidate {
    /// A folder that is known to be a cluster's.
    pub fn of_folder(graph: &Graph, folder: &Text) -> Self {
        if let Some(file) = kustomize::kustomization_in(graph.side.snapshot, folder) {
            let objects = built(graph, &builder(graph), folder);
            let files = vec![file; objects.kustomizations.len()];
            return Self { folder: folder.clone(), form: Form::Overlay, objects, files };
        }
        let mut found = Self::empty(folder, Form::Scanned);
        for file in graph.contents(folder) {
            graph.files.0.get(&file).into_iter().for_each(|objects| found.add(&file, objects));
        }
        found
    }

    fn empty(folder: &str, form: Form) -> Self {
        Self { folder: folder.into(), form, objects: FluxObjects::default(), files: Vec::new() }
    }

    fn add(&mut self, file: &Text, objects: &FluxObjects) {
        self.objects.extend(objects);
        self.files.resize(self.objects.kustomizations.len(), file.clone());
    }

    /// The path that a cluster reaches if it applies this.
    pub fn anchor(&self) -> &Text {
        self.files.first().filter(|_| self.form == Form::Unlisted).unwrap_or(&self.folder)
    }

    pub fn names(&self) -> Vec<Text> {
        self.objects.kustomizations.iter().map(|found| found.id.name.clone()).collect()
    }

    pub fn repeats_a_name(&self) -> bool {
        let mut seen = HashSet::default();
        !self.objects.kustomizations.iter().all(|found| seen.insert(&found.id))
    }
}
