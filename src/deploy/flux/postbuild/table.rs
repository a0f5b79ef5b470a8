//! The variables of one ConfigMap, Secret or `substitute` map. Any number of units share one.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::grammar::Lookup;
use crate::deploy::{Lookups, Options};
use crate::go;
use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::text::{Dictionary, HashMap, Text};
use crate::yaml::{Entry, Node};

pub struct Table {
    /// What it was read from, which is quicker to compare.
    source: Node,
    pub(super) values: BTreeMap<Text, Lookup>,
    /// One key that is no identifier fails the build, even if nothing uses it.
    pub(super) bad_name: Option<(Text, Origin)>,
    names: OnceLock<Dictionary>,
}

/// How the values of a map are written.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    Public,
    Secret,
    SecretInBase64,
}

/// The tables of one walk of a cluster, each read once.
pub struct Tables {
    read: HashMap<ObjectId, Arc<Table>>,
    /// What the user says of variables that are not known.
    pub(super) given: Arc<BTreeMap<Text, Text>>,
}

impl Tables {
    pub fn new(options: &Options) -> Self {
        Self { read: HashMap::default(), given: Arc::new(options.variables.clone()) }
    }

    pub(super) fn get(&mut self, id: &ObjectId, lookups: &mut Lookups) -> Option<Arc<Table>> {
        if !self.read.contains_key(id) {
            self.read.insert(id.clone(), Arc::new(Table::of_object(id, &lookups.get(id)?)));
        }
        self.read.get(id).cloned()
    }
}

impl Table {
    pub(super) fn inline(map: &Node) -> Self {
        Self::new(map, [(Some(map), Values::Public)])
    }

    fn of_object(id: &ObjectId, object: &Node) -> Self {
        let [data, text] = match id.kind.as_str() {
            "Secret" => [Values::SecretInBase64, Values::Secret],
            _ => [Values::Public; 2],
        };
        Self::new(object, [(object.get("data"), data), (object.get("stringData"), text)])
    }

    fn new<const N: usize>(source: &Node, maps: [(Option<&Node>, Values); N]) -> Self {
        let entries = || {
            let maps = maps.into_iter().filter_map(|(map, values)| Some((map?, values)));
            maps.flat_map(|(map, values)| map.entries().iter().map(move |entry| (entry, values)))
        };
        let bad = entries().find(|(entry, _)| !is_identifier(&entry.key));
        Self {
            source: source.clone(),
            values: entries().map(|(at, values)| (at.key.clone(), value(at, values))).collect(),
            bad_name: bad.map(|(entry, _)| (entry.key.clone(), entry.key_origin)),
            names: OnceLock::new(),
        }
    }

    pub(super) fn nearest(&self, name: &str) -> Option<&str> {
        self.names.get_or_init(|| self.values.keys().cloned().collect()).nearest(name)
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.source.shares(&other.source) || self.values == other.values
    }
}

fn value(Entry { value, .. }: &Entry, values: Values) -> Lookup {
    let text = value.text().map(|text| text.replace('\n', "")).unwrap_or_default();
    let text = if values == Values::SecretInBase64 { decode(&text) } else { Some(text) };
    let is_secret = values != Values::Public || value.any_scalar(&|scalar| scalar.secret);
    match text.filter(|_| !value.is_unknown()) {
        Some(text) => Lookup::Known { text: text.into(), is_secret },
        None => Lookup::Unknown,
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|char| char.is_ascii_alphanumeric() || char == '_')
}

fn decode(base64: &str) -> Option<String> {
    let bytes = go::decode_base64(base64)?;
    Some(String::from_utf8_lossy(&bytes).replace('\n', ""))
}
