//! Something that holds data will be deleted.

use super::deletions::losses;
use super::prune::deletion;
use crate::plan::{Loss, Removal};
use crate::rules::subject::Reached;
use crate::rules::wording::{all_named, loss};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for lost in losses(subject, Loss::Data) {
        let reached = lost.reached;
        for (removal, edit) in lost.removals {
            let data = data_lost(removal) + &collateral(reached, removal);
            let draft =
                deletion(reached, removal, edit).adding(&data).error_if(removal.is_proven());
            let help =
                reached.unit.reinstall.as_ref().map_or(reached.unit.words.keep_data, |at| at.help);
            drafts.push(draft.help(help).qualified(removal));
        }
    }
    drafts
}

/// What is lost with an object, in whole sentences.
pub(super) fn data_lost(removal: &Removal) -> String {
    match removal.data_at_stake.as_ref().filter(|data| **data != removal.id) {
        Some(data) => format!("{} goes with it. {}", data.in_words(), loss(data)),
        None => loss(&removal.id).to_owned(),
    }
}

fn collateral<'a>(reached: Reached<'a>, removal: &Removal<'a>) -> String {
    let casualties = reached.cluster.collateral.of(reached.unit, removal.object);
    match all_named(casualties.map(|casualty| &casualty.id)).as_str() {
        "" => String::new(),
        objects => format!(" That includes {objects}, still in git."),
    }
}
