//! Lists whose items are merged by key, such as containers by name.

use super::merge::{DIRECTIVE, Directive, Onto, directive, merge, restore, tidy};
use super::schema::Cursor;
use crate::kustomize::error::{Result, fail};
use crate::limits;
use crate::repo::Origin;
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

/// `None` if the list is to be removed.
pub fn merge_list(
    onto: Onto<'_>,
    patch: &Node,
    keys: &[&str],
    shape: Cursor<'_>,
) -> Result<Option<Node>> {
    let mut new = patch.items().to_vec();
    // Quirk (`Merger.VisitList`): where there is no list yet, a directive counts as an item.
    let directive =
        if matches!(onto, Onto::Absent) { Directive::Merge } else { take_directive(&mut new)? };
    let old = match (directive, onto) {
        (Directive::Delete, _) => return Ok(None),
        (Directive::Merge, Onto::Node(old)) => Some(old),
        _ => None,
    };
    let (origin, old) = (old.unwrap_or(patch).origin, old.map(Node::items));
    let items = match keys {
        [] if old.is_none() => take_directive(&mut new).and_then(|_| merge_scalars(&[], &new))?,
        [] => merge_scalars(old.unwrap_or_default(), &new)?,
        [key] if is_regular(old.unwrap_or_default(), key) && is_regular(&new, key) => {
            merge_regular(old, &new, key, shape)?
        }
        _ => Irregular::new(old, new, keys, origin)?.merge(shape)?,
    };
    // A list that the patch empties is the patch's doing.
    let origin = if items.is_empty() && !patch.is_vacant() { patch.origin } else { origin };
    Ok(Some(Node::list(items, origin)))
}

/// A list that the patch does not name. `None` if it stays as it is.
pub fn tidy_list(list: &Node, keys: &[&str], shape: Cursor<'_>) -> Result<Option<Node>> {
    let items = match keys {
        [] => merge_scalars(list.items(), &[])?,
        [key, ..] if is_regular(list.items(), key) => {
            return list.rewrite_children(|_, item| tidy(item, shape));
        }
        _ => Irregular::new(Some(list.items()), Vec::new(), keys, list.origin)?.merge(shape)?,
    };
    Ok(Some(Node::list(items, list.origin)))
}

/// Takes out an item that holds nothing but `$patch`, and so speaks for the whole list.
fn take_directive(items: &mut Vec<Node>) -> Result<Directive> {
    let first = items.iter().find(|item| item.get(DIRECTIVE).is_some());
    let Some(item) = first.filter(|item| item.entries().len() == 1) else {
        return Ok(Directive::Merge);
    };
    let taken = directive(item)?;
    items.retain(|item| {
        !is_hollow(item) && (item.get(DIRECTIVE).is_none() || directive(item).ok() != Some(taken))
    });
    Ok(taken)
}

fn is_hollow(item: &Node) -> bool {
    item.is_vacant() && item.as_list().is_none()
}

fn key_of<'a>(item: &'a Node, key: &str) -> &'a str {
    item.text_at(&[key])
}

/// Whether every item has the key, with a value of its own.
fn is_regular(items: &[Node], key: &str) -> bool {
    let mut seen = HashSet::default();
    items
        .iter()
        .map(|item| key_of(item, key))
        .all(|value| !value.is_empty() && (items.len() == 1 || seen.insert(value)))
}

/// A set, with the patch's items first.
fn merge_scalars(old: &[Node], new: &[Node]) -> Result<Vec<Node>> {
    let all = || new.iter().chain(old).filter(|item| !is_hollow(item));
    if let Some(container) = all().find(|item| item.as_scalar().is_none()) {
        return fail(
            container.origin,
            format!("this list holds strings, but here is {}", container.described()),
        );
    }
    let mut seen = HashSet::default();
    Ok(all().filter(|item| seen.insert(item.written())).cloned().collect())
}

/// The patch's items in its order, then the rest in theirs.
fn merge_regular(
    old: Option<&[Node]>,
    new: &[Node],
    key: &str,
    shape: Cursor<'_>,
) -> Result<Vec<Node>> {
    let (absent, old) = old.map_or((Onto::Itself, &[][..]), |old| (Onto::Absent, old));
    let mut unpatched: HashMap<&str, &Node> =
        old.iter().map(|item| (key_of(item, key), item)).collect();
    let mut items = Vec::with_capacity(old.len() + new.len());
    for patch in new {
        let onto = unpatched.remove(key_of(patch, key)).map_or(absent, Onto::Node);
        items.extend(merge_item(onto, patch, &[key], shape)?);
    }
    for item in old.iter().filter(|item| unpatched.contains_key(key_of(item, key))) {
        items.push(tidy(item, shape)?.unwrap_or_else(|| item.clone()));
    }
    Ok(items)
}

fn merge_item(
    onto: Onto<'_>,
    patch: &Node,
    keys: &[&str],
    shape: Cursor<'_>,
) -> Result<Option<Node>> {
    let Onto::Node(old) = onto else { return merge(onto, patch, shape) };
    // Quirk (`appendListNode`): the old item is written back over its replacement.
    if directive(patch)? == Directive::Replace {
        return Ok(Some(old.clone()));
    }
    let mut merged = merge(onto, patch, shape)?;
    // The patch repeats a key only to find the item, which stays the base's.
    for key in keys.iter().filter(|key| old.get(key).is_some() && old.get(key) == patch.get(key)) {
        merged.iter_mut().for_each(|merged| restore(merged, old, key));
    }
    Ok(merged)
}

/// A list with two keys, or with keys that repeat or are missing. What kustomize makes of these
/// follows from the order in which it edits its working lists, so that order is kept here.
struct Irregular<'a> {
    keys: &'a [&'a str],
    old: Vec<Node>,
    /// `None` where the patch's list has become the old one.
    new: Option<Vec<Node>>,
}

/// The values of an item's keys. One that it lacks is empty.
type Identity = Vec<Text>;

impl<'a> Irregular<'a> {
    fn new(
        old: Option<&[Node]>,
        new: Vec<Node>,
        keys: &'a [&'a str],
        origin: Origin,
    ) -> Result<Self> {
        let all = || old.unwrap_or_default().iter().chain(&new);
        if all().count() > limits::IRREGULAR_LIST_ITEMS {
            let limit = limits::IRREGULAR_LIST_ITEMS;
            return fail(
                origin,
                format!("this list is too long to merge: the limit is {limit} items"),
            );
        }
        if let Some(wrong) = all().find(|item| !item.is_null() && item.as_map().is_none()) {
            let message = format!(
                "the items of this list are merged by `{}`, but this is {}",
                keys[0],
                wrong.described()
            );
            return fail(wrong.origin, message);
        }
        Ok(match old {
            Some(old) => Self { keys, old: old.to_vec(), new: Some(new) },
            None => Self { keys, old: new, new: None },
        })
    }

    fn merge(mut self, shape: Cursor<'_>) -> Result<Vec<Node>> {
        let mut identities = self.identities();
        // A key that no item has does not count.
        let used: Vec<usize> = (0..self.keys.len())
            .filter(|at| identities.iter().any(|id| !id[*at].is_empty()))
            .collect();
        let mut keys = self.keys.to_vec();
        if !used.is_empty() {
            keys = used.iter().map(|at| keys[*at]).collect();
            identities
                .iter_mut()
                .for_each(|id| *id = used.iter().map(|at| id[*at].clone()).collect());
        }
        let mut merged = Vec::new();
        for identity in &identities {
            let item = self.merge_one(&keys, identity, shape)?;
            let list = if item.is_some() { &mut merged } else { &mut self.old };
            set(list, &keys, identity, item);
        }
        for item in self.old {
            let present = keys.iter().filter_map(|key| item.get(key));
            let identity: Identity = present.map(|value| value.written().into()).collect();
            if identity.len() < keys.len() {
                merged.push(item.clone());
            }
            if keys.len() > 1 {
                set(&mut merged, &keys, &identity, None);
            }
            set(&mut merged, &keys, &identity, Some(item));
        }
        Ok(merged)
    }

    /// Those of the patch first. Two that differ only in a key that one lacks become the fuller.
    fn identities(&self) -> Vec<Identity> {
        let mut seen = HashSet::default();
        let of = |item: &Node| {
            self.keys.iter().map(|key| key_of(item, key).into()).collect::<Identity>()
        };
        let items = self.new.iter().flatten().chain(&self.old);
        let mut identities: Vec<Identity> =
            items.map(of).filter(|identity| seen.insert(identity.clone())).collect();
        for first in 0..identities.len() {
            let ours = identities[first].clone();
            for second in 0..identities.len() {
                let pairs = || ours.iter().zip(&identities[second]);
                if pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty())
                    && pairs().any(|(a, b)| a == b)
                {
                    let fuller: Identity =
                        pairs().map(|(a, b)| if a.is_empty() { b } else { a }.clone()).collect();
                    identities[first].clone_from(&fuller);
                    identities[second] = fuller;
                }
            }
        }
        identities
    }

    /// Merges the first item of each list that has `identity`, and leaves the result in the old.
    fn merge_one(
        &mut self,
        keys: &[&str],
        identity: &[Text],
        shape: Cursor<'_>,
    ) -> Result<Option<Node>> {
        let is_blank = identity.iter().all(Text::is_empty);
        let has_it = |item: &Node| {
            let mut wanted =
                keys.iter().zip(identity).filter(|(_, value)| is_blank || !value.is_empty());
            wanted.all(|(key, value)| item.get(key).is_some_and(|found| found.written() == value))
        };
        let place = self.old.iter().position(has_it);
        let old = place.map(|place| self.old[place].clone());
        let (onto, patch) = match &mut self.new {
            Some(new) => (
                old.as_ref().map_or(Onto::Absent, Onto::Node),
                new.iter_mut().find(|item| has_it(item)),
            ),
            None => (Onto::Itself, place.map(|place| &mut self.old[place])),
        };
        let merged = match (patch, &old) {
            // The old item stays in its list, from where it is written back unless it is removed first.
            (Some(patch), Some(_))
                if matches!(onto, Onto::Node(_)) && directive(patch)? == Directive::Replace =>
            {
                return merge(onto, patch, shape);
            }
            (Some(patch), _) => {
                let merged = merge_item(onto, patch, keys, shape)?;
                patch.take(DIRECTIVE);
                merged
            }
            (None, Some(old)) => Some(tidy(old, shape)?.unwrap_or_else(|| old.clone())),
            (None, None) => None,
        };
        if let (Some(place), Some(merged)) = (place, &merged) {
            self.old[place] = merged.clone();
        }
        Ok(merged.filter(|merged| !merged.is_vacant()))
    }
}

/// Puts `item` in the place of each that has `identity`, or else at the end; `None` removes them.
/// Quirks (`yaml.ElementSetter`): an empty value matches any, and with no values all items go.
fn set(list: &mut Vec<Node>, keys: &[&str], identity: &[Text], item: Option<Node>) {
    let mut is_placed = false;
    list.retain_mut(|present| {
        if is_hollow(present) || identity.is_empty() {
            return false;
        }
        let has = |(key, value): (&&str, &Text)| {
            present.get(key).is_some_and(|found| value.is_empty() || found.written() == value)
        };
        if !keys.iter().zip(identity).all(has) {
            return true;
        }
        is_placed = true;
        item.iter().for_each(|item| present.clone_from(item));
        item.is_some()
    });
    list.extend(item.filter(|item| !is_placed && !item.is_null()));
}
