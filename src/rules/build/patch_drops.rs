//! A merge patch removes list items, or fields of an item, that it does not ask to remove.

use std::collections::BTreeMap;

use super::lost_edit::LostEdits;
use crate::kustomize::{Accident, Loss};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::{HashSet, series};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let lost_edits = LostEdits::new(subject);
    let mut drafts = Vec::new();
    for reached in super::built(subject) {
        let earlier = reached.plan.base.iter().flat_map(|unit| &unit.render.trace.review().losses);
        let known: HashSet<_> = earlier.clone().map(|loss| (&loss.object, loss.what())).collect();
        // One more object that meets two old patches is nothing new either.
        let text = |loss: &Loss| subject.lines.text(loss.old.origin);
        let habits: HashSet<_> = earlier.map(|loss| (text(loss), loss.what())).collect();
        let mut by_cause: BTreeMap<_, Vec<&Loss>> = BTreeMap::new();
        for loss in &reached.unit.render.trace.review().losses {
            let is_edited =
                [loss.cause, loss.old.origin].iter().any(|at| subject.lines.touches(*at));
            let is_new = !known.contains(&(&loss.object, loss.what()))
                && (is_edited || !habits.contains(&(text(loss), loss.what())));
            if let Some(why) = loss.accident.and_then(explanation)
                && is_new
                && lost_edits.in_loss(loss).is_none()
            {
                by_cause.entry((&loss.object, loss.cause, why)).or_default().push(loss);
            }
        }
        drafts.extend(by_cause.into_iter().map(|((.., why), losses)| draft(reached, &losses, why)));
    }
    drafts
}

/// Why it happens, and what to do. `None` where the patch does ask for it.
fn explanation(accident: Accident) -> Option<(&'static str, &'static str)> {
    Some(match accident {
        Accident::BadKey => (
            "kustomize merges the list by a key that one of its items lacks, or shares with another",
            "Give each item its key, such as `name`, in the right case. Give each port its \
             `protocol`.",
        ),
        Accident::NotMerged => (
            "kustomize replaces this list as a whole, and does not merge it",
            "Repeat all that is to stay, or use a JSON patch: its path ends in `/-` to add an \
             item, and has the item's number to edit one.",
        ),
        Accident::DeleteNotUnderstood => (
            "kustomize replaces this list as a whole, so `$patch: delete` ends up in it as a field",
            "Remove the item with a JSON patch, or write the list of all that is to stay.",
        ),
        Accident::LeftOut => return None,
    })
}

fn draft<'a>(reached: Reached<'a>, losses: &[&Loss], (why, help): (&str, &str)) -> Draft<'a> {
    let Loss { object, cause, old, .. } = losses[0];
    let mut lost: Vec<String> = losses.iter().map(|loss| loss.what()).collect();
    lost.dedup();
    let message = format!(
        "This patch removes {} from {}, which it does not ask for: {why}.",
        series(&lost, 3),
        object.in_words()
    );
    let draft = reached.draft(message).at(*cause, "drops what it does not name");
    draft.related(old.origin, "this is lost").help(help).about(object.clone()).detail(lost.concat())
}
