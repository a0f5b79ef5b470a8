//! Force newly covers something that holds data.

use crate::plan::Effect;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let drafts = subject.applies().filter_map(|(reached, apply)| {
        let force =
            apply.force.filter(|_| apply.old_force.is_none() && subject.holds_data(&apply.id))?;
        if matches!(apply.effect, Effect::Recreate | Effect::Destroy) {
            return None;
        }
        let message = format!(
            "Force covers {}, which holds data. Nothing is deleted now, but {} will delete it on \
             any later edit that the API server refuses, a typo included.",
            apply.id.in_words(),
            reached.unit.words.actor
        );
        let draft = reached
            .draft(message)
            .at(force, super::FORCE_LABEL)
            .related(apply.object.origin(), "holds data");
        Some(draft.help(reached.unit.words.narrow_force).about(apply.id.clone()))
    });
    drafts.collect()
}
