//! An object leaves git, but keeps running.

use super::deletions::losses;
use crate::fleet::Words;
use crate::plan::{Fate, Loss};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let orphans = losses(subject, Loss::Orphan).into_iter().flat_map(|lost| {
        let reached = lost.reached;
        lost.removals.into_iter().map(move |(removal, edit)| {
            let Words { noun, actor, .. } = reached.unit.words;
            let why = match (removal.fate, reached.head) {
                (Fate::Orphaned(Some(mark)), _) if mark.is_none() => {
                    format!("{actor} never prunes objects of its kind")
                }
                (Fate::Orphaned(Some(_)), _) => {
                    format!("it is marked so that {actor} never prunes it")
                }
                (_, Some(_)) => format!("its {noun} does not prune"),
                (_, None) => format!("its {noun} is removed without pruning"),
            };
            reached
                .draft(format!(
                    "{} leaves git but keeps running, since {why}.",
                    removal.id.in_words()
                ))
                .blaming(edit)
                .help(reached.unit.words.after_orphaning)
                .about(removal.id.clone())
                .detail(&removal.id)
        })
    });
    orphans.collect()
}
