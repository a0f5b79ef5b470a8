//! Merging sets of values, and the keys in which two differ.

use crate::repo::Origin;
use crate::text::{HashMap, Text};
use crate::yaml::{Entry, Node};

/// One key that holds no further keys, or a map that is removed whole.
pub struct Edit<'a> {
    pub path: Vec<Text>,
    pub old: Option<&'a Entry>,
    pub new: Option<&'a Entry>,
}

impl Edit<'_> {
    /// Where it is written or, if it is removed, where it was.
    pub fn origin(&self) -> Origin {
        self.new.or(self.old).map_or(Origin::NONE, Entry::origin)
    }

    /// `values` without this edit.
    pub fn undone(&self, values: &Node) -> Node {
        with(values, &self.path, self.old.map(|old| &old.value))
    }
}

/// What is written in the head comes first.
pub fn edits<'a>(old: Option<&'a Node>, new: &'a Node) -> Vec<Edit<'a>> {
    let mut found = Vec::new();
    compare(old.map_or(&[], Node::entries), new.entries(), &[], &mut found);
    found.sort_by_key(|edit| edit.new.is_none());
    found
}

fn compare<'a>(old: &'a [Entry], new: &'a [Entry], above: &[Text], found: &mut Vec<Edit<'a>>) {
    let path = |entry: &Entry| [above, std::slice::from_ref(&entry.key)].concat();
    let mut unmatched: HashMap<&Text, &Entry> = old.iter().map(|at| (&at.key, at)).collect();
    for entry in new {
        let old = unmatched.remove(&entry.key);
        let inner = entry.value.entries();
        if old.is_some_and(|old| old.value == entry.value) {
            continue;
        } else if !inner.is_empty() && old.is_none_or(|old| old.value.as_map().is_some()) {
            compare(old.map_or(&[], |old| old.value.entries()), inner, &path(entry), found);
        } else {
            found.push(Edit { path: path(entry), old, new: Some(entry) });
        }
    }
    let removed = old.iter().filter(|entry| unmatched.contains_key(&entry.key));
    found.extend(removed.map(|old| Edit { path: path(old), old: Some(old), new: None }));
}

/// `values` with the key at `path` set, or else removed.
pub fn with(values: &Node, path: &[Text], value: Option<&Node>) -> Node {
    let Some((key, rest)) = path.split_first() else { return values.clone() };
    let mut entries = values.entries().to_vec();
    let at = entries.iter().position(|entry| entry.key == *key);
    let inner = match at {
        Some(at) if !rest.is_empty() => Some(with(&entries[at].value, rest, value)),
        _ => value.cloned(),
    };
    match (at, inner) {
        (Some(at), Some(inner)) => entries[at].value = inner,
        (Some(at), None) => drop(entries.remove(at)),
        (None, inner) => entries.extend(inner.map(|inner| Entry::new(key.clone(), inner))),
    }
    Node::map(entries, values.origin)
}

/// Maps merge. Lists, scalars and nulls replace.
pub fn merged(below: &Node, above: &Node) -> Node {
    if below.entries().is_empty() || above.as_map().is_none() {
        return above.clone();
    }
    let mut entries = below.entries().to_vec();
    let keys = below.entries().iter().enumerate();
    let positions: HashMap<_, _> = keys.map(|(at, entry)| (&entry.key, at)).collect();
    for entry in above.entries() {
        match positions.get(&entry.key) {
            Some(&at) => {
                entries[at] =
                    Entry { value: merged(&entries[at].value, &entry.value), ..entry.clone() }
            }
            None => entries.push(entry.clone()),
        }
    }
    Node::map(entries, above.origin)
}
