//! Something that holds data changes its unit, and may be pruned on the way.

use super::deletions::losses;
use super::prune_stateful::data_lost;
use crate::fleet::Words;
use crate::plan::{Fate, Loss, Odds, Removal};
use crate::rules::subject::Reached;
use crate::rules::{Blame, Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let moves = losses(subject, Loss::Move).into_iter().flat_map(|lost| {
        lost.removals
            .into_iter()
            .filter_map(move |(removal, edit)| draft(lost.reached, removal, edit))
    });
    moves.collect()
}

fn draft<'a>(reached: Reached<'a>, removal: &'a Removal<'a>, edit: Blame) -> Option<Draft<'a>> {
    let (object, from) = (removal.id.in_words(), &reached.unit.name);
    let Words { actor, protect, .. } = reached.unit.words;
    let (other, risk) = match removal.fate {
        Fate::Races { to, odds } => {
            let order = match odds {
                Odds::Open => "If the old owner runs first,",
                Odds::OldOwnerIsFirst => "The old owner runs first, so",
                Odds::NeverAdopted => "The new owner never updates it, and so cannot adopt it:",
            };
            let moves = format!("{object} moves from `{from}` to `{}`.", to.name);
            (to, format!("{moves} {order} {actor} will delete it and create it afresh."))
        }
        Fate::Contested { with } => (
            with,
            format!(
                "`{from}` drops {object}, which `{}` applies too. {actor} will delete it if `{from}` \
                 was the last to write it.",
                with.name
            ),
        ),
        _ => return None,
    };
    let help = format!("First {protect}, then move it in a later change.");
    let is_lost = matches!(removal.fate, Fate::Races { odds, .. } if odds != Odds::Open);
    let draft = reached.draft(risk).adding(&data_lost(removal)).blaming(edit);
    let draft = draft.related(other.origin, "the other owner").deleting(&removal.id);
    Some(draft.error_if(is_lost && removal.is_proven()).help(help).qualified(removal))
}
