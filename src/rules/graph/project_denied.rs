//! A unit's project does not allow what it does, or is deleted.

use crate::fleet::{Denial, Need, Unit};
use crate::plan::{ClusterPlan, Search};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let denied = subject.units().flat_map(|reached| {
        let denials = reached.plan.head.into_iter().flat_map(|head| &head.denials);
        denials.map(move |denial| denied(reached, denial))
    });
    denied.chain(subject.plan.clusters.iter().flat_map(bereft)).collect()
}

fn denied<'a>(reached: Reached<'a>, denial: &Denial) -> Draft<'a> {
    let Denial { what, by, list, .. } = denial;
    let (unit, project) = (reached.unit, by.in_words());
    let message = format!(
        "{project} does not allow {what}, for {}. {}",
        unit.title(),
        unit.words.stops_at_build
    );
    let help = match list.ends_with("Blacklist") {
        true => format!("Take it off the project's `{list}`, or use another project."),
        false => format!("Add it to the project's `{list}`, or use another project."),
    };
    let draft = reached.draft(message).at(denial.origin, "not allowed").error_if(denial.is_certain);
    let draft = draft.related(denial.list_origin, "the project's rule").help(help).detail(list);
    draft.about(denial.object.as_ref().or(unit.id()).unwrap_or(by).clone())
}

/// The units whose project the change deletes.
fn bereft<'a>(cluster: &'a ClusterPlan<'a>) -> Vec<Draft<'a>> {
    let wants = |unit: &'a Unit| unit.awaited(Need::Permission).map(move |project| (unit, project));
    let mut wanted =
        cluster.head.units.iter().flat_map(wants).filter(|(_, at)| !at.is_optional).peekable();
    let Some(search) = wanted.peek().map(|_| Search::new(cluster)) else { return Vec::new() };
    let drafts = wanted.filter_map(|(unit, project)| {
        let by = search.deleter(&project.id)?;
        let message = format!(
            "This change deletes {}, which {} is in. {}",
            project.id.in_words(),
            unit.title(),
            unit.words.stops_at_build
        );
        let draft =
            Draft::new(cluster.head, unit, message).at(project.origin, "its project is deleted");
        let draft = draft.error_if(by.policy.prune.is_on()).about(unit.id()?.clone());
        Some(
            draft
                .help("Restore the project, or first move its members to another.")
                .detail(&project.id),
        )
    });
    drafts.collect()
}
