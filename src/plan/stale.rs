//! The objects of the base that a build no longer has, and how sure that is.

use super::pairing::Context;
use super::{Apply, namesakes};
use crate::fleet::{Object, Render, Unit};
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet, Text};

pub struct Stale<'a> {
    pub object: &'a Object,
    /// The new object that it seems to have been renamed to.
    pub successor: Option<&'a Object>,
    pub doubt: Option<Doubt>,
}

/// Why the repository does not prove a deletion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// A part that is not rendered may supply the object now.
    Supplied,
    /// Only its namespace changes, and its kind may have none.
    Scope,
    /// A part that is not rendered may have protected or dropped it all along, or may read the
    /// file that it has moved to.
    Edited,
    /// It has a mark against pruning, which may never have been applied.
    Mark,
    /// The base does not build, so it may never have been applied.
    Past,
    /// It stands for whatever something outside git selects, and the terms of that change.
    Selection,
    /// Nothing is known to prune the definition of its unit.
    Pruning,
}

impl Doubt {
    /// Whether the deletion is still what to expect.
    pub fn is_slight(self) -> bool {
        !matches!(self, Self::Supplied | Self::Scope)
    }
}

/// What `base` applied and `applies` lack, and whether there may be more than that.
pub fn find<'a>(
    [base, unit]: [&'a Unit; 2],
    applies: &[Apply<'a>],
    context: &Context<'a>,
) -> (Vec<Stale<'a>>, bool) {
    let (old, new) = (base.presumable(), unit.presumable());
    let mut missing = missing([base, unit], applies);
    missing.retain(|object| !object.marks.is_unlisted);
    let drops_unseen_part = base.render.is_built() && new.omissions.len() < old.omissions.len();
    if missing.is_empty() {
        return (Vec::new(), drops_unseen_part);
    }
    let created: Vec<&Apply> = applies.iter().filter(|apply| apply.old.is_none()).collect();
    let newcomers = Newcomers::new(&created);
    let of_parts = doubt_of_parts(old, new).or(base.presumed.as_ref().map(|_| Doubt::Past));
    let judge = |object: &'a Object| {
        let successor = newcomers.successor(object);
        // What is refused for a slip in its own id is back once that is mended.
        if successor.is_some_and(|new| new.fails() && new.id.name == object.id.name) {
            return None;
        }
        let changes_namespace = successor.is_some_and(|new| {
            (&new.id.group, &new.id.name) == (&object.id.group, &object.id.name)
                && context.scope(unit, &object.id).is_none()
        });
        let doubt = changes_namespace.then_some(Doubt::Scope).or(of_parts);
        Some(Stale { object, successor: successor.map(|new| new.object), doubt })
    };
    // One that stands for many takes the place of any that is no longer named.
    let stands_for_many = |object: &Object| object.marks.is_possible && object.has_unknown_id();
    let named = missing.iter().filter(|old| old.marks.is_possible && !old.has_unknown_id());
    let wide = applies.iter().map(|apply| apply.object).filter(|new| stands_for_many(new));
    let named = namesakes::without_possible(&named.copied().collect::<Vec<_>>(), wide);
    let others = missing.iter().filter(|old| !old.marks.is_possible || old.has_unknown_id());
    let candidates: Vec<&Object> = others.copied().chain(named).collect();
    let distinct = namesakes::without_possible(&candidates, created.iter().map(|new| new.object));
    let is_name_unknown = distinct.len() < missing.len();
    let gone: HashSet<_> = distinct.iter().map(|old| &old.id).collect();
    let reselected = missing.iter().filter(|old| stands_for_many(old) && !gone.contains(&old.id));
    let reselected =
        reselected.map(|object| Stale { object, successor: None, doubt: Some(Doubt::Selection) });
    let stale: Vec<Stale> = distinct.iter().copied().filter_map(judge).chain(reselected).collect();
    let is_doubted = stale.iter().filter_map(|stale| stale.doubt).any(|doubt| !doubt.is_slight());
    (stale, drops_unseen_part || is_name_unknown || is_doubted)
}

fn missing<'a>([base, unit]: [&'a Unit; 2], applies: &[Apply]) -> Vec<&'a Object> {
    let old = base.presumable().objects.iter();
    if base.render.is_built() {
        let kept: HashSet<usize> = applies.iter().filter_map(|apply| apply.replaces).collect();
        return old.enumerate().filter(|(at, _)| !kept.contains(at)).map(|(_, old)| old).collect();
    }
    let lasting = |Object { id, unhashed_name, .. }: &Object| ObjectId {
        name: unhashed_name.as_ref().unwrap_or(&id.name).clone(),
        ..id.clone()
    };
    let kept: HashSet<ObjectId> = unit.presumable().objects.iter().map(lasting).collect();
    old.filter(|old| !kept.contains(&lasting(old))).collect()
}

fn doubt_of_parts(old: &Render, new: &Render) -> Option<Doubt> {
    if !new.omits_no_more_than(old) {
        return Some(Doubt::Supplied);
    }
    let reads_files = new.omissions.iter().any(|omission| !omission.paths.is_empty());
    (reads_files || !old.is_exact() || !new.is_exact()).then_some(Doubt::Edited)
}

struct Newcomers<'p, 'a> {
    by_kind: HashMap<&'p Text, &'p Apply<'a>>,
    by_name: HashMap<(&'p Text, &'p Text), &'p Apply<'a>>,
}

impl<'p, 'a> Newcomers<'p, 'a> {
    fn new(created: &[&'p Apply<'a>]) -> Self {
        Self {
            by_kind: created.iter().map(|new| (&new.id.kind, *new)).collect(),
            by_name: created.iter().map(|new| ((&new.id.kind, &new.id.name), *new)).collect(),
        }
    }

    /// A rename changes the name or the namespace of an object, and leaves the rest of it alone.
    fn successor(&self, old: &'p Object) -> Option<&'p Apply<'a>> {
        let is_alike = |new: &&&Apply| {
            ["spec", "data"].iter().all(|key| new.object.node.get(key) == old.node.get(key))
        };
        let namesake = self.by_name.get(&(&old.id.kind, &old.id.name));
        namesake.or(self.by_kind.get(&old.id.kind).filter(is_alike)).copied()
    }
}
