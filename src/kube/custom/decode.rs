//! The first thing that the server does: fit the object to its type. Under server-side apply what
//! fails here is a 500, which force does not act on. Null fits everything at this stage.

use super::embedded;
use super::flaws::{Flaw, Flaws, shown};
use super::schema::{ListType, OBJECT_FIELDS, Schema, Type};
use super::suggest::{Level, suggest};
use super::wrong_type::wrong_type;
use crate::kube::checks::toolkit::{Place, choice, has_unknown_key};
use crate::kube::{Client, Dropped, FaultKind};
use crate::limits::FAULTS_PER_OBJECT;
use crate::text::HashSet;
use crate::yaml::{Entry, Node};

/// Returns the fields that the schema does not have, whose fate depends on the client.
pub fn decode<'a>(
    object: &'a Node,
    schema: &Schema,
    client: Client,
    flaws: &mut Flaws<'a, '_>,
) -> Vec<Dropped> {
    let mut decoder = Decoder { object, client, flaws, unknown: Vec::new() };
    decoder.value(object, schema, None, false);
    decoder.unknown
}

struct Decoder<'d, 'a, 'b> {
    object: &'a Node,
    client: Client,
    flaws: &'d mut Flaws<'a, 'b>,
    unknown: Vec<Dropped>,
}

impl<'a> Decoder<'_, 'a, '_> {
    /// Where it is `open`, unknown fields pass, to be kept or pruned later. The server hands this
    /// down to all below.
    fn value(&mut self, node: &'a Node, schema: &Schema, outer: Option<&Level>, open: bool) {
        let Some(actual) = Type::of(node).filter(|_| !node.is_unknown()) else { return };
        if !self.flaws.can_visit(node) {
            return;
        }
        if let Some(wanted) = schema.kind.filter(|wanted| !decodes(actual, *wanted, schema)) {
            let flaw = wrong_type(node, wanted, schema, self.flaws.budget);
            return self.flaws.add(Flaw { kind: FaultKind::Malformed, ..flaw });
        }
        let open = open || schema.preserves_unknown;
        match actual {
            Type::Object => self.fields(&Level { map: node, schema, outer }, node, open),
            Type::Array => {
                node.items().iter().for_each(|item| self.value(item, schema.item(), outer, open));
                self.identities(node, schema);
            }
            _ => {}
        }
    }

    fn fields(&mut self, level: &Level, map: &'a Node, open: bool) {
        let schema = level.schema;
        for entry in map.entries() {
            let key = entry.key.as_str();
            // Metadata is judged apart, and Flux sends no status.
            if schema.is_root && (OBJECT_FIELDS.contains(&key) || key == "status") {
                continue;
            }
            if schema.embedded
                && let Some(field) = embedded::SCHEMA.property(key)
            {
                self.value(&entry.value, field, Some(level), false);
            } else if let Some(field) = schema.entry(key) {
                self.value(&entry.value, field, Some(level), open);
            } else if !open && !schema.properties.is_empty() && !has_unknown_key(entry) {
                self.unknown_field(entry, level);
            }
        }
    }

    fn unknown_field(&mut self, entry: &'a Entry, level: &Level) {
        let budget = self.flaws.budget;
        let _ = budget.spend(level.schema.properties.len() * (1 + level.map.entries().len() / 4));
        if self.flaws.can_visit(&entry.value) && self.unknown.len() < FAULTS_PER_OBJECT {
            let Place { field, origin, .. } = Place::of(&entry.value, self.object);
            if self.unknown.iter().all(|earlier| earlier.field != field) {
                let reason = suggest(entry, &field, level, self.flaws.drift, budget);
                self.unknown.push(Dropped { field, origin, reason });
            }
        }
    }

    /// The items of a set or a keyed list must differ.
    fn identities(&mut self, list: &'a Node, schema: &Schema) {
        if schema.list == ListType::Atomic {
            return;
        }
        let mut seen = HashSet::default();
        for item in list.items().iter().filter(|item| !is_uncertain(item, &schema.list)) {
            let identity = schema.identity(item);
            if self.flaws.budget.spend(identity.len()).is_err() {
                return;
            }
            let problem = match &schema.list {
                _ if !self.client.is_server_side() && identity.iter().all(Option::is_none) => {
                    continue;
                }
                _ if item.is_null() => "must not be null".to_owned(),
                ListType::Set if item.as_scalar().is_none() => {
                    "must be a single value: server-side apply knows no sets of maps or lists"
                        .to_owned()
                }
                ListType::Map(keys) if identity.iter().all(Option::is_none) => {
                    format!("must have {}, which tells the items apart", choice(keys))
                }
                _ if seen.insert(identity) => continue,
                ListType::Map(keys) => {
                    format!("has the same `{}` as an earlier item", keys.join("` and `"))
                }
                _ => format!("repeats {}, which must be unique", shown(item)),
            };
            self.flaws.add(Flaw::new(FaultKind::Malformed, item, problem));
        }
    }
}

/// Some mismatches pass here and are refused by validation, with a 422.
fn decodes(actual: Type, wanted: Type, schema: &Schema) -> bool {
    match wanted {
        Type::IntOrString => true,
        Type::Integer => Type::Number.admits(actual),
        Type::String if !matches!(schema.format.as_str(), "" | "byte") => {
            !matches!(actual, Type::Object | Type::Array)
        }
        _ => wanted.admits(actual),
    }
}

fn is_uncertain(item: &Node, list: &ListType) -> bool {
    let ListType::Map(keys) = list else { return item.is_unknown() };
    let hides_key = |e: &Entry| has_unknown_key(e) || e.value.is_unknown() && keys.contains(&e.key);
    item.is_unknown() || item.entries().iter().any(hides_key)
}
