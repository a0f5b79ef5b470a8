//! From the manifest to the object that the server validates: merged with the live one, defaulted
//! and pruned. Untouched parts stay shared with the manifest.

use std::convert::Infallible;

use super::budget::{Budget, Exhausted};
use super::schema::{Identity, ListType, OBJECT_FIELDS, Schema, Type, respelt};
use crate::kube::Client;
use crate::kube::checks::toolkit::has_unknown_key;
use crate::repo::Origin;
use crate::text::HashMap;
use crate::yaml::{Entry, Node};

/// Which of a map's nulls are gone by the time that the server validates it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    Kept,
    DroppedUnlessNullable,
    Dropped,
}

impl Nulls {
    pub fn of(client: Client) -> Self {
        match client {
            _ if client.is_server_side() => Self::Kept,
            _ if client.patches() => Self::Dropped,
            _ => Self::DroppedUnlessNullable,
        }
    }

    fn drops(self, entry: &Entry, schema: &Schema) -> bool {
        let is_nullable = || schema.entry(&entry.key).is_none_or(|field| field.nullable);
        entry.value.is_null()
            && (self == Self::Dropped || self == Self::DroppedUnlessNullable && !is_nullable())
    }
}

/// The object with its defaults, and without the unknown fields that got past decoding.
pub fn stored(object: &Node, schema: &Schema, nulls: Nulls, budget: &Budget) -> Node {
    settle(object, schema, nulls, budget).ok().flatten().unwrap_or_else(|| object.clone())
}

/// `None` if the node stays as it is.
fn settle(
    node: &Node,
    schema: &Schema,
    nulls: Nulls,
    budget: &Budget,
) -> Result<Option<Node>, Exhausted> {
    budget.spend(1)?;
    if let (true, false, Some(default)) = (node.is_null(), schema.nullable, &schema.default) {
        return Ok(Some(default_of(default, schema, budget)));
    }
    if node.as_scalar().is_some() {
        return Ok(respelt(node));
    }
    let mut changed = node.rewrite_children(|entry, child| {
        let inner = match entry {
            Some(entry) => schema.entry(&entry.key).filter(|_| !is_own(&entry.key, schema)),
            None => schema.items.as_deref(),
        };
        inner.map_or(Ok(None), |inner| settle(child, inner, nulls, budget))
    })?;
    let goes = |entry: &Entry| is_pruned(entry, schema) || nulls.drops(entry, schema);
    remove_entries(node, &mut changed, goes);
    for (name, field, default) in schema.defaults().filter(|_| node.as_map().is_some()) {
        budget.spend(node.entries().len() / 4)?;
        if changed.as_ref().unwrap_or(node).get(name).is_none() {
            changed
                .get_or_insert_with(|| node.clone())
                .put(name, default_of(default, field, budget));
        }
    }
    Ok(changed)
}

/// Removes entries from the changed copy of `node`, which is made only if one goes.
fn remove_entries(node: &Node, changed: &mut Option<Node>, goes: impl Fn(&Entry) -> bool) {
    if changed.as_ref().unwrap_or(node).entries().iter().any(&goes)
        && let Some(map) = changed.get_or_insert_with(|| node.clone()).as_map_mut()
    {
        map.entries.retain(|entry| !goes(entry));
    }
}

fn is_own(key: &str, schema: &Schema) -> bool {
    (schema.is_root || schema.embedded) && OBJECT_FIELDS.contains(&key)
}

fn is_pruned(entry @ Entry { key, .. }: &Entry, schema: &Schema) -> bool {
    let is_closed = !schema.preserves_unknown && schema.kind == Some(Type::Object);
    is_closed && schema.entry(key).is_none() && !is_own(key, schema) && !has_unknown_key(entry)
}

/// The first field anywhere in a value that the server would not store.
pub fn first_pruned<'n>(node: &'n Node, schema: &Schema) -> Option<&'n Entry> {
    let in_entry = |entry: &'n Entry| match schema.entry(&entry.key) {
        Some(field) if !is_own(&entry.key, schema) => first_pruned(&entry.value, field),
        _ => is_pruned(entry, schema).then_some(entry),
    };
    let in_items = || node.items().iter().find_map(|item| first_pruned(item, schema.item()));
    node.entries().iter().find_map(in_entry).or_else(in_items)
}

fn default_of(default: &Node, schema: &Schema, budget: &Budget) -> Node {
    let value = stored(default, schema, Nulls::Kept, budget);
    Node { origin: Origin::NONE, ..value }
}

/// What server-side apply makes of `new` where `old` was applied before, if that is not `new`.
///
/// It takes away the fields that were applied and no longer are. A map that this empties becomes
/// null, though the manifest says `{}`; one in which the server had put defaults keeps those,
/// though the manifest says null. An emptied set or keyed list goes altogether.
pub fn merged(new: &Node, old: &Node, schema: &Schema) -> Option<Node> {
    if new.shares(old) || schema.atomic || new.is_unknown() {
        return None;
    }
    let is_empty = new.as_map().is_some_and(|map| map.entries.is_empty());
    if old.as_map().is_some() && (is_empty || new.is_null()) {
        let keeps_defaults = schema.defaults().any(|(name, ..)| old.get(name).is_none());
        return match (keeps_defaults, is_empty && !old.entries().is_empty()) {
            (true, _) => Some(Node::map(Vec::new(), new.origin)),
            (false, true) => Some(Node::null(new.origin)),
            (false, false) => None,
        };
    }
    let earlier = Counterparts::new(old, schema);
    let Ok(mut changed) = new.rewrite_children(|entry, child| {
        let counterpart = match entry {
            Some(Entry { key, .. }) => earlier.of_key(key).zip(schema.entry(key)),
            None => earlier.of_item(child).zip(Some(schema.item())),
        };
        Ok::<_, Infallible>(counterpart.and_then(|(old, schema)| merged(child, old, schema)))
    });
    let is_emptied = |entry: &Entry| {
        entry.value.as_list().is_some_and(<[_]>::is_empty)
            && schema.entry(&entry.key).is_some_and(|list| list.list != ListType::Atomic)
            && earlier.of_key(&entry.key).is_some_and(|old| !old.items().is_empty())
    };
    remove_entries(new, &mut changed, is_emptied);
    changed
}

/// Finds what a child was in the live object. Items have a counterpart only in a keyed list.
pub struct Counterparts<'a> {
    schema: &'a Schema,
    by_key: HashMap<&'a str, &'a Node>,
    by_identity: HashMap<Identity<'a>, &'a Node>,
}

impl<'a> Counterparts<'a> {
    pub fn new(old: &'a Node, schema: &'a Schema) -> Self {
        let entries = old.entries().iter();
        let items = old.items().iter().filter(|_| schema.is_keyed_list());
        Self {
            schema,
            by_key: entries.map(|entry| (entry.key.as_str(), &entry.value)).collect(),
            by_identity: items.map(|item| (schema.identity(item), item)).collect(),
        }
    }

    pub fn of_key(&self, key: &str) -> Option<&'a Node> {
        self.by_key.get(key).copied()
    }

    pub fn of_item(&self, item: &Node) -> Option<&'a Node> {
        let any = !self.by_identity.is_empty();
        let by_identity: &HashMap<Identity, &'a Node> = &self.by_identity;
        any.then(|| by_identity.get(&self.schema.identity(item)).copied())?
    }
}
