//! A build turns empty, and nothing is known to prune it.

use super::deletions::{Losses, losses};
use crate::plan::Loss;
use crate::rules::wording::all_named;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    losses(subject, Loss::Emptied).into_iter().map(draft).collect()
}

fn draft(Losses { reached, removals }: Losses) -> Draft {
    let objects = all_named(removals.iter().map(|(removal, _)| &removal.id));
    let effect = (reached.unit.words.leaves)(&objects);
    let draft = reached.draft(format!("{} now builds nothing. {effect}", reached.unit.title()));
    draft.blaming(removals[0].1.clone()).help(reached.unit.words.refill).detail(&reached.unit.name)
}
