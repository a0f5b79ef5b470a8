//! The sets of values that a ResourceSet's templates run on.

use std::collections::BTreeMap;

use super::GROUP;
use super::set::ResourceSet;
use crate::deploy::{Lookups, selector};
use crate::fleet::Reference;
use crate::kube::ObjectId;
use crate::kustomize::BuildError;
use crate::limits;
use crate::repo::Origin;
use crate::template;
use crate::text::Text;
use crate::yaml::{Entry, Node};

pub const PROVIDER: &str = "ResourceSetInputProvider";

/// What one entry of `inputsFrom` comes to.
#[derive(PartialEq)]
pub enum Provider {
    InGit(Node),
    /// One that is named, or any that a selector may find, is made outside the repository.
    Outside {
        wanted: Node,
        is_named: bool,
    },
}

pub struct Input {
    pub values: Node,
    /// It stands for however many a service outside git gives, perhaps none.
    pub is_open: bool,
}

/// The id under which the catalog lists a namespace's providers.
pub fn all_providers_in(namespace: &str) -> ObjectId {
    ObjectId::new(GROUP, "ResourceSetInputProviderList", namespace, "")
}

pub fn named_providers(set: &ResourceSet) -> impl Iterator<Item = Reference> {
    let named = set.items("inputsFrom").iter().filter(|entry| entry.get("name").is_some());
    named.map(|entry| Reference::new(entry, GROUP, PROVIDER, &set.0.id))
}

/// Those in git come first, each once and by name, as the operator takes them.
pub fn providers(set: &ResourceSet, lookups: &mut Lookups) -> Vec<Provider> {
    let namespace = &set.0.id.namespace;
    let (mut in_git, mut outside) = (BTreeMap::new(), Vec::new());
    for entry in set.items("inputsFrom") {
        let name = entry.text_at(&["name"]);
        let mut is_sure = true;
        let found: Vec<Node> = match entry.get("selector").filter(|_| name.is_empty()) {
            None => Vec::from_iter(lookups.get(&ObjectId::new(GROUP, PROVIDER, namespace, name))),
            Some(wanted) => {
                let all = lookups.get(&all_providers_in(namespace));
                let is_selected = |provider: &&Node| {
                    let answer = selector::selects(wanted, &|key| {
                        provider.at(&["metadata", "labels", key]).cloned()
                    });
                    is_sure &= answer.is_some();
                    answer == Some(true)
                };
                all.iter().flat_map(Node::items).filter(is_selected).cloned().collect()
            }
        };
        if found.is_empty() || !is_sure {
            outside.push(Provider::Outside { wanted: entry.clone(), is_named: !name.is_empty() });
        }
        in_git.extend(found.into_iter().map(|node| (ObjectId::of(&node).name, node)));
    }
    in_git.into_values().map(Provider::InGit).chain(outside).collect()
}

pub fn is_static(provider: &Node) -> bool {
    provider.text_at(&["spec", "type"]) == "Static"
}

pub fn combine(set: &ResourceSet, providers: &[Provider]) -> Result<Vec<Input>, BuildError> {
    let own = &set.0.id;
    let inline = set.items("inputs").iter().enumerate().map(|(index, values)| {
        let id = values
            .get("id")
            .cloned()
            .unwrap_or_else(|| template::unknown(&format!("inputs.{index}.id")));
        Input {
            values: values.with("id", id).with("provider", described(own)),
            is_open: values.is_unknown(),
        }
    });
    let mut groups = vec![(own.name.clone(), inline.collect())];
    for provider in providers {
        groups.extend(match provider {
            Provider::InGit(node) => Some((ObjectId::of(node).name, vec![exported(node)])),
            Provider::Outside { .. } => None,
        });
    }
    match set.field("inputStrategy").map(|strategy| strategy.text_at(&["name"])) {
        Some("Permute") => product(set, groups),
        _ => Ok(groups.into_iter().flat_map(|(_, inputs)| inputs).collect()),
    }
}

/// A provider's id comes from its uid, or from what it finds.
fn exported(provider: &Node) -> Input {
    let id = ObjectId::of(provider);
    let mut values =
        provider.at(&["spec", "defaultValues"]).map_or(Vec::new(), |at| at.entries().to_vec());
    values.retain(|entry| entry.key != "id" && entry.key != "provider");
    values.push(Entry::new("id", template::unknown(&format!("{}.id", id.name))));
    values.push(Entry::new("provider", described(&id)));
    let is_open = !is_static(provider);
    Input {
        values: if is_open {
            template::open(values, &id.name)
        } else {
            Node::map(values, Origin::NONE)
        },
        is_open,
    }
}

fn described(id: &ObjectId) -> Node {
    let fields = serde_json::json!({
        "apiVersion": format!("{GROUP}/v1"), "kind": id.kind, "name": id.name, "namespace": id.namespace,
    });
    Node::from_json(&fields, Origin::NONE)
}

/// One input for each choice of one from every group, each choice under its group's name.
fn product(
    set: &ResourceSet,
    mut groups: Vec<(Text, Vec<Input>)>,
) -> Result<Vec<Input>, BuildError> {
    groups.retain(|(_, inputs)| !inputs.is_empty());
    let size = groups.iter().try_fold(1_usize, |size, (_, inputs)| size.checked_mul(inputs.len()));
    if size.is_none_or(|size| size.saturating_mul(groups.len()) > limits::PERMUTED_VALUES) {
        let message =
            format!("the permuted inputs pass the limit of {} values", limits::PERMUTED_VALUES);
        return Err(BuildError::new(set.origin_of("inputStrategy"), message).help("Split the set."));
    }
    let choose = |mut number: usize| {
        let mut entries = vec![Entry::new("id", template::unknown(&format!("inputs.{number}.id")))];
        let mut is_open = false;
        for (name, inputs) in groups.iter().rev() {
            let chosen = &inputs[number % inputs.len()];
            entries.push(Entry::new(as_key(name), chosen.values.clone()));
            (number, is_open) = (number / inputs.len(), is_open || chosen.is_open);
        }
        Input { values: Node::map(entries, Origin::NONE), is_open }
    };
    Ok((0..size.filter(|_| !groups.is_empty()).unwrap_or(0)).map(choose).collect())
}

/// An object's name as a key that a template can spell.
fn as_key(name: &str) -> String {
    let words =
        name.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
