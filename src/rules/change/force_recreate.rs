//! Force meets an immutable change: the object is deleted and created again.

use super::FORCE_LABEL;
use super::timing::will;
use crate::outcome::Severity;
use crate::plan::{Block, Effect, Forced};
use crate::rules::wording::{MOVE_DATA, loss};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let recreated = subject
        .forced()
        .filter(|(_, forced)| forced.returns || forced.apply.effect == Effect::Recreate);
    let drafts = recreated.filter_map(|(reached, Forced { apply, when, returns })| {
        let (severity, effect, help) = if subject.holds_data(&apply.id) {
            (Severity::Error, loss(&apply.id), MOVE_DATA)
        } else if apply.id.is("batch", "Job") {
            (
                Severity::Note,
                "The Job runs again.",
                "Nothing needs doing, if the Job is safe to repeat.",
            )
        } else {
            (
                Severity::Warning,
                "It is gone for a moment, with all that it owns.",
                "Keep the old value, or merge this when an interruption does no harm.",
            )
        };
        let severity = if when.is_sure() { severity } else { severity.min(Severity::Warning) };
        if let Some(renewal) = apply.object.marks.renewal {
            let (will, object) = (will(reached, when), apply.id.in_words());
            let message = format!(
                "{will} delete {object} and create it again at every sync, changed or not. {effect}"
            );
            let draft =
                reached.draft(message).at(renewal, "deletes it at every sync").severity(severity);
            let draft = draft.about(apply.id.clone()).help(reached.unit.words.narrow_force);
            return Some(if severity == Severity::Error {
                draft.deleting(&apply.id)
            } else {
                draft
            });
        }
        let again = match reached.block {
            Some(Block::Refused(other)) if !returns => {
                format!("not create it again while {} is refused", other.id.in_words())
            }
            _ if apply.effect == Effect::Recreate && apply.fails() => {
                "create its old version again".to_owned()
            }
            _ => "create it again".to_owned(),
        };
        let draft = super::refused(reached, apply, "immutable", |cause| {
            format!(
                "{} delete {} and {again}: {cause}. {effect}",
                will(reached, when),
                apply.id.in_words()
            )
        })?;
        let draft = draft.severity(severity).related(apply.force, FORCE_LABEL).help(help);
        let draft = if severity == Severity::Note { draft } else { draft.falling(when, "force") };
        Some(if severity == Severity::Error { draft.deleting(&apply.id) } else { draft })
    });
    drafts.collect()
}
