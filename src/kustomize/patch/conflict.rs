//! A patch that fails only because of an earlier one.

use crate::kustomize::ErrorKind;
use crate::kustomize::error::BuildError;
use crate::kustomize::object::{IncludeScope, Resource};
use crate::kustomize::review::Loss;
use crate::repo::Origin;
use crate::yaml::{Node, Step};

/// Marks `error` as the doing of the patch at `earlier`.
pub fn blame(error: BuildError, earlier: Origin) -> BuildError {
    let error = BuildError { kind: ErrorKind::Conflict { earlier }, help: None, ..error };
    error.relate(earlier, "it would work but for this earlier patch")
}

/// Looks for the earlier patch of the same kustomization, or of its components, before which the
/// failing one still `works_on` the object.
pub fn explain(
    error: BuildError,
    resource: &Resource,
    scope: &IncludeScope,
    works_on: impl Fn(&Node) -> bool,
) -> BuildError {
    let mut earlier = resource.history.recent();
    let Some((culprit, _, after)) = earlier.find(|(_, before, _)| works_on(before)) else {
        return error;
    };
    if works_on(after) {
        return error;
    }
    let losses = &culprit.effect().losses;
    // The loss that matters is the one whose undoing the failing path runs through.
    let is_named = |loss: &&Loss| {
        let key = loss.field.0.iter().rev().find_map(Step::key);
        key.is_some_and(|key| error.message.contains(key.as_str()))
    };
    let loss = losses.iter().find(is_named).or(losses.first());
    let place = loss.map_or(culprit.patch.origin, |loss| loss.cause);
    if culprit.scope.layer == scope.layer {
        blame(error, place)
    } else {
        error.relate(place, "a base's patch changes it here")
    }
}
