//! Edits to objects that stand in no file, as a controller makes them.

use std::sync::Arc;

use super::config::{Image, Kustomization, Patch, Reader, Selector, Setting};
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

/// The indexes of the objects that a `target`, shaped like that of a patch, selects.
pub fn select<'a>(target: &Node, objects: impl Iterator<Item = &'a Node>) -> Vec<usize> {
    let Ok(selector) = Reader::default().read::<Selector>(target) else { return Vec::new() };
    let is_selected = |object: &Node| {
        let mut alone = Resources::default();
        alone.push(Resource::new(object.clone()), Origin::NONE).is_ok()
            && selector.select(&alone).is_ok_and(|places| !places.is_empty())
    };
    objects.enumerate().filter(|(_, object)| is_selected(object)).map(|(index, _)| index).collect()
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
