//! Collects the faults of one object, and works out where each was written.

use std::cell::{Cell, RefCell};

use super::Field;
use crate::kube::{Fault, FaultKind};
use crate::limits;
use crate::repo::Origin;
use crate::yaml::{FieldPath, Node, Step};

pub struct Review<'a> {
    /// The object under check: decoded and defaulted.
    object: &'a Node,
    /// The same as the manifest has it, which is what a fault points into.
    written: &'a Node,
    pub(super) operation: Operation,
    faults: RefCell<Vec<Fault>>,
    /// How many faults were reported, kept or not. Each costs a search of the object.
    reported: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    /// An update that keeps nothing of the live object.
    Replace,
}

/// A field as the manifest has it.
pub struct Place<'a> {
    pub field: FieldPath,
    pub origin: Origin,
    pub written: Option<&'a Node>,
}

#[derive(Clone, Copy)]
enum Turn<'a> {
    Key(&'a str),
    Item(usize, &'a Node),
}

impl<'a> Review<'a> {
    pub fn new(object: &'a Node, written: &'a Node) -> Self {
        Self {
            object,
            written,
            operation: Operation::Create,
            faults: RefCell::default(),
            reported: Cell::new(0),
        }
    }

    pub fn of(operation: Operation, object: &'a Node, written: &'a Node) -> Self {
        Self { operation, ..Self::new(object, written) }
    }

    pub fn root(&self) -> Field<'_> {
        Field::new(self, self.object)
    }

    pub fn finish(self) -> Vec<Fault> {
        self.faults.into_inner()
    }

    pub(super) fn is_filled_in(&self, node: &Node) -> bool {
        let place = || Place::locate(node, &[], self.object, self.written);
        !self.is_full() && place().written.is_none_or(Node::is_null)
    }

    fn is_full(&self) -> bool {
        self.reported.get() >= limits::FAULTS_PER_OBJECT
    }

    pub(super) fn is_written(&self, anchor: &Node, missing: &[&str]) -> bool {
        Place::locate(anchor, missing, self.object, self.written).written.is_some()
    }

    /// Records a fault of the field `missing` below `anchor`. Only a field's first fault is kept.
    pub(super) fn record(
        &self,
        anchor: &Node,
        missing: &[&str],
        kind: FaultKind,
        describe: impl FnOnce(Option<&Node>) -> (String, Option<String>),
    ) {
        if self.is_full() {
            return;
        }
        self.reported.update(|count| count + 1);
        let Place { field, origin, written } =
            Place::locate(anchor, missing, self.object, self.written);
        if self.faults.borrow().iter().all(|fault| fault.field != field) {
            let (problem, advice) = describe(written);
            self.faults.borrow_mut().push(Fault { kind, field, origin, problem, advice });
        }
    }
}

impl<'a> Place<'a> {
    /// Where `node`, which is borrowed from `object`, stands in it.
    pub fn of(node: &Node, object: &'a Node) -> Self {
        Self::locate(node, &[], object, object)
    }

    /// Faults are rare, so a cursor keeps no path: its node is found again by its address.
    fn locate(anchor: &Node, missing: &[&str], object: &Node, written: &'a Node) -> Self {
        let mut route = Vec::new();
        find(object, anchor, &mut route);
        route.reverse();
        route.extend(missing.iter().map(|key| Turn::Key(key)));

        let start = written.entry("kind").map_or(written.origin, |kind| kind.origin());
        let mut place =
            Place { field: FieldPath::default(), origin: start, written: Some(written) };
        for turn in route {
            let (step, next) = match turn {
                Turn::Key(key) => {
                    let entry = place.written.and_then(|node| node.entry(key));
                    (Step::Key(key.into()), entry.map(|entry| (&entry.value, entry.origin())))
                }
                Turn::Item(index, item) => {
                    let written = place.written.and_then(|node| node.items().get(index));
                    (Step::item(index, item), written.map(|item| (item, item_origin(item))))
                }
            };
            place.field.0.push(step);
            place.written = next.map(|(node, _)| node);
            place.origin = next.map_or(place.origin, |(_, origin)| origin.or(place.origin));
        }
        place
    }
}

/// What to underline for a list item: its name or first field, not all of its lines.
pub fn item_origin(item: &Node) -> Origin {
    item.entry("name").or(item.entries().first()).map_or(item.origin, |entry| entry.origin())
}

/// Appends the route from `node` to `target`, last turn first.
fn find<'a>(node: &'a Node, target: &Node, route: &mut Vec<Turn<'a>>) -> bool {
    if std::ptr::eq(node, target) {
        return true;
    }
    let entries = node.entries().iter().map(|entry| (Turn::Key(&entry.key), &entry.value));
    let items = node.items().iter().enumerate().map(|(i, item)| (Turn::Item(i, item), item));
    let found = entries.chain(items).find(|(_, child)| find(child, target, route));
    route.extend(found.map(|(turn, _)| turn));
    found.is_some()
}
