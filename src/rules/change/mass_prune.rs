//! Over half, and at least 10, of a unit's objects will be deleted.

use super::deletions::{Losses, losses};
use super::timing::will_prune;
use crate::plan::Loss;
use crate::rules::wording::all_named;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    losses(subject, Loss::Mass).into_iter().map(draft).collect()
}

fn draft(Losses { reached, removals }: Losses) -> Draft {
    let base = reached.plan.base.unwrap_or(reached.unit);
    let deleted = reached.plan.removals.iter().filter(|removal| removal.is_deleted());
    let (first, edit) = &removals[0];
    let message = format!(
        "{} delete {} of the {} objects of `{}`: {}.",
        will_prune(reached, first.when, first.prune),
        deleted.clone().count(),
        base.render.objects.len(),
        base.name,
        all_named(deleted.map(|removal| &removal.id))
    );
    let draft = reached
        .draft(message)
        .blaming(edit.clone())
        .related(first.prune.origin(), "prune is on here");
    let draft = draft.help("Check that so much is meant to go. `kcheck plan` lists every object.");
    draft.deleting_from(base).falling(first.when, "prune")
}
