//! What goes with a unit whose definition is deleted.

use super::blocking::Blocked;
use super::fate::Pruner;
use super::pairing::Context;
use super::removal::{Sweep, everything};
use super::{ClusterPlan, Doubt, Effect, UnitPlan, When, Wipe};
use crate::fleet::Switch;
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet};

/// Deleting a unit runs its finalizer with the base's spec, which may delete further ones.
pub fn run<'a>(cluster: &mut ClusterPlan<'a>, context: &Context<'a>, blocked: &Blocked<'a>) {
    let Some(base) = cluster.base else { return };
    let names = cluster.units.iter().map(|plan| plan.unit.name.as_str());
    let mut index_of: HashMap<&str, usize> = names.zip(0..).collect();
    let mut finalized = HashSet::default();
    let mut pending: Vec<usize> = (0..cluster.units.len()).rev().collect();
    while let Some(parent) = pending.pop() {
        let by = cluster.units[parent].unit;
        let deleted = cluster.units[parent].deletions().filter(|_| by.target.is_empty());
        let children =
            deleted.filter_map(|(id, when, doubt)| Some((base.unit_defined_by(id)?, when, doubt)));
        for (child, when, doubt) in children.collect::<Vec<_>>() {
            if !finalized.insert((&child.name, when.is_at_once())) {
                continue;
            }
            let index = *index_of.entry(&child.name).or_insert_with(|| {
                cluster.units.extend(UnitPlan::empty(Some(child), None));
                cluster.units.len() - 1
            });
            let when = match when {
                When::After(block) => When::After(block.seen_from_behind(by)),
                When::Next | When::Early(_) => When::Next,
            };
            let prune = child.policy.prune_on_removal;
            let pruner = Pruner { unit: child, ordered_by: None, prune, context, blocked };
            let wipe = Some(Wipe { removed_by: Some(by), when, prune, doubt });
            let plan = &mut cluster.units[index];
            plan.add(Sweep { wipe, ..everything(pruner, when) });
            plan.applies.retain(|apply| apply.effect == Effect::Destroy || !when.goes_ahead());
            pending.push(index);
        }
    }
}

impl<'a> UnitPlan<'a> {
    /// What it deletes for good, even if that waits behind a fault.
    fn deletions(&self) -> impl Iterator<Item = (&ObjectId, When<'a>, Option<Doubt>)> {
        let pruned = self.removals.iter().filter(|at| at.fate.is_for_good() && at.is_likely());
        let pruned = pruned.map(|removal| {
            let by_hand = (removal.prune == Switch::Unknown).then_some(Doubt::Pruning);
            let doubt = removal.doubt.filter(|doubt| *doubt == Doubt::Selection);
            (&removal.id, removal.when, doubt.or(by_hand))
        });
        pruned.chain(self.destroyed().map(|apply| (&apply.id, When::Next, None)))
    }
}
