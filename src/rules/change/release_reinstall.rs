//! A release's identity changes, so it is uninstalled and installed afresh.

use crate::fleet::Reinstall;
use crate::plan::{Block, Loss};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    subject.units().filter_map(draft).collect()
}

fn draft(reached: Reached) -> Option<Draft> {
    let Reinstall { what, old, new, origin, help } = reached.head?.reinstall.as_ref()?;
    let (id, holder) = (reached.unit.id()?, reached.cluster.head.parent(reached.unit)?);
    // `prune-stateful` speaks for the data that is proved to go.
    let loses_data = reached.removals.iter().any(|removal| removal.loss == Some(Loss::Data));
    let is_refused = reached
        .cluster
        .units
        .iter()
        .any(|plan| matches!(plan.block, Some(Block::Refused(object)) if object.id == *id));
    let is_seen = reached.base.is_some_and(|base| base.render.is_complete())
        && reached.unit.render.is_built();
    let message = format!(
        "The {what} of {} changes from `{old}` to `{new}`. Helm will uninstall the release{} and \
         install it afresh.",
        id.in_words(),
        if is_seen { "" } else { ", with any claims that its chart made," }
    );
    let draft = Draft::new(reached.cluster.head, holder, message).help(*help).deleting(id);
    (!loses_data && !is_refused).then(|| draft.at(*origin, format!("changes the {what}")))
}
