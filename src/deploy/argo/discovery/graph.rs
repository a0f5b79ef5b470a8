//! The folders and files that hold Applications, and which of them applies which.

use rayon::prelude::*;

use super::argo_files::ArgoFiles;
use crate::deploy::Side;
use crate::deploy::argo::application::Application;
use crate::deploy::argo::controller::render_by_hand;
use crate::deploy::argo::repository::{Mention, collect_mentions};
use crate::deploy::argo::{is_application, is_set};
use crate::deploy::includes::Includes;
use crate::fleet::Definition;
use crate::kube::ObjectId;
use crate::kustomize::Builder;
use crate::repo::path;
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

pub struct Graph<'a> {
    pub side: Side<'a>,
    argo_files: &'a ArgoFiles<'a>,
    includes: &'a Includes,
    /// The kustomizations that include Argo CD's objects, at any depth.
    pub holding: HashSet<Text>,
    pub holders: Vec<Holder>,
    pub by_path: HashMap<Text, usize>,
    /// The holders that are files, in the order of their paths.
    pub files: Vec<usize>,
    /// The files that builds and generators have read.
    pub reads: boxcar::Vec<Vec<Text>>,
}

/// A kustomization, or a file that none names.
pub struct Holder {
    pub path: Text,
    pub is_file: bool,
    /// No kustomization includes it, and no other deployer applies it.
    pub is_candidate: bool,
    /// It lies where an Application reads, and is left out.
    pub is_passed_over: bool,
    /// Its Applications and sets, each with the holders that it applies.
    pub definitions: Vec<(Definition, Vec<usize>)>,
}

impl Holder {
    pub fn applies(&self) -> impl Iterator<Item = usize> {
        self.definitions.iter().flat_map(|(_, applied)| applied).copied()
    }
}

impl<'a> Graph<'a> {
    pub fn new(side: Side<'a>, argo_files: &'a ArgoFiles) -> Self {
        let includes = side.includes();
        let holding = includes.including(argo_files.manifests.iter().map(|(file, _)| file));
        let is_top = |folder: &Text| {
            holding.contains(folder) && !path::is_hidden(folder) && !side.options.excludes(folder)
        };
        let tops: Vec<Text> = includes.roots().into_iter().filter(is_top).collect();
        let named: HashSet<&Text> =
            holding.iter().filter_map(|at| includes.named_in(at)).flatten().collect();
        let loose =
            argo_files.manifests.iter().map(|(file, _)| file).filter(|file| !named.contains(file));
        let loose: Vec<Text> = loose.cloned().collect();
        let (holders, by_path, files, reads) = Default::default();
        let mut graph =
            Self { side, argo_files, includes, holding, holders, by_path, files, reads };
        let builder = graph.builder();
        let all = loose
            .par_iter()
            .map(|file| (file, true))
            .chain(tops.par_iter().map(|top| (top, false)));
        let holders = all.map(|(path, is_file)| Holder {
            is_candidate: true,
            ..graph.read(&builder, path, is_file)
        });
        graph.holders = holders.collect();
        graph.by_path = graph
            .holders
            .iter()
            .enumerate()
            .map(|(at, holder)| (holder.path.clone(), at))
            .collect();
        graph.files = (0..loose.len()).collect();
        graph
    }

    pub fn builder(&self) -> Builder<'a> {
        Builder::new(self.side.snapshot, self.side.documents, self.side.build_options())
    }

    pub fn read(&self, builder: &Builder, path: &Text, is_file: bool) -> Holder {
        let render = match is_file {
            true => render_by_hand(self.side, builder, None, std::slice::from_ref(path)),
            false => render_by_hand(self.side, builder, Some(path), &[]),
        };
        self.reads.push(render.reads.clone());
        let mut nodes: Vec<&Node> = render.objects.iter().map(|object| &object.node).collect();
        // What does not build still shows where it leads.
        if !render.is_built() {
            let reached = self.includes.reach([path]);
            let files = self.argo_files.manifests.iter().filter(|(file, _)| reached.contains(file));
            nodes.extend(files.flat_map(|(_, objects)| objects));
        }
        let definitions =
            nodes.into_iter().map(|node| Definition { id: ObjectId::of(node), node: node.clone() });
        let definitions =
            definitions.filter(is_whole).map(|definition| (definition, Vec::new())).collect();
        Holder {
            path: path.clone(),
            is_file,
            is_candidate: false,
            is_passed_over: false,
            definitions,
        }
    }

    /// What the Applications and sets read, as rendered.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for holder in &self.holders {
            let file = if holder.is_file {
                holder.path.clone()
            } else {
                path::join(&holder.path, "kustomization")
            };
            for spec in
                holder.definitions.iter().filter_map(|(definition, _)| definition.node.get("spec"))
            {
                collect_mentions(spec, &file, &mut mentions);
            }
        }
        mentions
    }

    /// The paths of all that a kustomization lists or an Application applies.
    pub fn applied(&self) -> HashSet<Text> {
        let applied =
            self.holders.iter().flat_map(Holder::applies).map(|at| &self.holders[at].path);
        let listed = self
            .argo_files
            .manifests
            .iter()
            .map(|(file, _)| file)
            .filter(|file| !self.by_path.contains_key(*file));
        let included = self.holding.iter().filter(|folder| !self.by_path.contains_key(*folder));
        applied.chain(listed).chain(included).cloned().collect()
    }

    pub fn reads(&self) -> HashSet<Text> {
        self.reads.iter().flat_map(|(_, reads)| reads).cloned().collect()
    }

    pub fn holder(&self, path: &str) -> Option<&Holder> {
        self.by_path.get(path).map(|&at| &self.holders[at])
    }
}

/// As opposed to a patch for one.
pub fn is_whole(Definition { id, node }: &Definition) -> bool {
    let has = |key| node.at(&["spec", key]).is_some();
    is_application(id) && has("destination") && !Application(node).sources().is_empty()
        || is_set(id) && has("generators") && has("template")
}
