//! What stops a unit, and what stops with it.

use super::{Apply, ClusterPlan, Search, UnitPlan};
use crate::fleet::{Need, Object, OnRefusal, Unit, cycles};
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet, Text};

#[derive(Clone, Copy)]
pub enum Block<'a> {
    BuildFails,
    /// It holds an encrypted Secret, and has no decryption.
    Encrypted(&'a Object),
    /// The server refuses this object. Earlier stages are still applied.
    Refused(&'a Object),
    /// Its parent cannot update it, or a dependency is never ready.
    WaitsFor(&'a Unit),
    Suspended,
    /// A dependency or its source is missing, or it is part of a cycle.
    Stalled,
}

impl Block<'_> {
    pub fn holds_back(&self, object: &Object) -> bool {
        match self {
            Self::Refused(refused) => object.marks.stage >= refused.marks.stage,
            _ => true,
        }
    }
}

pub fn mark(cluster: &mut ClusterPlan) {
    for plan in &mut cluster.units {
        plan.block = own_block(plan);
    }
    let mut blocked: Vec<usize> =
        (0..cluster.units.len()).filter(|&at| !cluster.units[at].prunes()).collect();
    if blocked.is_empty() {
        return;
    }
    let mut waiting: HashMap<&ObjectId, Vec<usize>> = HashMap::default();
    for (index, plan) in cluster.units.iter().enumerate() {
        let Some(head) = plan.head else { continue };
        let is_redefined = plan.base.is_none_or(|base| base.definition != head.definition);
        let parent = cluster.head.parent(head).filter(|_| is_redefined).and_then(Unit::id);
        for awaited in head.awaited(Need::Dependency).map(|awaited| &awaited.id).chain(parent) {
            waiting.entry(awaited).or_default().push(index);
        }
    }
    while let Some(index) = blocked.pop() {
        let blocker = cluster.units[index].unit;
        for waiter in blocker.id().and_then(|id| waiting.remove(id)).unwrap_or_default() {
            if cluster.units[waiter].prunes() {
                cluster.units[waiter].block = Some(Block::WaitsFor(blocker));
                blocked.push(waiter);
            }
        }
    }
}

/// Comes after removals are planned, since they are what most often takes a dependency away.
pub fn mark_stalled(cluster: &mut ClusterPlan) {
    let search = Search::new(cluster);
    let cycles = cycles(cluster.head);
    let circular: HashSet<&Text> = cycles
        .iter()
        .flatten()
        .filter(|wait| !wait.is_for_child)
        .map(|wait| &wait.unit.name)
        .collect();
    let is_stalled = |plan: &UnitPlan| {
        plan.head.is_some_and(|head| {
            let source = head.awaited(Need::Source).filter_map(|at| search.source(at));
            let dependencies =
                head.awaited(Need::Dependency).filter_map(|at| search.dependency(at));
            dependencies.chain(source).any(|absence| absence.is_certain)
                || circular.contains(&plan.unit.name)
        })
    };
    let stalled: Vec<bool> = cluster.units.iter().map(is_stalled).collect();
    for (plan, _) in cluster.units.iter_mut().zip(stalled).filter(|(_, is_stalled)| *is_stalled) {
        plan.block.get_or_insert(Block::Stalled);
    }
}

fn own_block<'a>(plan: &UnitPlan<'a>) -> Option<Block<'a>> {
    let unit = plan.head?;
    if unit.render.failure().is_some() || plan.has_crashed {
        return Some(Block::BuildFails);
    }
    let encrypted = unit
        .render
        .objects
        .iter()
        .filter(|_| !unit.policy.decrypts.may_be_on())
        .find(|object| object.halts_without_decryption());
    let refused = plan
        .applies
        .iter()
        .filter(|_| unit.policy.on_refusal == OnRefusal::Stops)
        .filter(|apply| apply.fails() && !apply.waits_for_expiry())
        .map(|apply: &Apply<'a>| apply.object);
    let refused = refused.min_by_key(|object| object.marks.stage);
    let suspended = unit.policy.suspend.map(|_| Block::Suspended);
    encrypted.map(Block::Encrypted).or(refused.map(Block::Refused)).or(suspended)
}
