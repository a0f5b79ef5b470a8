//! What the author of a field that a schema lacks most likely meant.

use std::iter::successors;

use super::Drift;
use super::budget::Budget;
use super::schema::{Schema, Type};
use crate::kube::DropReason;
use crate::text::Text;
use crate::yaml::{Entry, FieldPath, Node, Step};

/// A map in the object, within those that hold it.
pub struct Level<'l> {
    pub map: &'l Node,
    pub schema: &'l Schema,
    pub outer: Option<&'l Level<'l>>,
}

/// `entry` is at `field`, in `level`. A guess makes an error of a field that a catalogue lacks, so
/// there it must fit the value too.
pub fn suggest(
    entry: &Entry,
    field: &FieldPath,
    level: &Level,
    drift: Drift,
    budget: &Budget,
) -> DropReason {
    let suits = |schema: &Schema| drift != Drift::Published || has_shape(&entry.value, schema);
    let unused = level.schema.properties.iter().filter(|(name, _)| level.map.get(name).is_none());
    let names = unused.filter(|(_, schema)| suits(schema)).map(|(name, _)| name.as_str());
    match budget.nearest(&entry.key, names) {
        Some(name) => DropReason::Misspelt(name.into()),
        None => home(&entry.key, field, level, &suits)
            .map_or(DropReason::Unknown, DropReason::Misplaced),
    }
}

/// Whether a value has the type, and a map the fields, that a schema wants.
fn has_shape(value: &Node, schema: &Schema) -> bool {
    let is_known = |entry: &Entry| schema.entry(&entry.key).is_some();
    let kinds = schema.kind.zip(Type::of(value)).filter(|_| !value.is_unknown());
    kinds.is_none_or(|(wanted, actual)| wanted.admits(actual))
        && (schema.properties.is_empty()
            || value.entries().is_empty()
            || value.entries().iter().any(is_known))
        && (schema.any_of.is_empty() || schema.any_of.iter().any(|branch| has_shape(value, branch)))
        && value.items().first().is_none_or(|item| has_shape(item, schema.item()))
}

/// Where a field of this name is free nearby: at any level above, up to two levels down, or in
/// a map above that has the name of this one.
fn home(
    key: &Text,
    field: &FieldPath,
    level: &Level,
    suits: &impl Fn(&Schema) -> bool,
) -> Option<FieldPath> {
    // The path of each level is that of the field, up to one of its keys.
    let keys = field.0.iter().enumerate().rev().filter(|(_, step)| matches!(step, Step::Key(_)));
    let mut places =
        successors(Some(level), |level| level.outer).zip(keys).map(|(level, (end, _))| Spot {
            path: field.0[..end].to_vec(),
            schema: level.schema,
            map: Some(level.map),
        });
    let here = places.next()?;
    let grandchildren = here.children().flat_map(|child| child.children().collect::<Vec<_>>());
    let is_free = |spot: &Spot| {
        spot.schema.property(key).is_some_and(suits)
            && spot.map.is_none_or(|map| map.get(key).is_none())
    };
    let above: Vec<Spot> = places.collect();
    let namesakes: Vec<Spot> = (above.iter().flat_map(Spot::children))
        .filter(|spot| spot.path.last() == here.path.last() && spot.path != here.path)
        .collect();
    let mut spots = above.into_iter().chain(here.children()).chain(grandchildren).chain(namesakes);
    let Spot { mut path, .. } = spots.find(is_free)?;
    path.push(Step::Key(key.clone()));
    Some(FieldPath(path))
}

/// A map that the schema allows, written or not.
struct Spot<'s> {
    path: Vec<Step>,
    schema: &'s Schema,
    map: Option<&'s Node>,
}

impl<'s> Spot<'s> {
    /// A list stands for its first item.
    fn children(&self) -> impl Iterator<Item = Self> {
        let fields = self.schema.properties.iter().filter(|(name, _)| name != "status");
        fields.map(|(name, schema)| {
            let mut path = [&self.path[..], &[Step::Key(name.clone())]].concat();
            let written = self.map.and_then(|map| map.get(name));
            let Some(schema) = schema.items.as_deref() else {
                return Self { path, schema, map: written };
            };
            let item = written.and_then(|list| list.items().first());
            path.push(item.map_or(Step::Index(0), |item| Step::item(0, item)));
            Self { path, schema, map: item }
        })
    }
}
