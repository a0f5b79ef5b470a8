//! Units that keep running although a snapshot no longer renders them: their parent fails to build,
//! or does not prune them. They go on building each new commit, with their old spec.

use crate::fleet::{Cluster, Unit};
use crate::kube::ObjectId;
use crate::text::HashSet;

/// The units of `old` that outlive the step to `new` without being in it.
pub fn survivors<'a>(old: &'a Cluster, new: &Cluster) -> Vec<&'a Unit> {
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
