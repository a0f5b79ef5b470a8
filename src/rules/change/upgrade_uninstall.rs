//! An upgrade is refused, and the remedy for that is to uninstall.

use crate::fleet::{Object, OnRefusal};
use crate::kube::{Answer, FaultKind};
use crate::plan::Apply;
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::wording::{all_named, loss};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    subject.units().filter_map(|reached| draft(subject, reached)).collect()
}

/// The setting that uninstalls the unit, if it comes to that. A kind that is not served fails before
/// anything is stored, which is only tried again.
pub(super) fn uninstalls(reached: Reached) -> Option<Origin> {
    let OnRefusal::Uninstalls(setting) = reached.unit.policy.on_refusal else { return None };
    let mut faults = refused(reached).flat_map(|apply| &apply.verdict.faults).peekable();
    faults.peek()?;
    faults.all(|fault| !matches!(fault.kind, FaultKind::NotServed(_))).then_some(setting)
}

fn refused<'a>(reached: Reached<'a>) -> impl Iterator<Item = &'a Apply<'a>> {
    reached.plan.applies.iter().filter(|apply| apply.fails() && !apply.waits_for_expiry())
}

fn draft<'a>(subject: &Subject, reached: Reached<'a>) -> Option<Draft<'a>> {
    let setting = uninstalls(reached)?;
    // The uninstall goes by the manifest that was refused.
    let deleted = reached.plan.applies.iter().filter(|apply| {
        apply.old.is_some() && apply.object.marks.keep.is_none() && !apply.object.marks.is_unlisted
    });
    let lost = deleted.filter(|apply| subject.stateful.takes_data_along(apply.object));
    let lost: Vec<&Apply> = lost.filter(|apply| !leaves_claims(apply.object)).collect();
    let stays_refused = |apply: &&Apply| {
        apply.verdict.answer() != Answer::Immutable || apply.object.marks.keep.is_some()
    };
    let fatal = refused(reached).find(stays_refused);
    let apply = fatal.or(refused(reached).next())?;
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
    let then = match fatal {
        Some(_) => "The fresh install is refused too, so it stays down.",
        None => "It is then installed afresh.",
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
    Some(draft.error_if(fatal.is_some() || !lost.is_empty()).deleting_from(reached.unit))
}

/// A StatefulSet that is made again under its name finds its claims again.
fn leaves_claims(object: &Object) -> bool {
    let policy =
        object.node.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]);
    object.id.is("apps", "StatefulSet") && policy != "Delete"
}
