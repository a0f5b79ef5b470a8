//! Texts that a Secret holds, and that are no secret, since reports could not do without them.

use super::Haystack;
use super::finder::{Finder, Needle};
use crate::fleet::{Object, Unit};
use crate::text::{HashSet, Text};
use crate::yaml::Node;

/// A Secret may well hold the name of a Service or a namespace.
pub fn names_among<'a>(needles: &[Needle], units: impl Iterator<Item = &'a Unit>) -> HashSet<Text> {
    if needles.is_empty() {
        return HashSet::default();
    }
    let finder = Finder::new(needles.to_vec());
    let objects = units.flat_map(|unit| &unit.render.objects);
    let names = objects.flat_map(names).filter(|name| !name.any_scalar(&|scalar| scalar.secret));
    let found = names.flat_map(|name| finder.find(name.written(), Haystack::Data));
    found.map(|(_, needle)| needle.text.clone()).collect()
}

/// The Secret for a repository has its address, as has each unit that builds from there.
pub fn addresses_among<'a>(
    texts: &HashSet<Text>,
    units: impl Iterator<Item = &'a Unit>,
) -> Vec<Text> {
    let definitions =
        units.filter(|_| !texts.is_empty()).filter_map(|unit| unit.definition.as_ref());
    let values = definitions.flat_map(|definition| definition.node.scalars());
    let values = values.filter_map(Node::as_scalar).filter(|value| !value.secret);
    let is_address = |text: &&Text| {
        text.contains('.')
            && text.contains('/')
            && !text.contains(['?', '='])
            && !has_password(text)
    };
    values
        .map(|value| &value.text)
        .filter(|text| texts.contains(*text))
        .filter(is_address)
        .cloned()
        .collect()
}

fn has_password(address: &str) -> bool {
    let user = address.rsplit("//").next().and_then(|rest| rest.split_once('@'));
    user.is_some_and(|(user, _)| user.contains(':'))
}

pub fn names(object: &Object) -> impl Iterator<Item = &Node> {
    let metadata = object.node.get("metadata");
    ["name", "namespace"].into_iter().filter_map(move |key| metadata?.get(key))
}
