//! Patches that get in each other's way: one makes another fail, or undoes its work.

use std::sync::Arc;

use super::json::Pointer;
use super::merge::DIRECTIVE;
use crate::kustomize::error::BuildError;
use crate::kustomize::object::{IncludeScope, Patched, Resource};
use crate::kustomize::{ErrorKind, Overwrite};
use crate::repo::Origin;
use crate::text::{HashMap, Text};
use crate::yaml::{Entry, FieldPath, Node, Step, Value};

/// Bookkeeping `error` as the doing of the patch at `earlier`.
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
    /// Each try is a whole patch.
    const MOST_TRIED: usize = 200;
    let mut earlier = resource.patches.iter().rev().take(MOST_TRIED);
    let Some(culprit) = earlier.find(|patched| works_on(&patched.before)) else { return error };
    if works_on(&culprit.after) {
        return error;
    }
    let losses = losses(culprit);
    // The loss that matters is the one whose undoing the failing path runs through.
    let names =
        |loss: &&Loss<'_>| loss.keys.last().is_some_and(|key| error.message.contains(key.as_str()));
    let place = losses
        .iter()
        .find(names)
        .or(losses.first())
        .map_or(culprit.patch.origin, |loss| loss.cause(culprit));
    if culprit.scope.layer == scope.layer {
        blame(error, place)
    } else {
        error.relate(place, "a base's patch changes it here")
    }
}

/// Where one of an object's patches undoes what a sibling wrote.
pub fn overwrites(history: &[Arc<Patched>]) -> Vec<Overwrite> {
    let mut found = Vec::new();
    let mut by_start = std::collections::BTreeMap::new();
    for second in history {
        // A value points into the text of the patch that wrote it.
        let author = |origin: Origin| {
            let (_, first): (_, &&Arc<Patched>) =
                by_start.range(..=(origin.file, origin.start)).next_back()?;
            (first.patch.origin.contains(origin) && are_rivals(first, second)).then_some(())
        };
        for loss in if by_start.is_empty() { Vec::new() } else { losses(second) } {
            let Some(first) = first_origin(loss.old, &|origin| author(origin).is_some()) else {
                continue;
            };
            found.push(Overwrite {
                object: second.before.clone(),
                first,
                second: loss.cause(second),
                discards: loss.new.is_none_or(|new| new.as_scalar().is_none())
                    || loss.old.as_scalar().is_none(),
                field: loss.field,
            });
        }
        by_start.insert((second.patch.origin.file, second.patch.origin.start), second);
    }
    found
}

/// Whether neither is meant to override the other, as an overlay does its base or its components,
/// and a patch for one object does a patch for many.
fn are_rivals(first: &Patched, second: &Patched) -> bool {
    let (ours, theirs) = (&first.scope, &second.scope);
    if ours.layer != theirs.layer || first.patch.origin == second.patch.origin {
        false
    } else if ours.components == theirs.components {
        ours.is_edit == theirs.is_edit && (second.is_broad || !first.is_broad)
    } else {
        !ours.components.starts_with(&theirs.components)
    }
}

fn first_origin(node: &Node, test: &impl Fn(Origin) -> bool) -> Option<Origin> {
    let children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    match node.as_scalar() {
        Some(_) => test(node.origin).then_some(node.origin),
        None => children.into_iter().find_map(|child| first_origin(child, test)),
    }
}

/// A value that a patch changed or removed.
struct Loss<'a> {
    field: FieldPath,
    /// The map keys on the way there.
    keys: Vec<Text>,
    old: &'a Node,
    new: Option<&'a Node>,
}

impl Loss<'_> {
    /// The part of the patch that did it.
    fn cause(&self, by: &Patched) -> Origin {
        let patch = &by.patch;
        if let Some(new) = self.new.filter(|new| patch.origin.contains(new.origin)) {
            return new.origin;
        }
        if by.applied.is_merge {
            return deepest(patch, &self.keys).1;
        }
        let shared = |operation: &&Node| {
            let pointer =
                Pointer::of(operation, "from").or_else(|_| Pointer::of(operation, "path")).ok()?;
            let keys = pointer.segments().filter(|segment| segment.parse::<isize>().is_err());
            Some(keys.zip(&self.keys).take_while(|(ours, theirs)| ours == *theirs).count())
        };
        patch
            .items()
            .iter()
            .rev()
            .max_by_key(shared)
            .map_or(patch.origin, |operation| operation.origin)
    }
}

/// How many of `keys` can be followed in a merge patch, and where that ends.
fn deepest(patch: &Node, keys: &[Text]) -> (usize, Origin) {
    let in_items = patch.items().iter().rev().map(|item| deepest(item, keys));
    let below = keys.split_first().and_then(|(key, rest)| {
        let entry = patch.entry(key)?;
        let (depth, origin) = deepest(&entry.value, rest);
        Some((depth + 1, if depth == 0 { entry.origin() } else { origin }))
    });
    let directive = patch.entry(DIRECTIVE).map(|entry| (keys.len() + 1, entry.origin()));
    in_items
        .chain(below)
        .chain(directive)
        .max_by_key(|(depth, _)| *depth)
        .unwrap_or((0, patch.origin))
}

fn losses(patched: &Patched) -> Vec<Loss<'_>> {
    let mut losses = Vec::new();
    compare(&patched.before, Some(&patched.after), &mut FieldPath::default(), &mut losses);
    losses
}

fn compare<'a>(
    old: &'a Node,
    new: Option<&'a Node>,
    field: &mut FieldPath,
    losses: &mut Vec<Loss<'a>>,
) {
    let mut lose = |field: &FieldPath, old, new| {
        let keys = field
            .0
            .iter()
            .filter_map(|step| if let Step::Key(key) = step { Some(key.clone()) } else { None });
        losses.push(Loss { field: field.clone(), keys: keys.collect(), old, new });
    };
    match (&old.value, new.map(|new| (new, &new.value))) {
        (_, Some((new, _))) if old.shares(new) => {}
        (Value::Map(ours), Some((_, Value::Map(theirs)))) => {
            for (old, new) in Entry::join(&ours.entries, &theirs.entries) {
                let Some(old) = old else { break };
                field.0.push(Step::Key(old.key.clone()));
                compare(&old.value, new.map(|new| &new.value), field, losses);
                field.0.pop();
            }
        }
        (Value::List(ours), Some((_, Value::List(theirs)))) => {
            let successors = Successors::of(theirs);
            let paired: Vec<_> = ours.iter().map(|item| (item, successors.find(item))).collect();
            for (item, _) in paired.iter().filter(|(_, successor)| successor.is_none()) {
                lose(field, item, new);
            }
            for (index, (item, successor)) in
                paired.into_iter().enumerate().filter(|(_, (_, successor))| successor.is_some())
            {
                field.0.push(Step::item(index, item));
                compare(item, successor, field, losses);
                field.0.pop();
            }
        }
        // A patch respells what it does not touch, but leaves it its origin.
        (Value::Scalar(_), Some((new, Value::Scalar(_))))
            if old.origin == new.origin || old.written() == new.written() => {}
        _ if old.is_null() => {}
        _ => lose(field, old, new),
    }
}

/// Finds what a list item has become: by where it was written, by name, or by content.
struct Successors<'a> {
    by_origin: HashMap<Origin, &'a Node>,
    by_content: HashMap<String, &'a Node>,
}

impl<'a> Successors<'a> {
    fn of(items: &'a [Node]) -> Self {
        Self {
            by_origin: items.iter().map(|item| (item.origin, item)).collect(),
            by_content: items.iter().map(|item| (Self::identity(item), item)).collect(),
        }
    }

    fn identity(item: &Node) -> String {
        let mut identity = String::new();
        crate::kustomize::object::json::write(
            item.get("name").unwrap_or(item),
            None,
            &mut identity,
        );
        identity
    }

    fn find(&self, item: &Node) -> Option<&'a Node> {
        self.by_origin
            .get(&item.origin)
            .or_else(|| self.by_content.get(&Self::identity(item)))
            .copied()
    }
}
