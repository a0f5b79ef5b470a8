//! The list items that JSON patches address by number, and so only for as long as none moves.

use super::{History, Patched, items};
use crate::kube::ObjectId;
use crate::kustomize::patch::Pointer;
use crate::repo::Origin;
use crate::text::{HashSet, Text};
use crate::yaml::{FieldPath, Node, Step};

#[derive(Clone, Debug)]
pub struct Pick {
    pub object: ObjectId,
    /// The operation's `path`, and where that is written.
    pub path: Text,
    pub origin: Origin,
    /// That of the list.
    pub field: FieldPath,
    pub index: usize,
    /// What the item with that number is known by.
    pub item: Text,
    pub displacement: Option<Displacement>,
    list: Node,
}

/// An earlier merge patch of the same kustomization gave the number to another item.
#[derive(Clone, Debug)]
pub struct Displacement {
    /// The item that had the number.
    pub item: Text,
    /// The merge patch's list.
    pub by: Origin,
}

impl Pick {
    /// The number that the item with this name has now.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.list
            .items()
            .iter()
            .position(|item| items::shown_name(item).is_some_and(|it| it == name))
    }
}

pub fn of(history: &History) -> Vec<Pick> {
    let mut picks = Vec::new();
    let mut earlier = history.recent();
    while let Some((patched, before, _)) = earlier.next() {
        // Lists in which the patch itself has moved items, or checks that it has the right one.
        let mut settled: HashSet<FieldPath> = HashSet::default();
        for operation in patched.patch.items() {
            let Ok(pointer) = Pointer::of(operation, "path") else { continue };
            let (op, segments) = (operation.text_at(&["op"]), Vec::from_iter(pointer.segments()));
            for (depth, mut pick) in along(before, &segments, &pointer) {
                let is_last = depth + 1 == segments.len();
                let is_insertion = is_last && !matches!(op, "remove" | "replace");
                let is_sure = op == "test" || is_insertion || settled.contains(&pick.field);
                if op == "test" || (is_last && op != "replace") {
                    settled.insert(pick.field.clone());
                }
                if !is_sure {
                    let is_sibling = |other: &Patched| other.scope.layer == patched.scope.layer;
                    let siblings = earlier.clone().take_while(|(other, ..)| is_sibling(other));
                    pick.displacement = displacement(&pick, siblings);
                    picks.push(pick);
                }
            }
        }
    }
    picks
}

/// Each item on the way of a pointer, with the place of its segment.
fn along(object: &Node, segments: &[Text], pointer: &Pointer) -> Vec<(usize, Pick)> {
    let (mut node, mut field, mut picks) = (object, FieldPath::default(), Vec::new());
    for (depth, segment) in segments.iter().enumerate() {
        if let Some(child) = node.get(segment) {
            field.0.push(Step::Key(segment.clone()));
            node = child;
            continue;
        }
        let numbered = segment.parse().ok().and_then(|at: usize| Some((at, node.items().get(at)?)));
        let Some((index, child)) = numbered else { break };
        picks.extend(items::shown_name(child).map(|item| {
            let (object, field, list) = (ObjectId::of(object), field.clone(), node.clone());
            let (path, origin) = (pointer.text.into(), pointer.origin);
            (depth, Pick { object, path, origin, field, index, item, displacement: None, list })
        }));
        field.0.push(Step::item(index, child));
        node = child;
    }
    picks
}

/// `earlier` are the patches before the pick, last first.
fn displacement<'a>(
    pick: &Pick,
    earlier: impl Iterator<Item = (&'a Patched, &'a Node, &'a Node)>,
) -> Option<Displacement> {
    let name_in =
        |object: &Node| items::shown_name(object.field(&pick.field)?.items().get(pick.index)?);
    let mut found = None;
    for (patched, before, after) in earlier {
        let Some(item) = name_in(before) else { break };
        if Some(&item) == name_in(after).as_ref() {
            continue;
        }
        // A patch that writes the list anew, or edits it by number, chooses the order itself.
        let is_merged = |list: &&Node| after.field(&pick.field).is_some_and(|it| !it.shares(list));
        let list = patched.patch.field(&pick.field).filter(is_merged)?;
        found = Some(Displacement { item, by: list.items().first().unwrap_or(list).origin });
    }
    found.filter(|found| pick.index_of(&found.item).is_some_and(|now| now != pick.index))
}
