//! kustomize-controller as a deployer: gathers what each Kustomization is rendered from.

use super::postbuild::{Tables, Variables};
use super::render::{Features, Inputs};
use super::source::{Sources, Unavailable};
use super::versions::Release;
use super::{Builders, GROUP, Kustomization, Root, versions};
use crate::deploy::{Deployer, Job, Lookups};
use crate::fleet::{Catalog, Definition, Object, Unit, Versions};
use crate::kube::Version;
use crate::repo::path;

pub struct Controller<'w, 'a, 's> {
    builders: &'w Builders<'a, 's>,
    root: &'w Root,
    sources: Sources<'w>,
    tables: Tables,
    features: Features,
}

impl<'w, 'a, 's> Controller<'w, 'a, 's> {
    pub fn new(builders: &'w Builders<'a, 's>, root: &'w Root) -> Self {
        let side = builders.artifacts.side;
        let flux = side.options.flux_version.map(Release::from).or(root.flux);
        let is_strict =
            root.strict_gate.unwrap_or(flux.is_some_and(|flux| flux.line >= Version(2, 9)));
        let sources = Sources::new(side, root, &builders.artifacts.ignore_files);
        Self {
            builders,
            root,
            sources,
            tables: Tables::new(side.options),
            features: Features { flux, is_strict },
        }
    }
}

impl<'w> Deployer<'w> for Controller<'w, '_, '_> {
    /// One without a namespace is refused, and never runs.
    fn defines(&self, Object { id, .. }: &Object) -> bool {
        id.is(GROUP, "Kustomization") && !id.namespace.is_empty()
    }

    fn define(&mut self, definition: &Definition, lookups: &mut Lookups) -> Option<Job<'w>> {
        let mut kustomization = Kustomization::new(&definition.node)?;
        kustomization.id = definition.id.clone();
        let root = &self.root.kustomization;
        // A variable that only the cluster knows does not hide the folder in which its root was found.
        if kustomization.id == root.id && kustomization.is_unknown("path") {
            kustomization = kustomization.with_path(&root.path());
        }
        kustomization.is_guess = root.is_guess && root.node().shares(&definition.node);

        let builders = self.builders;
        let variables = Variables::gather(&kustomization, &mut self.tables, lookups);
        let artifact = self.sources.artifact_of(&kustomization, lookups);
        let source = kustomization.source().filter(|_| artifact.is_err());
        let source = source.and_then(|source| lookups.get(&source.id));
        let address = |key| source.as_ref()?.get("spec")?.entry(key).cloned();
        let foreign = ["url", "ref", "bucketName"].into_iter().filter_map(address).collect();
        let folders = match &artifact {
            Ok(artifact) => artifact.folders_behind(&kustomization.path()),
            Err(Unavailable::Unknown(_) | Unavailable::GeneratorFails(_)) => Vec::new(),
            Err(_) => vec![path::join(&self.root.source_root, &kustomization.path())],
        };
        let unit = Unit { folders, ..kustomization.unit() };
        let inputs =
            Inputs { kustomization, artifact, foreign, variables, features: self.features };
        let footprint = inputs.footprint();
        let job = Job::new(unit, inputs, move |inputs| builders.render(inputs));
        Some(match footprint {
            Some(folders) => job.within(folders),
            None => job,
        })
    }

    fn catalogue(&self, object: &Object, catalog: &mut Catalog) {
        self.sources.catalogue(object, catalog);
    }

    fn declare(&self, declared: &mut Versions) {
        declared.flux = self.features.flux.map(|flux| flux.line);
        declared.kustomize = declared.kustomize.or(declared.flux.and_then(versions::kustomize_in));
    }
}
