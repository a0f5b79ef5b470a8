//! The checks of a schema, which end in a 422.

use std::slice;

use super::cel;
use super::flaws::{Flaw, Flaws, shown};
use super::schema::{Bound, OBJECT_FIELDS, Schema, Type, number};
use super::store::Counterparts;
use super::wrong_type::wrong_type;
use super::{Drift, embedded, formats};
use crate::kube::FaultKind;
use crate::kube::checks::toolkit::{choice, has_unknown_key, same};
use crate::text::count;
use crate::yaml::Node;

/// How many of an `enum`'s values a message lists.
const MOST_CHOICES_SHOWN: usize = 16;

/// Checks a stored value and all in it. `old` is what the live object has in its place.
pub fn validate<'a>(
    node: &'a Node,
    old: Option<&'a Node>,
    schema: &'a Schema,
    flaws: &mut Flaws<'a, '_>,
) {
    if node.is_unknown() {
        flaws.doubts += 1;
        return cel::enforce_constancy(node, old, schema, flaws);
    }
    if !flaws.can_visit(node) {
        return;
    }
    let start = flaws.found.len();
    check(node, old, schema, flaws);
    // Ratcheting: a value that has not changed may break a schema that has.
    if flaws.found.len() > start && old.is_some_and(|old| is_unchanged(node, old)) {
        let found = flaws.found.split_off(start);
        flaws.found.extend(found.into_iter().filter(|flaw| flaw.firm));
    }
}

fn is_unchanged(node: &Node, old: &Node) -> bool {
    node == old || (old.any_scalar(&|scalar| scalar.unknown) && same(Some(node), Some(old)))
}

fn check<'a>(node: &'a Node, old: Option<&'a Node>, schema: &'a Schema, flaws: &mut Flaws<'a, '_>) {
    let Some(actual) = Type::of(node) else {
        return match schema.kind.filter(|_| !schema.nullable) {
            Some(Type::Array) => flaws.add(null_list(node)),
            Some(wanted) => flaws.add(wrong_type(node, wanted, schema, flaws.budget)),
            None => choices(node, schema, flaws),
        };
    };
    if let Some(wanted) = schema.kind.filter(|wanted| !wanted.admits(actual)) {
        return flaws.add(wrong_type(node, wanted, schema, flaws.budget));
    }
    let start = flaws.found.len();
    choices(node, schema, flaws);
    match actual {
        Type::Object => map(node, old, schema, flaws),
        Type::Array => list(node, old, schema, flaws),
        Type::String => string(node, schema, flaws),
        _ => bounds(node, schema, flaws),
    }
    alternatives(node, schema, flaws);
    // A rule takes for granted what the schema demands, so on a faulty value it would only add noise.
    if flaws.found.len() == start || old.is_some() {
        cel::enforce(node, old, schema, flaws);
    }
}

fn null_list(node: &Node) -> Flaw<'_> {
    Flaw::new(FaultKind::NullList, node, "must be a list, not null")
        .advising(Some("Remove the line, or write `[]`.".into()))
}

fn choices<'a>(node: &'a Node, schema: &Schema, flaws: &mut Flaws<'a, '_>) {
    let _ = flaws.budget.spend(schema.choices.len());
    if schema.choices.is_empty() || schema.choices.contains(node) {
        return;
    }
    if node.any_scalar(&|scalar| scalar.unknown) {
        flaws.doubts += 1;
        return;
    }
    let words = || schema.choices.iter().filter_map(Node::text).map(|word| word.as_str());
    let near = node.as_str().and_then(|text| flaws.budget.nearest(text, words()));
    if let (None, Some(product)) = (near, flaws.drift.product()) {
        let value = shown(node);
        return flaws.give_up(|| {
            format!("{value} is no choice in the {product} releases that kcheck knows")
        });
    }
    let wanted = match words().count() {
        1..=MOST_CHOICES_SHOWN => choice(words()),
        _ => format!("one of the {} that its CRD lists", count(schema.choices.len(), "value")),
    };
    let flaw = Flaw::invalid(node, format!("must be {wanted}, not {}", shown(node)));
    let flaw = flaw.advising(near.map(|word| format!("Write `{word}`.")));
    flaws.add(Flaw { doubtful: near.is_none(), ..flaw });
}

fn map<'a>(node: &'a Node, old: Option<&'a Node>, schema: &'a Schema, flaws: &mut Flaws<'a, '_>) {
    size(node, node.entries().len(), "field", schema, flaws);
    let _ = flaws.budget.spend(schema.required.len() * node.entries().len() / 4);
    for name in schema.required.iter().filter(|name| node.get(name).is_none()) {
        if node.entries().iter().any(has_unknown_key) {
            flaws.doubts += 1;
        } else if let Drift::Newer(product) = flaws.drift {
            flaws.give_up(|| {
                format!("`{name}` is required in the {product} releases that kcheck knows")
            });
        } else {
            let missing = Flaw::invalid(node, "is required");
            flaws.add(Flaw { below: slice::from_ref(name), doubtful: true, ..missing });
        }
    }
    if schema.embedded {
        embedded::check(node, flaws);
    }
    let earlier = old.map(|old| Counterparts::new(old, schema));
    for entry in node.entries() {
        // The server drops a null in an embedded object's own fields.
        let is_dropped =
            schema.embedded && entry.value.is_null() && OBJECT_FIELDS.contains(&&*entry.key);
        let Some(field) = schema.entry(&entry.key).filter(|_| !is_dropped) else { continue };
        let old = earlier.as_ref().and_then(|earlier| earlier.of_key(&entry.key));
        validate(&entry.value, old, field, flaws);
    }
}

fn list<'a>(node: &'a Node, old: Option<&'a Node>, schema: &'a Schema, flaws: &mut Flaws<'a, '_>) {
    size(node, node.items().len(), "item", schema, flaws);
    let Some(items) = &schema.items else { return };
    let earlier = old.map(|old| Counterparts::new(old, schema));
    for item in node.items() {
        validate(item, earlier.as_ref().and_then(|earlier| earlier.of_item(item)), items, flaws);
    }
}

fn string<'a>(node: &'a Node, schema: &Schema, flaws: &mut Flaws<'a, '_>) {
    let Some(text) = node.text() else { return };
    let _ = flaws.budget.spend(text.len() / 64);
    size(node, text.chars().count(), "character", schema, flaws);
    if let Some(format) = formats::of_schema(&schema.format).filter(|format| !format.accepts(text))
    {
        flaws.add(Flaw::invalid(node, format.complaint(text, &shown(node))));
    }
    let Some(pattern) = &schema.pattern else { return };
    match pattern.is_match(text, flaws.budget) {
        Ok(true) => {}
        Ok(false) => {
            let problem =
                format!("must match `{}`, which {} does not", pattern.source, shown(node));
            flaws.add(Flaw::invalid(node, problem));
        }
        Err(_) => flaws.give_up(|| "kcheck cannot run a pattern of its CRD".into()),
    }
}

fn size<'a>(node: &'a Node, size: usize, unit: &str, schema: &Schema, flaws: &mut Flaws<'a, '_>) {
    let problem = match (schema.least_size, schema.most_size) {
        (Some(1), _) if size == 0 => "must not be empty".to_owned(),
        (Some(least), _) if size < least => format!("must have at least {}", count(least, unit)),
        (_, Some(most)) if size > most => format!("must have at most {}", count(most, unit)),
        _ => return,
    };
    flaws.add(Flaw::invalid(node, problem));
}

fn bounds<'a>(node: &'a Node, schema: &Schema, flaws: &mut Flaws<'a, '_>) {
    let Some(n) = number(node) else { return };
    let is_multiple = |unit: f64| ((n / unit).round() - n / unit).abs() <= 1e-9 * (n / unit).abs();
    let wanted = match (schema.minimum, schema.maximum, schema.multiple_of) {
        (Some(Bound { value, exclusive: true }), ..) if n <= value => format!("more than {value}"),
        (Some(Bound { value, .. }), ..) if n < value => format!("{value} or more"),
        (_, Some(Bound { value, exclusive: true }), _) if n >= value => {
            format!("less than {value}")
        }
        (_, Some(Bound { value, .. }), _) if n > value => format!("{value} or less"),
        (.., Some(unit)) if unit > 0.0 && !is_multiple(unit) => format!("a multiple of {unit}"),
        _ => return,
    };
    flaws.add(Flaw::invalid(node, format!("must be {wanted}, not {}", shown(node))));
}

/// How a value fares against one branch of `anyOf`, `oneOf` or `not`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Yes,
    Perhaps,
    No,
}

fn fit<'a>(node: &'a Node, branch: &'a Schema, flaws: &mut Flaws<'a, '_>) -> Fit {
    let (start, doubts) = (flaws.found.len(), flaws.doubts);
    validate(node, None, branch, flaws);
    match flaws.found.drain(start..).len() {
        0 if flaws.doubts == doubts => Fit::Yes,
        0 => Fit::Perhaps,
        _ => Fit::No,
    }
}

fn alternatives<'a>(node: &'a Node, schema: &'a Schema, flaws: &mut Flaws<'a, '_>) {
    for branch in &schema.all_of {
        validate(node, None, branch, flaws);
    }
    for (branches, most) in [(&schema.any_of, usize::MAX), (&schema.one_of, 1)] {
        let fits: Vec<Fit> = branches.iter().map(|branch| fit(node, branch, flaws)).collect();
        let too_many = fits.iter().filter(|fit| **fit == Fit::Yes).count() > most;
        if too_many || (!fits.is_empty() && fits.iter().all(|fit| *fit == Fit::No)) {
            let amount = if most == 1 { "exactly" } else { "at least" };
            let problem = match demanded_fields(branches) {
                Some(fields) => format!("must have {amount} one of {}", choice(fields)),
                None => format!("must fit {amount} one of the forms that its CRD allows"),
            };
            flaws.add(Flaw {
                doubtful: !too_many && node.as_map().is_some(),
                ..Flaw::invalid(node, problem)
            });
        }
    }
    if let Some(banned) = &schema.not
        && fit(node, banned, flaws) == Fit::Yes
    {
        flaws.add(Flaw::invalid(node, "has a form that its CRD forbids"));
    }
}

/// What each branch requires, if each is about that.
fn demanded_fields(branches: &[Schema]) -> Option<Vec<String>> {
    let fields =
        |branch: &Schema| (!branch.required.is_empty()).then(|| branch.required.join("` with `"));
    branches.iter().map(fields).collect()
}
