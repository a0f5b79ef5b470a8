//! Something that holds data changes its unit, and may be pruned on the way.

use super::deletions::losses;
use crate::fleet::Words;
use crate::plan::{Fate, Loss, Removal};
use crate::rules::subject::Reached;
use crate::rules::wording::loss;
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
        Fate::Races { to, is_lost } => {
            let order = if is_lost {
                "The old owner runs first, so"
            } else {
                "If the old owner runs first,"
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
    let data = removal.data_at_stake.as_ref().unwrap_or(&removal.id);
    let carried = if *data == removal.id {
        String::new()
    } else {
        format!(" {} goes with it.", data.in_words())
    };
    let help = format!("First {protect}, then move it in a later change.");
    let draft = reached.draft(format!("{risk}{carried} {}", loss(data))).blaming(edit);
    Some(draft.related(other.origin, "the other owner").help(help).deleting(&removal.id))
}
