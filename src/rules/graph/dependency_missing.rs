//! `dependsOn` names a unit or a HelmRelease that the cluster does not have.

use super::Want;
use crate::fleet::{Need, release_dependencies};
use crate::plan::Search;
use crate::rules::blame::Blamer;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for cluster in &subject.plan.clusters {
        let (search, blamer) = (Search::new(cluster), Blamer::new(subject.lines, cluster));
        for (unit, user) in cluster.head.units.iter().filter_map(|unit| Some((unit, unit.id()?))) {
            let own = unit.awaited(Need::Dependency).map(|wanted| (user, wanted.clone()));
            let objects = unit.render.objects.iter().filter(|_| unit.target.is_empty());
            let of_releases = objects.flat_map(|object| {
                release_dependencies(object).into_iter().map(|wanted| (&object.id, wanted))
            });
            for (user, wanted) in own.chain(of_releases) {
                let want = Want { cluster, unit, user, verb: "depends on", wanted };
                drafts.extend(
                    search.dependency(&want.wanted).map(|absence| want.unmet(&blamer, &absence)),
                );
            }
        }
    }
    drafts
}
