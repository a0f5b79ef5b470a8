//! Units that build the head's files with the base's definition.
//!
//! A survivor does so for good: its parent fails to build, or drops it without pruning it. A
//! holdover does so until its parent has updated or deleted it.

use super::clusters::Start;
use super::side::Reusable;
use crate::fleet::{Cluster, Unit};
use crate::kube::ObjectId;
use crate::text::{HashSet, Text};

/// Gives a cluster of the head those of both kinds whose files the change reaches.
pub fn add_to(start: &mut Start, [old, new]: [&Cluster; 2], reusable: &Reusable) {
    let survivors: HashSet<&Text> = survivors(old, new).into_iter().map(|at| &at.name).collect();
    let is_replaced =
        |unit: &&Unit| new.unit(&unit.name).is_none_or(|new| new.definition != unit.definition);
    let replaced = old.units.iter().filter(is_replaced);
    for unit in replaced.filter(|unit| !reusable.holds(&unit.render)) {
        if survivors.contains(&unit.name) {
            start.survivors.extend(unit.definition.clone());
        } else if unit.policy.follows_commits && unit.policy.suspend.is_none() {
            start.holdovers.extend(unit.definition.clone());
        }
    }
}

/// The units of `old` that outlive the step to `new` without being in it.
fn survivors<'a>(old: &'a Cluster, new: &Cluster) -> Vec<&'a Unit> {
    if old.units.iter().all(|unit| new.unit(&unit.name).is_some()) {
        return Vec::new();
    }
    let kept = old.objects().map(|(_, object)| object).filter(|at| at.marks.keep.is_some());
    let protected: HashSet<&ObjectId> = kept.map(|object| &object.id).collect();
    let mut found = Vec::new();
    // For each unit so far, whether it deletes the children that it no longer has.
    let mut deletes = Vec::with_capacity(old.units.len());
    for unit in &old.units {
        let is_protected = unit.id().is_some_and(|id| protected.contains(id));
        deletes.push(match new.unit(&unit.name) {
            Some(kept) => kept.render.is_complete() && kept.policy.prune.is_on(),
            None if unit.parent.is_none_or(|parent| deletes[parent]) && !is_protected => {
                unit.policy.prune_on_removal.is_on()
            }
            None => {
                found.push(unit);
                false
            }
        });
    }
    found
}
