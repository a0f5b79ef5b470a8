//! Edits to objects that stand in no file, as a controller makes them.

use std::sync::Arc;

use super::config::{Image, Kustomization, Patch, Reader, Setting};
use super::context::{Context, Shared};
use super::error::Result;
use super::fields::Specs;
use super::finish::release;
use super::manifest::Manifests;
use super::object::{Resource, Resources};
use super::transform::images;
use super::{Build, Built, Documents, Options, patch};
use crate::repo::{Origin, Tree};
use crate::yaml::{Node, Source};

/// The objects in a text, with lists unwrapped.
pub fn objects_in(source: &Source<'_>) -> Result<Arc<[Node]>> {
    Manifests::parse(source).map(|manifests| manifests.objects)
}

/// Each stage is a map with inline `patches`, `images` or both. The objects keep their order.
pub fn edit_objects(tree: &dyn Tree, objects: Vec<Node>, stages: &[&Node]) -> Build {
    let documents = Documents::default();
    let shared = Shared::new(tree, &documents, Options::default());
    let mut cx = Context::new(&shared);
    Build { result: edit(objects, stages, &mut cx), trace: cx.trace }
}

/// The same, for patches alone.
pub fn patch_objects(tree: &dyn Tree, objects: Vec<Node>, patches: &[Node]) -> Result<Vec<Node>> {
    let patches = Node::list(patches.to_vec(), Origin::NONE);
    let stage = Node::map(vec![crate::yaml::Entry::new("patches", patches)], Origin::NONE);
    Ok(edit_objects(tree, objects, &[&stage]).result?.into_iter().map(|at| at.node).collect())
}

fn edit(objects: Vec<Node>, stages: &[&Node], cx: &mut Context<'_>) -> Result<Vec<Built>> {
    let mut resources = Resources::default();
    objects
        .into_iter()
        .try_for_each(|object| resources.push(Resource::new(object), Origin::NONE))?;
    for stage in stages {
        let items = |key| stage.get(key).map_or(&[][..], Node::items);
        for entry in Reader::default().read_all::<Patch>(items("patches"))? {
            patch::patch(&Patch { path: Setting::default(), ..entry }, &mut resources, cx)?;
        }
        let entries = Reader::default().read_all::<Image>(items("images"))?;
        let specs = Specs::of(&Kustomization::default(), None, cx)?;
        images::apply(&entries, &specs.images, &mut resources, cx)?;
    }
    resources.into_vec().into_iter().map(|resource| release(resource, &[], cx)).collect()
}
