//! Over half, and at least 10, of a unit's objects will be deleted.

use super::deletions::{Losses, losses};
use crate::plan::{Fate, Loss};
use crate::rules::wording::{all_named, will_prune};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    losses(subject, Loss::Mass).into_iter().map(draft).collect()
}

fn draft(Losses { reached, removals }: Losses) -> Draft {
    let base = reached.plan.base.unwrap_or(reached.unit);
    let deleted =
        reached.plan.removals.iter().filter(|removal| matches!(removal.fate, Fate::Deleted));
    let message = format!(
        "{} delete {} of the {} objects of `{}`: {}.",
        will_prune(reached.unit),
        deleted.clone().count(),
        base.render.objects.len(),
        base.name,
        all_named(deleted.map(|removal| &removal.id))
    );
    let draft = reached
        .draft(message)
        .blaming(removals[0].1.clone())
        .related(reached.unit.policy.prune.origin(), "prune is on here");
    let draft = draft.help("Check that so much is meant to go. `kcheck plan` lists every object.");
    draft.deleting_from(base)
}
