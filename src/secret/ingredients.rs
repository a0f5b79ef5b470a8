//! The values in a unit's definition, and in the ConfigMaps that it reads, that have gone into its
//! Secrets. They are known by their text, so it is all one whether a variable, a template or a
//! chart took them there.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, Match};

use super::finder::DISTINCTIVE;
use crate::fleet::{Cluster, Need, Role, Unit};
use crate::text::{HashSet, Text};
use crate::yaml::Node;

pub struct Ingredient<'a> {
    pub node: &'a Node,
    /// It is one of the few values that the definition gives to be substituted.
    pub is_variable: bool,
}

/// The variables that a definition sets itself.
pub fn variables(unit: &Unit) -> impl Iterator<Item = &Node> {
    let maps = unit.setting(Role::Variables).into_iter().flat_map(|it| it.value.children());
    maps.flat_map(Node::entries).map(|entry| &entry.value)
}

pub fn of<'a>(cluster: &'a Cluster, unit: &'a Unit, secrets: &[Text]) -> Vec<Ingredient<'a>> {
    let sources = unit.awaited(Need::Values).filter(|source| source.id.is("", "ConfigMap"));
    let data = sources.filter_map(|source| cluster.catalog.get(&source.id)?.get("data"));
    let spec = unit.definition.iter().filter_map(|definition| definition.node.get("spec"));
    // This leaves out the empty ones too.
    let is_private = |input: &&Node| !unit.name.contains(input.written());
    let inputs: Vec<&Node> = spec.chain(data).flat_map(Node::scalars).filter(is_private).collect();
    let variables: HashSet<&str> = variables(unit).map(Node::written).collect();

    let texts = Vec::from_iter(BTreeSet::from_iter(inputs.iter().map(|input| input.written())));
    let search = AhoCorasick::new(&texts).expect("the texts come from files of bounded size");
    let mut used = HashSet::default();
    for secret in secrets {
        // Any other short text says something only as a whole value, or as a URL's password.
        let is_telling = |hit: &Match| {
            hit.len() >= DISTINCTIVE.min(secret.len())
                || secret[hit.end()..].starts_with('@')
                || variables.contains(&secret[hit.range()])
        };
        let hits = search.find_overlapping_iter(secret.as_str()).filter(is_telling);
        used.extend(hits.map(|hit| &secret[hit.range()]));
    }
    let inputs = inputs.into_iter().filter(|input| used.contains(input.written()));
    inputs
        .map(|node| Ingredient { node, is_variable: variables.contains(node.written()) })
        .collect()
}
