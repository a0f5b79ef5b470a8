//! Which item of one list is which item of another.

use std::hash::Hash;

use crate::kustomize::object::json;
use crate::text::{HashMap, Text};
use crate::yaml::{Entry, Node};

/// The keys by which kustomize merges items, each before any that the same item may also have.
const MERGE_KEYS: [&str; 9] = [
    "mountPath",
    "devicePath",
    "containerPort",
    "port",
    "ip",
    "topologyKey",
    "uid",
    "name",
    "type",
];

/// The fields by which people know an item.
const NAMING_KEYS: [&[&str]; 12] = [
    &["name"],
    &["metadata", "name"],
    &["mountPath"],
    &["containerPort"],
    &["port"],
    &["host"],
    &["path"],
    &["key"],
    &["secretKey"],
    &["alert"],
    &["configMapRef", "name"],
    &["secretRef", "name"],
];

/// The key by which kustomize would merge an item, and its value.
pub fn merge_key(item: &Node) -> Option<(&'static str, &str)> {
    MERGE_KEYS.into_iter().find_map(|key| Some((key, item.get(key)?.written())))
}

/// [`merge_key`] with the second key of a port or a spread constraint.
pub fn full_key(item: &Node) -> Option<(&str, &str)> {
    let second = item.get("protocol").or_else(|| item.get("whenUnsatisfiable"));
    Some((merge_key(item)?.1, second.map_or("TCP", Node::written)))
}

/// The scalar by which people know an item, which may be the item itself.
fn naming(item: &Node) -> Option<&Node> {
    let named = NAMING_KEYS.into_iter().filter_map(|keys| item.at(keys));
    named.chain([item]).find(|node| node.text().is_some())
}

pub fn name(item: &Node) -> Option<&str> {
    naming(item).map(Node::written)
}

/// [`name`], for a message.
pub fn shown_name(item: &Node) -> Option<Text> {
    Some(naming(item)?.as_scalar()?.shown().into())
}

pub fn content(item: &Node) -> String {
    let mut content = String::new();
    json::write(item, None, &mut content);
    content
}

/// Whether an item refers to a name that no object can have, such as `SET_IN_OVERLAY`.
pub fn is_placeholder(item: &Node) -> bool {
    let names = ["configMapRef", "secretRef"].map(|key| item.text_at(&[key, "name"]));
    names.iter().any(|name| name.contains(char::is_uppercase))
}

pub fn keys(item: &Node) -> impl Iterator<Item = &str> {
    item.entries().iter().map(|entry| entry.key.as_str())
}

/// Whether `new` reads as a patch of `old`, not as its replacement: it has no image where that has
/// one, or it lacks more fields than it adds.
pub fn is_sketch(new: &Node, old: &Node) -> bool {
    fn lacks(ours: &Node, theirs: &Node) -> usize {
        let pairs = Entry::join(ours.entries(), theirs.entries()).into_iter();
        let lacking = pairs.map(|pair| match pair {
            (Some(ours), Some(theirs)) => lacks(&ours.value, &theirs.value),
            (ours, _) => usize::from(ours.is_none()),
        });
        lacking.sum()
    }
    (old.get("image").is_some() && new.get("image").is_none()) || lacks(new, old) > lacks(old, new)
}

/// Pairs each old item with at most one new item, by one likeness after another.
pub struct Pairing<'a> {
    old: &'a [Node],
    pub successors: Vec<Option<&'a Node>>,
    pub unclaimed: Vec<&'a Node>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a [Node], new: &'a [Node]) -> Self {
        Self { old, successors: vec![None; old.len()], unclaimed: new.iter().collect() }
    }

    /// Pairs, in order, those that are left and have equal keys. Gives how many that were.
    pub fn by<K: Eq + Hash>(&mut self, key: impl Fn(&'a Node) -> Option<K>) -> usize {
        let before = self.unclaimed.len();
        if before == 0 || self.successors.iter().all(Option::is_some) {
            return 0;
        }
        let mut places: HashMap<K, Vec<usize>> = HashMap::default();
        for (place, item) in self.unclaimed.iter().enumerate().rev() {
            key(item).into_iter().for_each(|key| places.entry(key).or_default().push(place));
        }
        let mut left: Vec<_> = self.unclaimed.drain(..).map(Some).collect();
        for (item, successor) in self.old.iter().zip(&mut self.successors) {
            *successor = successor.or_else(|| left[places.get_mut(&key(item)?)?.pop()?].take());
        }
        self.unclaimed.extend(left.into_iter().flatten());
        before - self.unclaimed.len()
    }
}
