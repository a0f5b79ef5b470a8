//! An upgrade is refused, and the remedy for that is to uninstall.

use crate::fleet::Object;
use crate::plan::Uninstall;
use crate::rules::subject::Reached;
use crate::rules::wording::{all_named, loss};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    subject.units().filter_map(|reached| draft(subject, reached)).collect()
}

fn draft<'a>(subject: &Subject, reached: Reached<'a>) -> Option<Draft<'a>> {
    let Uninstall { setting, cause: apply, returns, deleted: mut lost } =
        reached.plan.uninstall()?;
    lost.retain(|at| subject.stateful.takes_data_along(at.object) && !leaves_claims(at.object));
    let data = match lost.first() {
        Some(first) => {
            format!(
                " That deletes {}. {}",
                all_named(lost.iter().map(|at| &at.id)),
                loss(&first.id)
            )
        }
        None => String::new(),
    };
    let then = match returns {
        true => "It is then installed afresh.",
        false => "The fresh install is refused too, so it stays down.",
    };
    let (object, title, actor) =
        (apply.id.in_words(), reached.unit.title(), reached.unit.words.actor);
    let draft = super::refused(reached, apply, "refused", |cause| {
        format!(
            "The API server refuses {object}: {cause}. {actor} will then uninstall {title}.{data} {then}"
        )
    })?;
    let help = "Mend what is refused, or take `strategy: uninstall` away, so that a failed upgrade \
                is rolled back.";
    let draft = draft.related(setting, "this uninstalls it").help(help);
    Some(draft.error_if(!returns || !lost.is_empty()).deleting_from(reached.unit))
}

/// A StatefulSet that is made again under its name finds its claims again.
fn leaves_claims(object: &Object) -> bool {
    let policy =
        object.node.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]);
    object.id.is("apps", "StatefulSet") && policy != "Delete"
}
