//! Force meets an object that exists and is invalid: it is deleted, and not created again.

use super::FORCE_LABEL;
use super::timing::will;
use crate::plan::{Effect, Forced};
use crate::rules::wording::loss;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let destroyed = subject.forced().filter(|(_, Forced { apply, returns, .. })| {
        apply.effect == Effect::Destroy && !apply.was_destroyed && !returns
    });
    let drafts = destroyed.filter_map(|(reached, Forced { apply, when, .. })| {
        let draft = super::refused(reached, apply, "invalid", |cause| {
            let loss = if subject.holds_data(&apply.id) { loss(&apply.id) } else { "" };
            format!(
                "{} delete {} and fail to create it again: {cause}, and force takes any such \
                 refusal for an immutable field. {loss}",
                will(reached, when),
                apply.id.in_words()
            )
        })?;
        let help = format!(
            "Mend the field before you merge. Without force, {} would stop and leave the object \
             running.",
            reached.unit.words.actor
        );
        let draft = draft.related(apply.force, FORCE_LABEL).help(help).falling(when, "force");
        Some(Draft { is_deletion: true, is_accident: true, ..draft })
    });
    drafts.collect()
}
