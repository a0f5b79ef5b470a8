//! Which unit takes a commit before which, and when something therefore happens.

use super::{Apply, Block};
use crate::fleet::{Cluster, Need, Reference, Unit};
use crate::kube::ObjectId;
use crate::text::HashSet;

/// Keeps the work linear in a long chain of dependencies. An order that is not found is a race.
const MOST_FOLLOWED: usize = 256;

/// The run in which a unit does something.
#[derive(Clone, Copy)]
pub enum When<'a> {
    /// Its next run with the head's definition, or its finalizer.
    Next,
    /// Its [`EarlyRun`].
    Early(Lag<'a>),
    /// Its first run once this is lifted.
    After(Block<'a>),
}

/// A run with the base's definition on the head's files. Every unit that reads a source is told of
/// a commit at once, and a parent updates its children only late in its own run.
pub struct EarlyRun<'a> {
    /// The base's unit, as it builds the head's files.
    pub unit: &'a Unit,
    pub applies: Vec<Apply<'a>>,
    pub block: Option<Block<'a>>,
    pub lag: Lag<'a>,
}

/// Why a new definition comes too late for the commit that brings it.
#[derive(Clone, Copy)]
pub enum Lag<'a> {
    /// Its parent runs at the same time, and is normally the slower.
    Race,
    /// The same, where either is as likely to be first.
    OpenRace,
    /// It applies its own definition.
    OwnParent,
    /// This parent is blocked.
    Blocked(&'a Unit),
}

impl<'a> When<'a> {
    /// False only behind a fault. A unit that merely waits goes ahead once it runs.
    pub fn goes_ahead(self) -> bool {
        !matches!(self, Self::After(block) if block.is_fault())
    }

    /// Whether it comes, sooner or later, and not just by chance.
    pub fn is_sure(self) -> bool {
        !matches!(self, Self::Early(Lag::OpenRace))
    }

    pub fn is_at_once(self) -> bool {
        !matches!(self, Self::After(_))
    }
}

impl<'a> From<Option<Block<'a>>> for When<'a> {
    fn from(block: Option<Block<'a>>) -> Self {
        block.map_or(Self::Next, Self::After)
    }
}

/// Why a unit of the base may build the head's files with its old definition, if it may.
pub fn lag<'a>(base: &Cluster, old: &Unit, new: Option<&Unit>) -> Option<Lag<'a>> {
    if !old.policy.follows_commits || new.is_some_and(|new| new.definition == old.definition) {
        return None;
    }
    let race = if old.policy.polls_alone { Lag::OpenRace } else { Lag::Race };
    match base.parent(old) {
        Some(parent) => (!runs_after(base, old, parent)).then_some(race),
        None if old.render.objects.iter().any(|object| Some(&object.id) == old.id()) => {
            Some(Lag::OwnParent)
        }
        None => Some(race),
    }
}

/// Whether `later` takes each commit only after `earlier` has, through any chain of dependencies.
pub fn runs_after(cluster: &Cluster, later: &Unit, earlier: &Unit) -> bool {
    let mut seen = HashSet::default();
    let mut pending = vec![later];
    while let Some(unit) = pending.pop().filter(|_| seen.len() <= MOST_FOLLOWED) {
        let awaited = dependencies(unit).filter_map(|at| cluster.unit_defined_by(&at.id));
        for dependency in awaited.filter(|dependency| shares_source(unit, dependency)) {
            if dependency.name == earlier.name {
                return true;
            }
            pending.extend(seen.insert(&dependency.name).then_some(dependency));
        }
    }
    false
}

/// Those that must be ready. One with an expression of its own decides for itself.
pub fn dependencies(unit: &Unit) -> impl Iterator<Item = &Reference> {
    unit.awaited(Need::Dependency).filter(|dependency| !dependency.is_optional)
}

/// Only on the same source must a dependency have applied the very commit.
pub fn shares_source(one: &Unit, other: &Unit) -> bool {
    fn source(unit: &Unit) -> Option<&ObjectId> {
        unit.awaited(Need::Source).next().map(|source| &source.id)
    }
    source(one) == source(other)
}
