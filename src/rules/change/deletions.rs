//! The objects that leave each unit, by the kind of their loss, with the edits that remove them.

use crate::plan::{Loss, Removal};
use crate::rules::Subject;
use crate::rules::blame::{Blame, Blamer};
use crate::rules::subject::Reached;

/// What one unit loses in one way. There is at least one removal.
pub struct Losses<'a> {
    pub reached: Reached<'a>,
    pub removals: Vec<(&'a Removal<'a>, Blame)>,
}

pub fn losses<'a>(subject: &Subject<'a>, loss: Loss) -> Vec<Losses<'a>> {
    let mut found = Vec::new();
    for cluster in &subject.plan.clusters {
        let blamer = Blamer::new(subject.lines, cluster);
        for plan in &cluster.units {
            let lost = plan.removals.iter().filter(|removal| removal.loss == Some(loss));
            let blamed =
                |at: &'a Removal| (at, blamer.removals_from(plan.unit).of_object(at.object));
            let removals: Vec<_> = lost.map(blamed).collect();
            if !removals.is_empty() {
                found.push(Losses { reached: Reached { cluster, plan }, removals });
            }
        }
    }
    found
}
