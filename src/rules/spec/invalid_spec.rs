//! A 422 that a fresh create gets too, and that no narrower rule explains. Also CEL that the
//! server takes, but that stalls the object's controller.

use super::{Refusal, culprit};
use crate::kube::{FaultKind, kinds, syntax_error};
use crate::plan::Apply;
use crate::repo::Origin;
use crate::rules::build::undefined_variable::undefined;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::HashMap;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let is_invalid =
        |kind: &FaultKind| matches!(kind, FaultKind::Invalid | FaultKind::InvalidAfterDryRun);
    let mut emptied = HashMap::default();
    let draft = |refusal: Refusal<'a>| {
        let draft = refusal.draft("refused", "Give the field a valid value.");
        let emptied = emptied
            .entry((refusal.reached.cluster.head.name(), &refusal.reached.plan.unit.name))
            .or_insert_with(|| emptied_fields(subject, refusal));
        match emptied.get(&end_of(draft.origin)) {
            // All that one missing variable spoils is one fault.
            Some((name, origin, help)) => draft.at(*origin, "has no value").help(help).detail(name),
            None => match culprit::in_patch(subject.lines, refusal.apply.object, refusal.fault) {
                Some(patch) if draft.origin == refusal.fault.origin => {
                    draft.at(patch, "this patch causes it").related(refusal.fault.origin, "refused")
                }
                _ => draft,
            },
        }
    };
    let stalled = subject.applies().flat_map(|(reached, apply)| bad_expressions(reached, apply));
    let refusals = super::refusals(subject, is_invalid);
    refusals.filter(|at| !is_left_to_overlays(subject, *at)).map(draft).chain(stalled).collect()
}

/// A base that nothing uses yet may leave a required field to whatever will.
fn is_left_to_overlays(subject: &Subject, refusal: Refusal) -> bool {
    let Refusal { reached, apply, fault, .. } = refusal;
    reached.cluster.head.entry.is_none()
        && subject.plan.head.has_clusters()
        && reached.unit.name.split('/').any(|folder| matches!(folder, "base" | "bases"))
        && apply.object.node.field(&fault.field).is_none()
        && apply.verdict.dropped.is_empty()
}

fn bad_expressions<'a>(reached: Reached<'a>, apply: &'a Apply) -> impl Iterator<Item = Draft<'a>> {
    let all = kinds::expressions(&apply.id, &apply.object.node).into_iter();
    all.filter_map(move |(field, value)| {
        let source = value.as_scalar().filter(|source| !source.unknown && !source.secret)?;
        let why = syntax_error(&source.text)?;
        let message = format!(
            "`{field}` of {} is not valid CEL: {why}. Its controller stalls on that, and applies nothing until it is mended.",
            apply.id.in_words(),
        );
        let draft = reached.draft(message).at(value.origin, "does not parse").about(apply.lasting_id());
        Some(draft.help("Mend the expression: check its brackets and quotes.").detail(field))
    })
}

/// The name, place and advice of the undefined variable in each scalar of a unit that has one.
fn emptied_fields<'a>(
    subject: &Subject,
    refusal: Refusal<'a>,
) -> HashMap<Origin, (&'a str, Origin, String)> {
    let mut fields = HashMap::default();
    for variable in undefined(subject, refusal.reached) {
        let fault = (variable.name, variable.origin, variable.help());
        fields.extend(variable.uses.iter().map(|usage| (end_of(usage.origin), fault.clone())));
    }
    fields
}

/// A field's origin starts at its key, and ends where its value does.
fn end_of(origin: Origin) -> Origin {
    Origin { start: origin.end, ..origin }
}
