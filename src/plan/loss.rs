//! How grave it is that each object leaves its unit. One rule speaks for each kind of loss.

use super::{ClusterPlan, Fate, Removal, Stateful, UnitPlan};
use crate::fleet::{Cluster, Object, State, Unit};
use crate::kube::ObjectId;
use crate::limits;
use crate::text::{HashMap, HashSet, Text};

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
    let stood_for = stood_for(cluster);
    for plan in &mut cluster.units {
        plan.is_wiped = is_wiped(plan)
            && !stood_for.contains(&plan.unit.name)
            && has_more_than_definitions(base, plan);
    }
    let wiped = cluster.units.iter().filter(|plan| plan.is_wiped);
    let wiped: HashSet<&ObjectId> = wiped.filter_map(|plan| plan.unit.id()).collect();
    for plan in &mut cluster.units {
        let deleted = plan.removals.iter().filter(|removal| removal.is_deleted()).count();
        let is_mass =
            deleted >= MASS && plan.base.is_some_and(|old| 2 * deleted > old.render.objects.len());
        let is_emptied = plan.wipe.is_some_and(|wipe| wipe.removed_by.is_none()) && !plan.is_wiped;
        let is_uninstalled = plan.unit.policy.is_package && plan.wipe.is_some()
            || stood_for.contains(&plan.unit.name);
        let is_reinstalled = plan.unit.reinstall.is_some();
        for removal in &mut plan.removals {
            removal.loses_data = loses_data(base, removal, stateful);
            // The finalizer of a unit that is deleted for good has removals of its own.
            if removal.loses_data || !(removal.fate.is_for_good() && removal.is_likely()) {
                removal.data_at_stake = data_at_stake(base, removal, stateful).cloned();
            }
            let has_data = removal.data_at_stake.is_some();
            removal.loss = match removal.fate {
                Fate::HandedOver => None,
                _ if is_uninstalled || is_reinstalled && !has_data => None,
                _ if !removal.is_likely() => {
                    (has_data && removal.fate.is_for_good()).then_some(Loss::Data)
                }
                _ if removal.is_at_risk() && plan.is_wiped => Some(Loss::Wipe),
                Fate::Races { .. } | Fate::Contested { .. } => has_data.then_some(Loss::Move),
                Fate::Orphaned(_) if !removal.when.goes_ahead() => None,
                Fate::Orphaned(_) if is_emptied => Some(Loss::Emptied),
                Fate::Orphaned(_) => Some(Loss::Orphan),
                _ if wiped.contains(&removal.id) => None,
                _ if has_data => Some(Loss::Data),
                _ if is_emptied => Some(Loss::Emptied),
                _ if is_mass => Some(Loss::Mass),
                _ => Some(Loss::Deletion),
            };
        }
    }
}

/// The names of the units that are removed as one, and of those that go with them.
fn stood_for<'a>(cluster: &ClusterPlan<'a>) -> HashSet<&'a Text> {
    let removed = cluster
        .units
        .iter()
        .filter_map(|plan| Some((&plan.unit.name, (plan.unit, plan.wipe?.removed_by?))));
    let removed: HashMap<&Text, (&Unit, &Unit)> = removed.collect();
    let is_stood_for = |name: &&'a Text| {
        let chain = std::iter::successors(removed.get(name), |(_, by)| removed.get(&by.name));
        chain.take(limits::UNIT_DEPTH).any(|(unit, _)| unit.policy.is_removed_as_one)
    };
    cluster.units.iter().map(|plan| &plan.unit.name).filter(is_stood_for).collect()
}

/// One that does not build in the base may have applied anything before it broke.
fn is_wiped(plan: &UnitPlan) -> bool {
    plan.base.zip(plan.wipe).is_some_and(|(base, wipe)| {
        wipe.prune.is_on()
            && !base.policy.is_package
            && (plan.removals.iter().any(Removal::is_at_risk) || !base.render.is_complete())
    })
}

/// A unit that only defines others loses nothing unless one of those takes its objects along.
fn has_more_than_definitions(base: &Cluster, plan: &UnitPlan) -> bool {
    let mut children = plan.removals.iter().filter_map(|removal| base.unit_defined_by(&removal.id));
    !plan.unit.policy.only_defines_units
        || plan.removals.is_empty()
        || children.any(|child| child.policy.prune_on_removal.may_be_on())
}

/// Deleting a HelmRelease that is suspended leaves its release installed, and so it is with a set.
fn loses_data(base: &Cluster, Removal { id, object, .. }: &Removal, stateful: Stateful) -> bool {
    let is_suspended =
        || object.node.at(&["spec", "suspend"]).and_then(|flag| flag.as_bool()) == Some(true);
    let is_paused = |unit: &Unit| unit.policy.is_removed_as_one && unit.policy.suspend.is_some();
    stateful.takes_data_along(object)
        && !(id.is_helm_release() && is_suspended())
        && !base.unit_defined_by(id).is_some_and(is_paused)
}

/// The object itself if it holds data or, if it defines a unit, something that does and goes with it.
fn data_at_stake<'a>(
    base: &'a Cluster,
    removal: &'a Removal,
    stateful: Stateful,
) -> Option<&'a ObjectId> {
    if removal.loses_data {
        let inside =
            base.unit_defined_by(&removal.id).into_iter().flat_map(|at| &at.render.objects);
        let mut inside = inside.filter(|at| at.marks.keep.is_none() && !at.marks.is_unlisted);
        return Some(
            inside.find(|at| stateful.takes_data_along(at)).map_or(&removal.id, |at| &at.id),
        );
    }
    let pruning_unit =
        |id| base.unit_defined_by(id).filter(|unit| unit.policy.prune_on_removal.is_on());
    let mut pending: Vec<&Unit> = Vec::from_iter(pruning_unit(&removal.id));
    while let Some(unit) = pending.pop() {
        if matches!(unit.render.state, State::Partial | State::Unrendered) {
            return Some(&removal.id);
        }
        let is_child = |child: &&Unit| base.parent(child).is_some_and(|at| at.name == unit.name);
        let objects = unit
            .render
            .objects
            .iter()
            .filter(|at| at.marks.keep.or(at.marks.keep_from_removal).is_none());
        for object @ Object { id, .. } in objects {
            if stateful.takes_data_along(object) {
                return Some(id);
            }
            pending.extend(pruning_unit(id).filter(is_child));
        }
    }
    None
}
