//! Which source is this repository, and which folder of it, where no root says so.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::candidate::Candidate;
use super::graph::Graph;
use super::pattern;
use super::root::BOOTSTRAP_NAME;
use crate::deploy::flux::Kustomization;
use crate::deploy::flux::source::copied_paths;
use crate::deploy::options::Stated;
use crate::kube::ObjectId;
use crate::repo::path;
use crate::text::Text;

pub struct OwnSource<'a> {
    graph: &'a Graph<'a>,
    /// Whether a GitRepository is known to hold this whole repository, so that none holds a part.
    git_is_whole: OnceCell<bool>,
    usual: OnceCell<Option<(ObjectId, Text)>>,
}

impl<'a> OwnSource<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Self { graph, git_is_whole: OnceCell::new(), usual: OnceCell::new() }
    }

    /// The source, with its root, in which most of the candidate's paths are this repository's.
    pub fn of_candidate(&self, candidate: &Candidate) -> Option<(ObjectId, Text)> {
        let beside = path::join(&candidate.folder, "*");
        let objects = &candidate.objects;
        let copied = objects.generators.iter().flat_map(copied_paths);
        let uses = objects.kustomizations.iter().filter_map(|at| Some((source_of(at)?, at.path())));
        self.vote(uses.chain(copied).map(|(source, path)| (source, path, beside.as_str())))
    }

    /// The same, for all the Kustomizations in the repository.
    pub fn usual(&self) -> Option<(ObjectId, Text)> {
        self.usual.get_or_init(|| self.vote(self.all_uses())).clone()
    }

    /// The source and path of each Kustomization in the repository, with its file.
    fn all_uses(&self) -> impl Iterator<Item = (ObjectId, Text, &'a str)> {
        self.graph.files.0.iter().flat_map(|(file, objects)| {
            objects
                .kustomizations
                .iter()
                .filter_map(|at| Some((source_of(at)?, at.path(), file.as_str())))
        })
    }

    fn vote<'f>(
        &self,
        uses: impl Iterator<Item = (ObjectId, Text, &'f str)>,
    ) -> Option<(ObjectId, Text)> {
        let mut votes: BTreeMap<(ObjectId, Text), usize> = BTreeMap::new();
        for (source, path, file) in uses {
            if let Some(root) = self.root_of(&source, &path, file) {
                *votes.entry((source, root)).or_default() += 1;
            }
        }
        votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(source, _)| source)
    }

    /// The outermost folder around `file` in which `synced` exists, unless the user names one.
    pub fn root_of(&self, source: &ObjectId, synced: &str, file: &str) -> Option<Text> {
        let side = self.graph.side;
        // Every repository has a root, so that path is no sign of being this one.
        if synced.is_empty() || pattern::starts_open(synced) || source.kind == "ExternalArtifact" {
            return None;
        }
        let has =
            |root: &str, synced: &str| pattern::exists(side.snapshot, &path::join(root, synced));
        let is_whole = || {
            let resolves = |(source, path, _): (ObjectId, Text, &str)| {
                source.kind == "GitRepository"
                    && !path.is_empty()
                    && !pattern::starts_open(&path)
                    && has("", &path)
            };
            source.kind == "GitRepository"
                && *self.git_is_whole.get_or_init(|| self.all_uses().any(resolves))
        };
        match side.options.source(source) {
            Stated::Folder(root) => has(root, synced).then(|| root.clone()),
            Stated::AnotherRepository => None,
            Stated::Nothing if has("", synced) => Some(Text::default()),
            Stated::Nothing if is_whole() => None,
            Stated::Nothing => {
                path::folders_above(file).rev().find(|root| has(root, synced)).map(Text::from)
            }
        }
    }
}

pub fn source_of(kustomization: &Kustomization) -> Option<ObjectId> {
    let mut source = kustomization.source()?.id;
    if source.namespace.is_empty() {
        source.namespace = BOOTSTRAP_NAME.into();
    }
    Some(source)
}
