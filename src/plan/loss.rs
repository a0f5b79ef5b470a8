//! How grave it is that each object leaves its unit. One rule speaks for each kind of loss.

use super::{ClusterPlan, Fate, Removal, Stateful, UnitPlan, Wipe};
use crate::fleet::{Cluster, Object, State, Unit};
use crate::kube::ObjectId;
use crate::text::HashSet;

/// Fewer deletions than this are never a mass.
const MASS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// It goes with all else that its unit has applied.
    Wipe,
    /// Its build turns empty, and nothing is known to prune it.
    Emptied,
    /// It may be deleted on its way to another unit, and data with it.
    Move,
    /// It is deleted, and holds data.
    Data,
    /// It is deleted with most of its unit.
    Mass,
    Deletion,
    Orphan,
}

pub fn classify<'a>(cluster: &mut ClusterPlan<'a>, stateful: Stateful) {
    let Some(base) = cluster.base else { return };
    for plan in &mut cluster.units {
        plan.is_wiped = is_wiped(plan);
    }
    let wiped = cluster.units.iter().filter(|plan| plan.is_wiped);
    let wiped: HashSet<&ObjectId> = wiped.filter_map(|plan| plan.unit.id()).collect();
    for plan in cluster.units.iter_mut().filter(|plan| plan.prunes()) {
        let deleted = plan.pruned().count();
        let is_mass =
            deleted >= MASS && plan.base.is_some_and(|old| 2 * deleted > old.render.objects.len());
        let is_emptied = matches!(plan.wipe, Some(Wipe::Emptied));
        for removal in &mut plan.removals {
            removal.loses_data = loses_data(removal, stateful);
            if matches!(removal.fate, Fate::Races { .. } | Fate::Contested { .. }) {
                removal.data_at_stake = data_at_stake(base, removal, stateful).cloned();
            }
            removal.loss = match removal.fate {
                Fate::HandedOver => None,
                _ if removal.is_at_risk() && plan.is_wiped => Some(Loss::Wipe),
                Fate::Races { .. } | Fate::Contested { .. } => {
                    removal.data_at_stake.as_ref().map(|_| Loss::Move)
                }
                Fate::Deleted if wiped.contains(&removal.id) => None,
                Fate::Deleted if removal.loses_data => Some(Loss::Data),
                _ if is_emptied && !plan.is_wiped => Some(Loss::Emptied),
                Fate::Deleted if is_mass => Some(Loss::Mass),
                Fate::Deleted => Some(Loss::Deletion),
                Fate::Orphaned(_) => Some(Loss::Orphan),
            };
        }
    }
}

fn is_wiped(plan: &UnitPlan) -> bool {
    let (Some(base), Some(wipe)) = (plan.base.filter(|_| plan.prunes()), plan.wipe) else {
        return false;
    };
    let has_unseen_objects = !base.render.is_complete();
    let loses_any = plan.removals.iter().any(Removal::is_at_risk);
    match wipe {
        Wipe::Emptied => plan.unit.policy.prune.is_on() && (loses_any || has_unseen_objects),
        // One that never built has applied nothing.
        Wipe::Removed { .. } => {
            base.policy.prune_on_removal.is_on()
                && (loses_any || has_unseen_objects && base.render.failure().is_none())
        }
    }
}

/// Deleting a HelmRelease that is suspended leaves its release installed.
fn loses_data(Removal { id, object, .. }: &Removal, stateful: Stateful) -> bool {
    let is_suspended =
        || object.node.at(&["spec", "suspend"]).and_then(|flag| flag.as_bool()) == Some(true);
    stateful.takes_data_along(object) && !(id.is_helm_release() && is_suspended())
}

/// The object itself if it holds data or, if it defines a unit, something that does and goes with it.
fn data_at_stake<'a>(
    base: &'a Cluster,
    removal: &'a Removal,
    stateful: Stateful,
) -> Option<&'a ObjectId> {
    if removal.loses_data {
        return Some(&removal.id);
    }
    let pruning_unit =
        |id| base.unit_defined_by(id).filter(|unit| unit.policy.prune_on_removal.is_on());
    let mut pending: Vec<&Unit> = Vec::from_iter(pruning_unit(&removal.id));
    while let Some(unit) = pending.pop() {
        if matches!(unit.render.state, State::Partial | State::Unrendered) {
            return Some(&removal.id);
        }
        let is_child = |child: &&Unit| base.parent(child).is_some_and(|at| at.name == unit.name);
        let objects = unit.render.objects.iter().filter(|object| object.marks.keep.is_none());
        for object @ Object { id, .. } in objects {
            if stateful.takes_data_along(object) {
                return Some(id);
            }
            pending.extend(pruning_unit(id).filter(is_child));
        }
    }
    None
}
