//! What stops a unit.

use super::{Apply, ClusterPlan, Search, waiting, waves};
use crate::fleet::{Bond, Need, Object, OnRefusal, Unit, cycles};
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
    waiting::mark(cluster)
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
