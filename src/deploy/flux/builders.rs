//! One builder for each distinct artifact, so that clusters share the bases that they build.

use std::sync::{Arc, Mutex, PoisonError};

use super::render::{Inputs, Renderer, without_source};
use super::source::{Artifact, ArtifactTree, IgnoreFiles};
use crate::deploy::Side;
use crate::fleet::Render;
use crate::kustomize::{self, Builder};
use crate::text::HashMap;

/// The artifacts of one snapshot, which outlive the builders that read them.
pub struct Artifacts<'s> {
    pub(super) side: Side<'s>,
    pub(super) ignore_files: IgnoreFiles,
    trees: boxcar::Vec<ArtifactTree<'s>>,
}

impl<'s> Artifacts<'s> {
    pub fn new(side: Side<'s>) -> Self {
        Self { side, ignore_files: IgnoreFiles::read(side.snapshot), trees: boxcar::Vec::new() }
    }
}

pub struct Builders<'a, 's> {
    pub(super) artifacts: &'a Artifacts<'s>,
    by_artifact: Mutex<HashMap<Arc<Artifact>, TreeAndBuilder<'a, 's>>>,
}

type TreeAndBuilder<'a, 's> = (&'a ArtifactTree<'s>, Arc<Builder<'a>>);

impl<'a, 's> Builders<'a, 's> {
    pub fn new(artifacts: &'a Artifacts<'s>) -> Self {
        Self { artifacts, by_artifact: Mutex::default() }
    }

    pub(super) fn render(&self, inputs: &Inputs) -> Render {
        match &inputs.artifact {
            Ok(artifact) => {
                let (tree, builder) = self.of(artifact);
                let documents = self.artifacts.side.documents;
                Renderer { inputs, tree, builder: &builder, documents }.render()
            }
            Err(cause) => without_source(inputs, cause),
        }
    }

    fn of(&self, artifact: &Arc<Artifact>) -> TreeAndBuilder<'a, 's> {
        let Artifacts { side, trees, .. } = self.artifacts;
        let make = || {
            let tree = &trees[trees.push(ArtifactTree::new(side.snapshot, Arc::clone(artifact)))];
            // The controller runs no `helm`, and sorts nothing unless the kustomization asks it to.
            let options =
                kustomize::Options { enable_helm: false, keep_order: true, ..side.build_options() };
            (tree, Arc::new(Builder::new(tree, side.documents, options)))
        };
        let mut known = self.by_artifact.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(Arc::clone(artifact)).or_insert_with(make).clone()
    }
}
