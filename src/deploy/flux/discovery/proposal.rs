//! The root that a candidate would have, were it a cluster.

use super::candidate::{Candidate, Form};
use super::graph::Graph;
use super::own_source::{OwnSource, source_of};
use super::root::{BOOTSTRAP_NAME, Root, default_source};
use super::{bootstrap, instance, layout, pattern};
use crate::deploy::flux::{GROUP, Kustomization};
use crate::deploy::options::Stated;
use crate::kube::ObjectId;
use crate::kustomize::kustomization_in;
use crate::repo::{Origin, Tree, path};
use crate::text::{HashMap, HashSet, Text};

pub struct Proposal {
    /// Several, where one folder holds the roots of several clusters.
    pub roots: Vec<Root>,
    pub grounds: Grounds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grounds {
    /// It makes a FluxInstance, or applies itself as a root does and no app would.
    Proof,
    /// It has the name that installers give a root.
    Name,
    /// Only its place can tell it from an app that is turned off.
    Place,
}

pub struct Proposer<'a> {
    graph: &'a Graph<'a>,
    source: OwnSource<'a>,
}

/// A Kustomization that applies a folder of this repository to its own cluster.
struct Local<'a> {
    kustomization: &'a Kustomization,
    file: &'a Text,
    source_root: Text,
    /// With its variables, if it has any.
    folder: Text,
}

impl<'a> Proposer<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Self { graph, source: OwnSource::new(graph) }
    }

    pub fn propose(&self, candidate: &Candidate) -> Option<Proposal> {
        let proposal =
            |roots: Vec<Root>, grounds| (!roots.is_empty()).then_some(Proposal { roots, grounds });
        if let Some(made) = proposal(self.made_by_instances(candidate), Grounds::Proof) {
            return Some(made);
        }
        let local = self.local(candidate);
        let as_roots =
            |chosen: &[&Local]| chosen.iter().filter_map(|at| self.root(candidate, at)).collect();
        let has_root_name = |at: &&Local| at.kustomization.id.name == BOOTSTRAP_NAME;
        let has_source = |at: &&Local| {
            at.kustomization
                .source()
                .is_some_and(|wanted| candidate.objects.source(&wanted.id).is_some())
        };
        let own = self.applying_themselves(candidate, &local);
        let proven: Vec<_> =
            own.iter().copied().filter(|at| has_root_name(at) || has_source(at)).collect();
        if !proven.is_empty() || candidate.form == Form::Included {
            return proposal(as_roots(&proven), Grounds::Proof);
        }
        if !own.is_empty() {
            return proposal(as_roots(&own), Grounds::Place);
        }
        let named: Vec<_> = local.iter().filter(has_root_name).collect();
        let is_unlisted = candidate.form == Form::Unlisted;
        if !named.is_empty() && (is_unlisted || named.len() == candidate.files.len()) {
            return proposal(as_roots(&named), Grounds::Name);
        }
        let mut all: Vec<_> = local.iter().collect();
        if is_unlisted {
            all.retain(|at| at.folder == candidate.folder);
        }
        // Syncing the folder would apply a Kustomization, or its files, twice.
        let points_inside = candidate.form == Form::Scanned
            && !all.is_empty()
            && all.iter().all(|at| path::is_within(&at.folder, &candidate.folder))
            && layout::cluster_folder(&candidate.folder) != Some(&candidate.folder);
        if is_unlisted
            || points_inside
            || (candidate.form == Form::Scanned && candidate.repeats_a_name())
        {
            return proposal(as_roots(&all), Grounds::Place);
        }
        // A cluster's folder may only hand out the work to other repositories.
        let mut sources = candidate.objects.kustomizations.iter().filter_map(source_of);
        let only_delegates = layout::cluster_folder(&candidate.folder) == Some(&candidate.folder)
            && sources.all(|source| source != default_source());
        let delegating = only_delegates.then(|| (default_source(), Text::default()));
        let source = self.source.of_candidate(candidate).or(delegating)?;
        proposal(vec![self.guess(&candidate.folder, source)], Grounds::Place)
    }

    /// The root of a folder that the user names.
    pub fn insist(&self, folder: &Text) -> Root {
        let candidate = Candidate::of_folder(self.graph, folder);
        let roots = self.propose(&candidate).into_iter().flat_map(|proposal| proposal.roots);
        roots.into_iter().find(|root| root.folder == *folder).unwrap_or_else(|| {
            let source = self.source.of_candidate(&candidate).or_else(|| self.source.usual());
            let stated = || match self.graph.side.options.source(&default_source()) {
                Stated::Folder(root) if path::is_within(folder, root) => root.clone(),
                _ => Text::default(),
            };
            self.guess(folder, source.unwrap_or_else(|| (default_source(), stated())))
        })
    }

    fn made_by_instances(&self, candidate: &Candidate) -> Vec<Root> {
        let side = self.graph.side;
        let file = kustomization_in(side.snapshot, &candidate.folder)
            .filter(|_| candidate.form != Form::Unlisted);
        let Some(file) = file else { return Vec::new() };
        let roots =
            candidate.objects.instances.iter().filter_map(|at| instance::root(side, at, &file));
        roots.filter(|root| root.exists(side)).collect()
    }

    fn local<'c>(&self, candidate: &'c Candidate) -> Vec<Local<'c>> {
        let local = |(kustomization, file): (&'c Kustomization, &'c Text)| {
            let source_root =
                self.source.root_of(&source_of(kustomization)?, &kustomization.path(), file)?;
            let folder = path::join(&source_root, &kustomization.path());
            kustomization.field("kubeConfig").is_none().then_some(Local {
                kustomization,
                file,
                source_root,
                folder,
            })
        };
        candidate.objects.kustomizations.iter().zip(&candidate.files).filter_map(local).collect()
    }

    fn applying_themselves<'l, 'c>(
        &self,
        candidate: &Candidate,
        local: &'l [Local<'c>],
    ) -> Vec<&'l Local<'c>> {
        let files = self.graph.side.snapshot.files();
        let mut contents: HashMap<&Text, HashSet<Text>> = HashMap::default();
        let applies_itself = |at: &&'l Local| {
            if pattern::matches(&at.folder, &candidate.folder) {
                return candidate.form != Form::Unlisted;
            }
            // An installer's kustomization may include the root from the folder that it syncs.
            let written =
                files.get(at.kustomization.origin().file).map_or(at.file, |file| &file.path);
            let is_around =
                path::is_within(written, &at.folder) || at.kustomization.id.name == BOOTSTRAP_NAME;
            is_around
                && contents
                    .entry(&at.folder)
                    .or_insert_with(|| self.graph.contents(&at.folder).into_iter().collect())
                    .contains(written)
        };
        local.iter().filter(applies_itself).collect()
    }

    fn root(&self, candidate: &Candidate, local: &Local) -> Option<Root> {
        let mut kustomization = local.kustomization.clone();
        if pattern::is_open(&local.folder) {
            pattern::matches(&local.folder, &candidate.folder).then_some(())?;
            kustomization =
                kustomization.with_path(path::below(&candidate.folder, &local.source_root)?);
        }
        if kustomization.id.namespace.is_empty() {
            kustomization.id =
                ObjectId::new(GROUP, "Kustomization", BOOTSTRAP_NAME, &kustomization.id.name);
        }
        let mut root = Root::within(kustomization, local.file, local.source_root.clone())?;
        root.source = candidate.objects.source(&root.source_id).cloned();
        root.is_inferred = true;
        self.read_versions(&mut root, path::parent(local.file));
        Some(root)
    }

    fn guess(&self, folder: &Text, (source, source_root): (ObjectId, Text)) -> Root {
        let snapshot = self.graph.side.snapshot;
        let first = kustomization_in(snapshot, folder)
            .or_else(|| snapshot.paths_under(folder).first().cloned());
        let first = first.and_then(|file| snapshot.read(&file).ok());
        let origin = first.map_or(Origin::NONE, |file| file.origin(0..0));
        let mut root = Root::guessed(folder, source, source_root, origin);
        self.read_versions(&mut root, &path::join(folder, BOOTSTRAP_NAME));
        root
    }

    fn read_versions(&self, root: &mut Root, otherwise: &str) {
        let contents = self.graph.contents(&root.folder);
        let components =
            contents.iter().find(|file| path::file_name(file) == bootstrap::COMPONENTS_FILE);
        let folder = components.map_or(otherwise, |file| path::parent(file));
        bootstrap::read_versions(self.graph.side, folder, root);
    }
}
