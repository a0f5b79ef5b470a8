//! A unit or a HelmRelease names a source that the cluster does not have.

use super::Want;
use crate::fleet::{Need, chart_source};
use crate::plan::Search;
use crate::rules::blame::Blamer;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for cluster in &subject.plan.clusters {
        let (search, blamer) = (Search::new(cluster), Blamer::new(subject.lines, cluster));
        for (unit, id) in cluster.head.units.iter().filter_map(|unit| Some((unit, unit.id()?))) {
            let objects = unit.render.objects.iter().filter(|_| unit.target.is_empty());
            let charts = objects.filter_map(|object| Some((&object.id, chart_source(object)?)));
            for (user, wanted) in
                unit.awaited(Need::Source).map(|source| (id, source.clone())).chain(charts)
            {
                let want = Want { cluster, unit, user, verb: "reads from", wanted };
                let missing =
                    search.source(&want.wanted).map(|absence| want.unmet(&blamer, &absence));
                drafts.extend(missing.or_else(|| refused(&want)));
            }
        }
    }
    drafts
}

fn refused<'a>(Want { cluster, unit, user, wanted, .. }: &Want<'a>) -> Option<Draft<'a>> {
    let setting = cluster.head.refuses(user, wanted)?;
    let message = format!(
        "{} reads from {}, and this cluster refuses a source in another namespace. It will apply nothing.",
        user.in_words(),
        wanted.id.in_words()
    );
    let help = format!(
        "Give it a source in `{}`, or move it to `{}`.",
        user.namespace, wanted.id.namespace
    );
    let draft = Draft::new(cluster.head, unit, message).at(wanted.origin, "in another namespace");
    Some(
        draft
            .related(setting, "refused because of this")
            .help(help)
            .about((*user).clone())
            .detail(&wanted.id),
    )
}
