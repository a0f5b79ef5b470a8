//! Two units of one cluster apply the same object.

use crate::fleet::{Object, Unit, Words};
use crate::plan::Apply;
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
    drafts.collect()
}

/// Whether the object is written at every reconciliation.
fn is_written(object: &Object) -> bool {
    !object.has_unknown_id() && object.marks.skip.is_none() && !object.marks.is_created_once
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
