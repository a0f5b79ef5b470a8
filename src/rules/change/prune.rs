//! Any deletion that no graver rule speaks for.

use super::deletions::losses;
use super::timing::will_prune;
use crate::fleet::Reinstall;
use crate::plan::{Fate, Loss, Removal};
use crate::rules::subject::Reached;
use crate::rules::{Blame, Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let deletions = losses(subject, Loss::Deletion).into_iter().flat_map(|lost| {
        let (reached, help) = (lost.reached, lost.reached.unit.words.keep_object);
        lost.removals.into_iter().map(move |(removal, edit)| {
            deletion(reached, removal, edit).help(help).qualified(removal)
        })
    });
    deletions.collect()
}

pub(super) fn deletion<'a>(reached: Reached<'a>, removal: &Removal, edit: Blame) -> Draft<'a> {
    let (will, object) = (will_prune(reached, removal.when, removal.prune), removal.id.in_words());
    let message = match (removal.fate, removal.successor) {
        _ if let Some(Reinstall { what, old, new, .. }) = &reached.unit.reinstall => format!(
            "{will} delete {object}. The {what} changes from `{old}` to `{new}`, so the release is \
             uninstalled and installed afresh."
        ),
        (Fate::Remade, _) => format!(
            "{will} delete {object}, which the old spec no longer builds, and then create it afresh."
        ),
        (Fate::Stranded { to }, _) => {
            format!("{will} delete {object}. It moves to {}, which does not apply it.", to.title())
        }
        (_, Some(new)) => format!(
            "{will} delete {object} and create {} afresh, since an object cannot be renamed.",
            new.id.in_words()
        ),
        (_, None) if removal.object.template.is_some() => {
            format!("{will} delete {object}, which the chart no longer renders.")
        }
        (_, None) => format!("{will} delete {object}, which is no longer in the build."),
    };
    let draft = reached.draft(message).blaming(edit);
    draft.related(removal.prune.origin(), "prune is on here").deleting(&removal.id)
}
