//! `dependsOn` names a unit that the cluster does not have.

use super::Want;
use crate::fleet::Need;
use crate::plan::Search;
use crate::rules::blame::Blamer;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for cluster in &subject.plan.clusters {
        let (search, blamer) = (Search::new(cluster), Blamer::new(subject.lines, cluster));
        for (unit, user) in cluster.head.units.iter().filter_map(|unit| Some((unit, unit.id()?))) {
            for wanted in unit.awaited(Need::Dependency).cloned() {
                let want = Want { cluster, unit, user, verb: "depends on", wanted };
                drafts.extend(
                    search.dependency(&want.wanted).map(|absence| want.unmet(&blamer, &absence)),
                );
            }
        }
    }
    drafts
}
