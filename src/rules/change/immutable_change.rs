//! An immutable change without force: reconciliation stops.

use crate::kube::{Answer, FaultKind};
use crate::plan::Effect;
use crate::rules::spec::Refusal;
use crate::rules::wording::MOVE_DATA;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let units = subject.units().filter(|reached| reached.uninstall().is_none());
    let applies =
        units.flat_map(|reached| reached.plan.applies.iter().map(move |at| (reached, at)));
    let refused = applies.filter(|(_, apply)| {
        apply.effect == Effect::Refused && apply.verdict.answer() == Answer::Immutable
    });
    let drafts = refused.filter_map(|(reached, apply)| {
        let effect = match apply.waits_for_expiry() {
            true => "The change waits until the old Job has finished and expired.",
            false => reached.unit.words.stops,
        };
        let draft = super::refused(reached, apply, "immutable", |cause| {
            format!("The API server refuses to update {}: {cause}. {effect}", apply.id.in_words())
        })?;
        let general = if subject.holds_data(&apply.id) {
            MOVE_DATA
        } else {
            reached.unit.words.allow_recreate
        };
        let advice = apply.verdict.faults.first().and_then(|fault| fault.advice.as_deref());
        Some(draft.error_if(!apply.waits_for_expiry()).help(advice.unwrap_or(general)))
    });
    let doubted =
        subject.applies().filter(|(_, apply)| !apply.fails()).filter_map(|(reached, apply)| {
            doubted(Refusal::all(reached, apply).find(|it| it.fault.kind == FaultKind::Immutable)?)
        });
    drafts.chain(doubted).collect()
}

/// A change that only some ways of applying refuse.
fn doubted(refusal: Refusal) -> Option<Draft> {
    let Refusal { reached, apply, fault, doubt } = refusal;
    let message = format!(
        "The API server may refuse to update {}: {}. {}",
        apply.id.in_words(),
        refusal.cause(),
        refusal.proviso(doubt?)
    );
    let help = fault.advice.as_deref().unwrap_or(reached.unit.words.allow_recreate);
    let draft = reached.draft(message).at(refusal.origin(), "may be immutable").error_if(false);
    Some(draft.about(apply.id.clone()).help(help))
}
