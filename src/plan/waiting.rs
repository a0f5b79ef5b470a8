//! How a block spreads: to the units that depend on the blocked one, and to the new definitions of
//! its children.

use std::sync::Arc;

use super::blocking::Blocked;
use super::{Block, ClusterPlan, Lag, UnitPlan, order};
use crate::fleet::{Cluster, Object, Unit};
use crate::kube::ObjectId;
use crate::text::HashMap;

/// Each of the plan's units must have its own block already.
pub fn mark<'a>(cluster: &mut ClusterPlan<'a>) -> Blocked<'a> {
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
