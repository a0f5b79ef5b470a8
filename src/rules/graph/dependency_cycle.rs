//! Units, or HelmReleases, that wait for one another.

use crate::fleet::{Bond, Cluster, Link, cycles, release_cycles};
use crate::rules::{Draft, Subject};
use crate::text::series;

/// Waits spelt out and pointed at, for one cycle.
const MOST_SHOWN: usize = 6;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let clusters = subject.plan.clusters.iter();
    let drafts = clusters.flat_map(|plan| {
        let all = cycles(plan.head, plan.base).into_iter().chain(release_cycles(plan.head));
        all.filter_map(|cycle| draft(subject, plan.head, cycle))
    });
    drafts.collect()
}

fn draft<'a>(
    subject: &Subject,
    cluster: &'a Cluster,
    mut cycle: Vec<Link<'a>>,
) -> Option<Draft<'a>> {
    let mut members = cycle.clone();
    members.sort_by(|a, b| a.waiter.cmp(&b.waiter));
    // The wait that the change adds is the one to take back.
    let first = (0..cycle.len()).min_by_key(|&at| {
        (!subject.lines.touches(cycle[at].origin), cycle[at].bond, &cycle[at].waiter)
    })?;
    cycle.rotate_left(first);
    let step = |wait: &Link| {
        let verb = match wait.bond {
            Bond::Dependency => "depends on",
            Bond::Source => "gets its source from",
            Bond::Creation => "is yet to be created by",
            Bond::Health => "waits for the health of",
        };
        format!("`{}` {verb} `{}`", wait.waiter, wait.awaited)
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
        .map(|wait| (wait.origin, format!("waits for `{}`", wait.awaited)));
    let names: Vec<&str> = members.iter().map(|link| link.waiter.as_str()).collect();
    let draft = Draft::new(cluster, members.first()?.unit, message)
        .at(cycle[0].origin, "closes the loop")
        .all_related(others);
    Some(
        draft
            .help("Remove one of these waits. A child needs no `dependsOn` on its parent.")
            .detail(names.join(" ")),
    )
}
