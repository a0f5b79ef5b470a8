//! A unit that prunes before it applies, stage by stage: what a refused object still lets happen.

use std::collections::BTreeSet;

use super::{Apply, Block, Removal, When};
use crate::fleet::Unit;
use crate::kube::{Client, FaultKind};
use crate::yaml::FieldPath;

/// What the objects that the server refuses do to such a unit.
pub fn block<'a>(unit: &Unit, applies: &[Apply<'a>]) -> Option<Block<'a>> {
    let refused = || applies.iter().filter(|apply| apply.fails() && !apply.waits_for_expiry());
    let first = || refused().min_by_key(|apply| apply.object.marks.stage);
    match refused().find(|apply| is_caught_early(unit, apply)) {
        Some(apply) => Some(Block::Rejected(apply.object)),
        None => first().map(|apply| Block::Fails(apply.object)),
    }
}

/// Whether the fault shows while the unit compares and tries its objects, before it changes any.
fn is_caught_early(unit: &Unit, apply: &Apply) -> bool {
    let is_in_metadata = |field: &FieldPath| {
        ["labels", "annotations"]
            .iter()
            .any(|key| field.starts_with(&FieldPath::of_keys(&["metadata", key])))
    };
    apply.lacks_namespace(unit)
        || apply.verdict.faults.iter().any(|fault| match fault.kind {
            _ if fault.field == FieldPath::of_keys(&["apiVersion"]) => true,
            FaultKind::NotServed(_) => true,
            FaultKind::Malformed => {
                unit.policy.client == Client::ServerSide || is_in_metadata(&fault.field)
            }
            _ => false,
        })
}

/// Lets the removals go ahead that come no later than the stage which fails. They take their
/// stages in the reverse order.
pub fn release(removals: &mut [Removal]) {
    let stages: BTreeSet<i32> = removals.iter().map(|removal| removal.object.marks.stage).collect();
    let stages = Vec::from_iter(stages);
    for removal in removals.iter_mut().filter(|removal| !removal.object.marks.is_pruned_last) {
        let earlier = stages.partition_point(|stage| *stage < removal.object.marks.stage);
        if let When::After(Block::Fails(refused)) = removal.when
            && stages[stages.len() - 1 - earlier] <= refused.marks.stage
        {
            removal.when = When::Next;
        }
    }
}
