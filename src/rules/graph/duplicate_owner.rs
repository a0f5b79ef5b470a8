//! Two units of one cluster apply the same object, or one does and an operator writes it too.

use std::cell::LazyCell;

use crate::fleet::{Object, Unit, Words};
use crate::kube::kinds;
use crate::plan::{Apply, ClusterPlan, Supply};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::HashSet;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let shared: Vec<_> = subject
        .applies()
        .filter(|(_, apply)| !apply.rivals.is_empty() && is_written(apply.object))
        .collect();
    let key = |reached: Reached<'a>, unit: &'a Unit, object: &'a Object| {
        (reached.cluster.head.name(), &unit.name, &object.id)
    };
    let newcomers: HashSet<_> =
        shared.iter().map(|&(reached, apply)| key(reached, reached.unit, apply.object)).collect();
    let drafts = shared.into_iter().filter_map(|(reached, apply)| {
        let rank = |unit: &Unit| reached.cluster.head.index_of(&unit.name);
        // Of owners that are all new to the object, the first is taken to be the rightful one.
        let is_senior = |&&(unit, object): &&(&'a Unit, &'a Object)| {
            is_written(object)
                && (!newcomers.contains(&key(reached, unit, object))
                    || rank(unit) < rank(reached.unit))
        };
        let &(other, theirs) = apply.rivals.iter().find(is_senior)?;
        Some(draft(reached, apply, other, theirs))
    });
    drafts.chain(subject.plan.clusters.iter().flat_map(with_operators)).collect()
}

/// Secrets that git fills and an operator does too, where either is new.
fn with_operators<'a>(cluster: &'a ClusterPlan<'a>) -> Vec<Draft<'a>> {
    let (supply, mut seen) = (LazyCell::new(|| Supply::new(cluster.head)), HashSet::default());
    let owned = |object: &Object| {
        let made = kinds::makes(&object.id, &object.node).into_iter();
        made.filter(|made| made.is_owned).map(|made| made.id).collect::<Vec<_>>()
    };
    let mut drafts = Vec::new();
    for plan in cluster.units.iter().filter(|plan| plan.unit.is_deployed()) {
        let changed = plan.applies.iter().filter(|at| at.id.group.contains('.') && at.differs());
        let newly_made = changed.flat_map(|apply| {
            let before = apply.old.map(owned).unwrap_or_default();
            owned(apply.object).into_iter().filter(move |id| !before.contains(id))
        });
        let newly_made = newly_made.filter(|id| cluster.head.catalog.get(id).is_some());
        let newly_filled = plan.applies.iter().filter(|apply| {
            cluster.base.is_some() && is_filled(apply.object) && !apply.old.is_some_and(is_filled)
        });
        for id in newly_filled.map(|apply| apply.id.clone()).chain(newly_made) {
            let suppliers = supply.of(plan.unit.destination(), &id);
            let secret = suppliers.iter().find(|at| at.made.is_none() && is_filled(at.object));
            let operator = suppliers.iter().find_map(|at| {
                at.made.as_ref().filter(|made| made.is_owned).map(|made| (at.object, made.origin))
            });
            let Some((secret, (maker, named))) = secret.zip(operator) else { continue };
            let message = format!(
                "`{}` applies {}, and the operator of {} writes it too. Each overwrites the other, \
                 or the operator refuses to.",
                secret.unit.name,
                id.in_words(),
                maker.id.in_words()
            );
            let draft = Reached { cluster, plan }
                .draft(message)
                .at(secret.object.origin(), "applied from git")
                .related(named, "also made here")
                .help("Keep one of the two, or give them different names.");
            drafts.extend(seen.insert(id.clone()).then(|| draft.about(id).detail("operator")));
        }
    }
    drafts
}

/// A Secret with no values is only a place for an operator to write in.
fn is_filled(object: &Object) -> bool {
    let has = |key| object.node.get(key).is_some_and(|values| !values.entries().is_empty());
    object.id.is("", "Secret") && is_written(object) && (has("data") || has("stringData"))
}

/// Whether the object is written at every reconciliation.
fn is_written(object: &Object) -> bool {
    !object.has_unknown_id()
        && !object.marks.is_unlisted
        && object.marks.skip.is_none()
        && !object.marks.is_created_once
}

fn draft<'a>(reached: Reached<'a>, apply: &Apply, other: &Unit, theirs: &Object) -> Draft<'a> {
    let (unit, ours) = (reached.unit, apply.object);
    let effect = match ours.node == theirs.node {
        true => "Whichever of them drops it first may delete it.",
        false => "Their versions differ, so each overwrites the other's at every interval.",
    };
    let message = format!(
        "`{}` and `{}` both apply {}. {effect}",
        unit.name,
        other.name,
        apply.id.in_words()
    );
    let draft = match ours.origin() == theirs.origin() {
        // Both read one file, and most likely a whole folder, so the fault lies in what they read.
        true => reached
            .draft(message)
            .at(unit.origin, "applies it a second time")
            .related(ours.origin(), "applied twice"),
        false => reached
            .draft(message)
            .at(ours.origin(), "applied twice")
            .related(theirs.origin(), "also defined here"),
    };
    let Words { noun, protect, .. } = unit.words;
    let help = format!(
        "Let one {noun} own it. Dropping it from the other may prune it, so first {protect}."
    );
    draft.related(other.origin, "the other owner").about(apply.id.clone()).help(help)
}
