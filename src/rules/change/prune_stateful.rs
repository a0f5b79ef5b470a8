//! Something that holds data will be deleted.

use super::deletions::losses;
use super::prune::deletion;
use crate::fleet::Switch;
use crate::plan::{Loss, Removal};
use crate::rules::subject::Reached;
use crate::rules::wording::{all_named, loss};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for lost in losses(subject, Loss::Data) {
        let reached = lost.reached;
        for (removal, edit) in lost.removals {
            let draft = deletion(reached, removal, edit)
                .error_if(reached.unit.policy.prune != Switch::Unknown);
            let message =
                format!("{} {}{}", draft.message, loss(&removal.id), collateral(reached, removal));
            drafts.push(Draft { message, ..draft.help(reached.unit.words.keep_data) });
        }
    }
    drafts
}

fn collateral<'a>(reached: Reached<'a>, removal: &Removal<'a>) -> String {
    match reached.cluster.collateral.of(reached.unit, removal.object) {
        [] => String::new(),
        objects => format!(
            " That includes {}, still in git.",
            all_named(objects.iter().map(|(_, object)| &object.id))
        ),
    }
}
