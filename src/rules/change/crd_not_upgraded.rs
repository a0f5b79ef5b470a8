//! A chart changes a CRD that it creates and never updates.

use crate::kube::ObjectId;
use crate::rules::subject::Reached;
use crate::rules::wording::all_named;
use crate::rules::{Draft, Subject};
use crate::text::HashSet;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    subject.units().filter_map(draft).collect()
}

fn draft(reached: Reached) -> Option<Draft> {
    let left = reached.plan.applies.iter().filter(|apply| {
        let (marks, spec) = (apply.object.marks, apply.object.node.get("spec"));
        marks.is_unlisted
            && (marks.skip.is_some() || marks.is_created_once)
            && apply.old.is_some_and(|old| old.node.get("spec") != spec)
    });
    let mut left: Vec<_> = left.collect();
    left.first()?;
    let others = reached.cluster.head.objects().filter(|(unit, object)| {
        unit.name != reached.unit.name
            && object.marks.skip.is_none()
            && !object.marks.is_created_once
    });
    let updated: HashSet<&ObjectId> = others.map(|(_, object)| &object.id).collect();
    left.retain(|apply| !updated.contains(&apply.id));
    let first = left.first()?.object;
    let verb =
        if !first.marks.is_created_once { "skips" } else { "may only create, and not update," };
    let message = format!(
        "The chart of {} changes {}, but the release {verb} what is under `crds/`. Fields that only \
         the new version has are then dropped or refused.",
        reached.unit.title(),
        all_named(left.iter().map(|apply| &apply.id)),
    );
    let draft = reached
        .draft(message)
        .at(first.node.origin, "changes the CRD")
        .related(first.marks.skip, "skipped here")
        .help(
            "Set `spec.upgrade.crds: CreateReplace`, or apply the new CRDs some other way first.",
        );
    Some(draft.about(left[0].id.clone()))
}
