//! Units that wait for one another.

use crate::fleet::{Cluster, Link, cycles};
use crate::rules::{Draft, Subject};
use crate::text::series;

/// Waits spelt out and pointed at, for one cycle.
const MOST_SHOWN: usize = 6;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let clusters = subject.plan.clusters.iter().map(|cluster| cluster.head);
    clusters
        .flat_map(|cluster| {
            cycles(cluster).into_iter().filter_map(move |cycle| draft(subject, cluster, cycle))
        })
        .collect()
}

fn draft<'a>(
    subject: &Subject,
    cluster: &'a Cluster,
    mut cycle: Vec<Link<'a>>,
) -> Option<Draft<'a>> {
    let mut members: Vec<_> = cycle.iter().map(|wait| wait.unit).collect();
    members.sort_by_key(|unit| &unit.name);
    // The wait that the change adds is the one to take back.
    let first = (0..cycle.len()).min_by_key(|&at| {
        (!subject.lines.touches(cycle[at].origin), cycle[at].is_for_child, &cycle[at].unit.name)
    })?;
    cycle.rotate_left(first);
    let step = |wait: &Link| {
        let verb = if wait.is_for_child { "waits for the health of" } else { "depends on" };
        format!("`{}` {verb} `{}`", wait.unit.name, wait.awaited.name)
    };
    let message = format!(
        "{}. None of them will become ready, and those that depend on another will apply and \
         prune nothing.",
        series(cycle.iter().map(step), MOST_SHOWN)
    );
    let others = cycle
        .iter()
        .skip(1)
        .take(MOST_SHOWN)
        .map(|wait| (wait.origin, format!("waits for `{}`", wait.awaited.name)));
    let names: Vec<&str> = members.iter().map(|unit| unit.name.as_str()).collect();
    let draft = Draft::new(cluster, members.first()?, message)
        .at(cycle[0].origin, "closes the loop")
        .all_related(others);
    Some(
        draft
            .help("Remove one of these waits. A child needs no `dependsOn` on its parent.")
            .detail(names.join(" ")),
    )
}
