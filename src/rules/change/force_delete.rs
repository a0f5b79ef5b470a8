//! Force meets an object that exists and is invalid: it is deleted, and not created again.

use super::FORCE_LABEL;
use crate::plan::Effect;
use crate::rules::wording::{loss, will};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let destroyed = subject
        .applies()
        .filter(|(_, apply)| apply.effect == Effect::Destroy && !apply.was_destroyed);
    let drafts = destroyed.filter_map(|(reached, apply)| {
        let draft = super::refused(reached, apply, "invalid", |cause| {
            let loss = if subject.holds_data(&apply.id) { loss(&apply.id) } else { "" };
            format!(
                "{} delete {} and fail to create it again: {cause}, and force takes any such \
                 refusal for an immutable field. {loss}",
                will(reached.unit),
                apply.id.in_words()
            )
        })?;
        let help = format!(
            "Mend the field before you merge. Without force, {} would stop and leave the object \
             running.",
            reached.unit.words.actor
        );
        let draft = draft.related(apply.force, FORCE_LABEL).help(help);
        Some(Draft { is_deletion: true, is_accident: true, ..draft })
    });
    drafts.collect()
}
