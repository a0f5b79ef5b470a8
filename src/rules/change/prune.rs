//! Any deletion that no graver rule speaks for.

use super::deletions::losses;
use crate::plan::{Loss, Removal};
use crate::rules::subject::Reached;
use crate::rules::wording::will_prune;
use crate::rules::{Blame, Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let deletions = losses(subject, Loss::Deletion).into_iter().flat_map(|lost| {
        let reached = lost.reached;
        let help = reached.unit.words.keep_object;
        lost.removals
            .into_iter()
            .map(move |(removal, edit)| deletion(reached, removal, edit).help(help))
    });
    deletions.collect()
}

pub(super) fn deletion<'a>(reached: Reached<'a>, removal: &Removal, edit: Blame) -> Draft<'a> {
    let (pruner, object) = (will_prune(reached.unit), removal.id.in_words());
    let message = match removal.successor {
        Some(new) => format!(
            "{pruner} delete {object} and create {} afresh, since an object cannot be renamed.",
            new.id.in_words()
        ),
        None => format!("{pruner} delete {object}, which is no longer in the build."),
    };
    let draft = reached.draft(message).blaming(edit);
    draft.related(reached.unit.policy.prune.origin(), "prune is on here").deleting(&removal.id)
}
