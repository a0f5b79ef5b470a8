//! What stops a unit, and what stops with it.

use std::sync::Arc;

use super::{Apply, ClusterPlan, Lag, Search, UnitPlan, order, waves};
use crate::fleet::{Bond, Cluster, Need, Object, OnRefusal, Unit, cycles};
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet, Text};

#[derive(Clone, Copy)]
pub enum Block<'a> {
    BuildFails,
    /// Its project does not allow something that it does.
    Denied,
    /// It holds an encrypted Secret, and has no decryption.
    Encrypted(&'a Object),
    /// The server refuses this object. Earlier stages are still applied.
    Refused(&'a Object),
    /// The same, but the rest of its own stage is applied and pruned too.
    Fails(&'a Object),
    /// This object is turned down before anything is applied.
    Rejected(&'a Object),
    /// A fault in this unit stops its parent or one of its dependencies.
    WaitsFor(&'a Unit),
    Suspended,
    /// This unit is suspended, which holds back its parent or one of its dependencies.
    Paused(&'a Unit),
    /// Something that it needs is missing or never ready, or it is part of a cycle.
    Stalled,
}

impl<'a> Block<'a> {
    pub fn holds_back(&self, object: &Object) -> bool {
        match self {
            Self::Refused(refused) => object.marks.stage >= refused.marks.stage,
            Self::Fails(refused) => {
                object.marks.stage > refused.marks.stage || object.id == refused.id
            }
            _ => true,
        }
    }

    /// Whether a unit that the change reaches fails, as opposed to one that only waits.
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Suspended | Self::Paused(_) | Self::Stalled)
    }

    /// What this block of `unit` is to those that wait for it.
    pub fn seen_from_behind(self, unit: &'a Unit) -> Self {
        match self {
            Self::Suspended => Self::Paused(unit),
            Self::WaitsFor(_) | Self::Paused(_) | Self::Stalled => self,
            _ => Self::WaitsFor(unit),
        }
    }
}

/// By name, the units that do not apply all that the head builds for them.
pub type Blocked<'a> = HashMap<&'a Text, Block<'a>>;

pub fn mark<'a>(cluster: &mut ClusterPlan<'a>) -> Blocked<'a> {
    let stalled = stalled(cluster);
    for (plan, is_stalled) in cluster.units.iter_mut().zip(stalled) {
        let own = plan.head.and_then(|head| own_block(head, &plan.applies));
        let crash = plan.has_crashed.then_some(Block::BuildFails);
        plan.block = crash.or(own).or(is_stalled.then_some(Block::Stalled));
        if let Some(early) = &mut plan.early {
            early.block = own_block(early.unit, &early.applies);
        }
    }
    let mut states: Vec<State> = cluster.head.units.iter().map(State::unreached).collect();
    let index = |plan: &UnitPlan| cluster.head.index_of(&plan.head?.name);
    for (at, plan) in cluster.units.iter().filter_map(|plan| Some((index(plan)?, plan))) {
        let early = plan.early.as_ref().map(|early| (early.unit, early.block));
        states[at] = State { unit: plan.unit, block: plan.block, early, blocked_parent: None };
    }
    if states.iter().all(|state| state.block.is_none()) {
        return Blocked::default();
    }
    spread(cluster, &mut states);
    for plan in &mut cluster.units {
        match index(plan) {
            Some(at) => states[at].copy_to(plan),
            None => mark_gone(plan, cluster.base, cluster.head, &states),
        }
    }
    let lacks_commit = |state: &&State| {
        !state.early_run().is_some_and(|early| Arc::ptr_eq(&early.render, &state.unit.render))
    };
    let blocked = states.iter().filter(lacks_commit);
    blocked.filter_map(|state| Some((&state.unit.name, state.block?))).collect()
}

/// Marks the units that stop because the change deletes what they need. They may run before it
/// goes, so this leaves their removals as they are.
pub fn mark_bereft(cluster: &mut ClusterPlan) {
    if cluster.units.iter().all(|plan| plan.removals.is_empty()) {
        return;
    }
    let stalled = stalled(cluster);
    for (plan, _) in cluster.units.iter_mut().zip(stalled).filter(|(_, is_stalled)| *is_stalled) {
        plan.block.get_or_insert(Block::Stalled);
    }
}

fn own_block<'a>(unit: &'a Unit, applies: &[Apply<'a>]) -> Option<Block<'a>> {
    if unit.render.failure().is_some() {
        return Some(Block::BuildFails);
    }
    if unit.denials.iter().any(|denial| denial.is_certain) {
        return Some(Block::Denied);
    }
    if unit.policy.on_refusal == OnRefusal::FinishesStage {
        return waves::block(unit, applies);
    }
    let encrypted = unit
        .render
        .objects
        .iter()
        .filter(|_| !unit.policy.decrypts.may_be_on())
        .find(|object| object.halts_without_decryption());
    let refused = applies
        .iter()
        .filter(|_| unit.policy.on_refusal != OnRefusal::Unknown)
        .filter(|apply| apply.fails() && !apply.waits_for_expiry())
        .map(|apply| apply.object);
    let refused = refused.min_by_key(|object| object.marks.stage);
    let suspended = unit.policy.suspend.map(|_| Block::Suspended);
    encrypted.map(Block::Encrypted).or(refused.map(Block::Refused)).or(suspended)
}

/// For each of the plan's units, whether it waits for ever.
fn stalled(cluster: &ClusterPlan) -> Vec<bool> {
    let search = Search::new(cluster);
    let cycles = cycles(cluster.head, cluster.base);
    let circular: HashSet<&Text> = cycles
        .iter()
        .flatten()
        .filter(|wait| wait.bond != Bond::Health)
        .map(|wait| &wait.unit.name)
        .collect();
    let is_stalled = |unit: &Unit| {
        let source = unit.awaited(Need::Source).filter_map(|at| search.source(at));
        let dependencies = unit.awaited(Need::Dependency).filter_map(|at| search.dependency(at));
        let is_refused = |source| cluster.head.refuses(unit.id()?, source);
        dependencies.chain(source).any(|absence| absence.is_certain)
            || unit.awaited(Need::Source).find_map(is_refused).is_some()
            || unit.awaited(Need::Values).any(|at| !at.is_optional && search.is_deleted(&at.id))
            || circular.contains(&unit.name)
    };
    cluster.units.iter().map(|plan| plan.head.is_some_and(is_stalled)).collect()
}

/// How far one unit of the head gets with the commit.
#[derive(Clone, Copy)]
struct State<'a> {
    unit: &'a Unit,
    block: Option<Block<'a>>,
    /// Its run with the old definition, and what stops that.
    early: Option<(&'a Unit, Option<Block<'a>>)>,
    blocked_parent: Option<&'a Unit>,
}

/// How one unit waits for another.
#[derive(Clone, Copy)]
enum Tie<'a> {
    Dependency,
    /// By its old definition.
    OldDependency,
    /// For this new definition.
    Child(&'a Object),
}

impl<'a> State<'a> {
    fn unreached(unit: &'a Unit) -> Self {
        let failed = unit.render.failure().map(|_| Block::Stalled);
        let block = failed.or(unit.policy.suspend.map(|_| Block::Suspended));
        Self { unit, block, early: None, blocked_parent: None }
    }

    /// Its run with the old definition, if that succeeds.
    fn early_run(&self) -> Option<&'a Unit> {
        self.early.filter(|(_, block)| block.is_none()).map(|(unit, _)| unit)
    }

    /// What keeps it from taking the commit with either definition.
    fn stuck(&self) -> Option<Block<'a>> {
        self.block.filter(|_| self.early_run().is_none())
    }

    /// What it is to a unit that depends on it. One that is suspended stays ready at its old commit.
    fn block_of(&self, dependant: &Unit) -> Option<Block<'a>> {
        let block = self.stuck()?.seen_from_behind(self.unit);
        let is_ready =
            matches!(block, Block::Paused(_)) && !order::shares_source(dependant, self.unit);
        (!is_ready).then_some(block)
    }

    fn wait(&mut self, awaited: &Self, tie: Tie) {
        match (tie, &mut self.early) {
            (Tie::Dependency, _) => self.block = self.block.or(awaited.block_of(self.unit)),
            (Tie::OldDependency, Some((old, block))) => *block = block.or(awaited.block_of(old)),
            (Tie::OldDependency, None) => {}
            (Tie::Child(definition), _) => {
                if let Some(block) = awaited.stuck().filter(|block| block.holds_back(definition)) {
                    self.block = self.block.or(Some(block.seen_from_behind(awaited.unit)));
                    self.blocked_parent = Some(awaited.unit);
                }
            }
        }
    }

    fn copy_to(&self, plan: &mut UnitPlan<'a>) {
        plan.block = self.block;
        if let Some((early, (_, block))) = plan.early.as_mut().zip(self.early) {
            early.block = block;
            early.lag = self.blocked_parent.map_or(early.lag, Lag::Blocked);
        }
    }
}

/// Passes each block on to the units that wait, whether or not the change reaches them.
fn spread<'a>(cluster: &ClusterPlan<'a>, states: &mut [State<'a>]) {
    let head = cluster.head;
    let mut waiting: HashMap<&ObjectId, Vec<(usize, Tie)>> = HashMap::default();
    for (at, state) in states.iter().enumerate() {
        let old = state.early.map(|(old, _)| (old, Tie::OldDependency));
        for (unit, tie) in [(state.unit, Tie::Dependency)].into_iter().chain(old) {
            for dependency in order::dependencies(unit) {
                waiting.entry(&dependency.id).or_default().push((at, tie));
            }
        }
    }
    for plan in &cluster.units {
        let Some(parent) = plan.unit.id() else { continue };
        let redefined = plan.applies.iter().filter(|apply| apply.differs()).filter_map(|apply| {
            let child = head.index_defined_by(&apply.object.id)?;
            let is_child = head.parent(&head.units[child])?.name == plan.unit.name;
            is_child.then_some((child, Tie::Child(apply.object)))
        });
        waiting.entry(parent).or_default().extend(redefined);
    }
    let mut stuck: Vec<usize> =
        (0..states.len()).filter(|&at| states[at].stuck().is_some()).collect();
    while let Some(awaited) = stuck.pop().map(|at| states[at]) {
        for (at, tie) in awaited.unit.id().and_then(|id| waiting.remove(id)).unwrap_or_default() {
            states[at].wait(&awaited, tie);
            stuck.extend(states[at].stuck().map(|_| at));
        }
    }
}

/// A unit that the head lacks runs on until its parent deletes it.
fn mark_gone<'a>(
    plan: &mut UnitPlan<'a>,
    base: Option<&Cluster>,
    head: &Cluster,
    states: &[State<'a>],
) {
    let Some(early) = &mut plan.early else { return };
    let awaited = order::dependencies(early.unit).filter_map(|at| head.index_defined_by(&at.id));
    let block = awaited.filter_map(|at| states[at].block_of(early.unit)).next();
    early.block = early.block.or(block);
    let parent = base.and_then(|base| head.index_of(&base.parent(plan.unit)?.name));
    if let Some(parent) = parent.map(|at| states[at]).filter(|parent| parent.stuck().is_some()) {
        early.lag = Lag::Blocked(parent.unit);
    }
}
