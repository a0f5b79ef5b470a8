//! Objects that a kustomization makes rather than reads, and how they join the others.

pub mod data;
pub mod hash;
mod pairs;

use super::config::Setting;
use super::context::Context;
use super::error::{BuildError, Result};
use super::object::{Resource, Resources, scalar};
use super::{provenance, select};
use crate::yaml::{Entry, Node, Scalar};

/// Adds a generated object. With `behavior` merge or replace, it takes the place of its namesake.
/// `made_by` is its origin annotation.
pub fn absorb(
    mut new: Resource,
    behavior: &Setting,
    made_by: Option<&str>,
    resources: &mut Resources,
    cx: &mut Context<'_>,
) -> Result<()> {
    if let Some(made_by) =
        made_by.filter(|_| provenance::annotation(&new, provenance::ORIGIN).is_none())
    {
        provenance::annotate(&mut new, provenance::ORIGIN, made_by);
    }
    let (id, origin) = (new.id().clone(), new.origin());
    cx.budget.copy(new.node(), 0, origin)?;
    let takes_over = matches!(&**behavior, "merge" | "replace");
    match resources.with_id(id.view())[..] {
        [] if !takes_over => resources.push(new, origin),
        // What it would be merged into is unknown, and so is the result.
        [] if cx.is_partial() => Ok(()),
        [] => {
            let error = BuildError::new(behavior.origin, format!("there is no {id} to {behavior}"));
            Err(match select::near_id(resources, &id.gvk.kind, &id.name) {
                Some(near) => {
                    error.help(format!("The build has {near}. Name and namespace must both agree."))
                }
                None => error,
            })
        }
        [place] if takes_over => {
            resources.change(place, |old| take_over(old, new, &**behavior == "merge"));
            Ok(())
        }
        ref places => {
            let error = match takes_over {
                true => BuildError::new(origin, format!("more than one object is, or was, {id}")),
                false => BuildError::new(origin, format!("{id} exists already"))
                    .help("Set `behavior` to `merge` or `replace`."),
            };
            let found = places.iter().take(3).filter_map(|place| resources.get(*place));
            Err(found
                .fold(error, |error, found| error.relate(found.origin(), "it comes from here")))
        }
    }
}

/// The result keeps the old name, namespace, labels and annotations; its other fields are lost.
fn take_over(old: &mut Resource, mut new: Resource, merges: bool) {
    let combined = |ours: Option<&Node>, theirs: Option<&Node>| {
        let origin = theirs.or(ours)?.origin;
        let [ours, theirs] = [ours, theirs].map(|map| map.map(scalar::stringify));
        let [ours, theirs] =
            [&ours, &theirs].map(|map| map.as_ref().map(Node::entries).unwrap_or_default());
        Some(Node::map(Entry::overlay(ours, theirs), origin)).filter(|map| !map.is_vacant())
    };
    if merges && let Some(first) = provenance::annotation(old, provenance::ORIGIN) {
        provenance::annotate(&mut new, provenance::ORIGIN, first);
    }
    for key in ["labels", "annotations"] {
        new.set_metadata(key, combined(old.metadata(key), new.metadata(key)));
    }
    for key in ["name", "namespace"] {
        new.set_metadata(
            key,
            old.metadata(key)
                .filter(|value| value.text().is_some_and(|text| !text.is_empty()))
                .cloned(),
        );
    }
    let mut node = new.node().clone();
    for key in ["data", "binaryData"].into_iter().filter(|_| merges) {
        // Unlike in labels, a written null becomes the empty string here.
        let emptied =
            |value: &Node, _: &Scalar| value.is_null().then(|| Node::string("", value.origin));
        let ours = old
            .node()
            .get(key)
            .map(|data| data.rewrite_scalars(&mut { emptied }).unwrap_or_else(|| data.clone()));
        match combined(ours.as_ref(), node.get(key)) {
            Some(data) => node.put(key, data),
            None => drop(node.take(key)),
        }
    }
    if !merges {
        old.generator_inputs.clear();
    }
    old.generator_inputs.append(&mut new.generator_inputs);
    old.bookkeeping.needs_hash &= new.bookkeeping.needs_hash;
    old.update(Some(scalar::detached(&node)));
}
