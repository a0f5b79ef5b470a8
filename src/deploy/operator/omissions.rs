//! The parts of a ResourceSet that git does not decide.

use super::inputs::{self, Provider};
use super::set::ResourceSet;
use crate::fleet::{Object, Omission};
use crate::repo::Origin;
use crate::yaml::Node;

/// A whole list of the spec that is a variable.
pub fn variable_list(set: &ResourceSet) -> Option<Omission> {
    let mut lists = ["inputs", "inputsFrom", "resources", "steps"].into_iter();
    let key = lists.find(|key| set.field(key).is_some_and(Node::is_unknown))?;
    let reason = format!(
        "`spec.{key}` is a variable that is set outside the repository. Give its value under \
         `variables` in .kcheck.yaml."
    );
    Some(of_spec(set, set.origin_of(key), reason))
}

pub fn gap_in_template(set: &ResourceSet, origin: Origin) -> Omission {
    let reason = "This part of the template depends on a value that only the cluster knows, or on a \
                  function that kcheck does not have, so what it makes was not rendered.";
    of_spec(set, origin, reason.into())
}

/// A part that may be made from anything in the spec.
fn of_spec(set: &ResourceSet, origin: Origin, reason: String) -> Omission {
    let recipe = set.0.node.get("spec").cloned().unwrap_or(Node::null(origin));
    Omission { origin, reason, may_edit: false, recipe, paths: Vec::new() }
}

pub fn not_in_git(set: &ResourceSet, wanted: &Node) -> Omission {
    let reason = "No provider in the repository answers to this entry, so the inputs that it may \
                  give, and what is made from them, are not known.";
    let omission = of_spec(set, wanted.origin, reason.into());
    let mut recipe = omission.recipe;
    recipe.take("inputs");
    Omission { recipe, ..omission }
}

/// What is made from a service's answers changes unseen with the question, or with the objects.
pub fn from_services(providers: &[Provider], objects: &[Object]) -> Option<Omission> {
    let asked = providers.iter().filter_map(|provider| match provider {
        Provider::InGit(node) if !inputs::is_static(node) => node.get("spec"),
        _ => None,
    });
    let mut recipe: Vec<Node> = asked.cloned().collect();
    let origin = recipe.first().map(|spec| spec.origin_at(&["type"]).unwrap_or(spec.origin))?;
    let possible =
        objects.iter().filter(|object| object.marks.is_possible).map(|object| &object.node);
    recipe.extend(possible.filter(|node| node.any_scalar(&|scalar| scalar.unknown)).cloned());
    let reason = "This provider gets its inputs from outside git, so the set was checked with \
                  unknown values in their place.";
    Some(Omission {
        origin,
        reason: reason.into(),
        may_edit: false,
        recipe: Node::list(recipe, origin),
        paths: Vec::new(),
    })
}
