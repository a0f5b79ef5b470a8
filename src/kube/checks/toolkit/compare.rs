//! Immutability: comparing decoded values by their meaning.

use super::partial::{is_partly_known, may_be_empty, may_be_equal};
use super::{Field, Quantity, is_open, quote};
use crate::text::HashMap;
use crate::yaml::{Node, Tag, Value};

/// Whether two decoded values may be equal. What is unknown of a value may equal anything.
pub fn same(new: Option<&Node>, old: Option<&Node>) -> bool {
    match (new, old) {
        (Some(new), Some(old)) => same_nodes(new, old),
        (Some(only), None) | (None, Some(only)) => {
            only.as_scalar().is_some_and(|only| only.unknown && may_be_empty(only))
        }
        (None, None) => true,
    }
}

fn same_nodes(new: &Node, old: &Node) -> bool {
    match (&new.value, &old.value) {
        (Value::Scalar(a), Value::Scalar(b)) if a.unknown || b.unknown => {
            a.text == b.text || may_be_equal(a, b)
        }
        _ if new.shares(old) || new.is_unknown() || old.is_unknown() => true,
        // Decoding tags every quantity as a float.
        (Value::Scalar(a), Value::Scalar(b)) if a.tag == Tag::Float && b.tag == Tag::Float => {
            a.text == b.text || Quantity::parse(&a.text) == Quantity::parse(&b.text)
        }
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_nodes(a, b))
        }
        (Value::Map(_), Value::Map(_)) => changed_keys(new, old).is_empty(),
        _ => new == old,
    }
}

/// The keys under which two maps certainly differ.
fn changed_keys<'a>(new: &'a Node, old: &'a Node) -> Vec<&'a str> {
    let open = is_open(new) || is_open(old);
    let differs = |new: Option<&Node>, old: Option<&Node>| {
        !(open && (new.is_none() || old.is_none()) || same(new, old))
    };
    let mut unseen: HashMap<_, _> = old.entries().iter().map(|e| (&e.key, &e.value)).collect();
    let mut changed = Vec::new();
    for entry in new.entries() {
        if differs(Some(&entry.value), unseen.remove(&entry.key)) {
            changed.push(entry.key.as_str());
        }
    }
    let removed = old.entries().iter().filter(|entry| unseen.contains_key(&entry.key));
    changed.extend(removed.filter(|e| differs(None, Some(&e.value))).map(|e| e.key.as_str()));
    changed
}

impl<'a> Field<'a> {
    /// Whether this field certainly differs from `old`.
    pub fn differs(self, old: Self) -> bool {
        let is_comparable = |field: Self| {
            !field.is_unknown()
                || field.written_node().and_then(Node::as_scalar).is_some_and(is_partly_known)
        };
        is_comparable(self) && is_comparable(old) && !same(self.written_node(), old.written_node())
    }

    /// Must equal `old`. Faults name the innermost fields that differ.
    pub fn immutable(self, old: Self) -> Self {
        self.immutable_when(old, "once the object exists")
    }

    /// `condition` continues "cannot change", as in "once the claim is bound".
    pub fn immutable_when(self, old: Self, condition: &str) -> Self {
        if !self.differs(old) {
            return self;
        }
        // Its known text has settled the matter, so even a partly unknown field fails.
        let fail = |problem: std::fmt::Arguments| self.as_known().fail(problem);
        let (Some(new_node), Some(old_node)) = (self.written_node(), old.written_node()) else {
            let verb = if self.is_unset() { "removed" } else { "added" };
            fail(format_args!("cannot be {verb} {condition}"));
            return self;
        };
        match (&new_node.value, &old_node.value) {
            (Value::Map(_), Value::Map(_)) => {
                let (now, before) = (self.index(), old.index());
                for key in changed_keys(new_node, old_node) {
                    now(key).immutable_when(before(key), condition);
                }
            }
            (Value::List(a), Value::List(b)) if a.len() == b.len() && same_names(a, b) => {
                for (new, old) in self.items().zip(old.items()) {
                    new.immutable_when(old, condition);
                }
            }
            (Value::Scalar(a), Value::Scalar(b)) if !a.secret && !b.secret => {
                let (from, to) = (quote(b), quote(a));
                fail(format_args!("cannot change from {from} to {to} {condition}"));
            }
            _ => fail(format_args!("cannot change {condition}")),
        }
        self
    }

    /// Each of these fields is immutable.
    pub fn keeps(self, old: Self, keys: &[&'a str]) -> Self {
        for key in keys {
            self.get(key).immutable(old.get(key));
        }
        self
    }

    /// Every field but these is immutable.
    pub fn keeps_all_but(self, old: Self, mutable: &[&str]) -> Self {
        let (now, before) = (self.index(), old.index());
        let removed = old.entries().filter(|(key, _)| now(key).is_unset());
        let keys = self.entries().chain(removed).map(|(key, _)| key);
        for key in keys.filter(|key| !mutable.contains(key)) {
            now(key).immutable(before(key));
        }
        self
    }
}

/// Whether two lists line up, so that comparing them item by item is of help.
fn same_names(new: &[Node], old: &[Node]) -> bool {
    new.len() == 1 || new.iter().zip(old).all(|(a, b)| a.get("name") == b.get("name"))
}
