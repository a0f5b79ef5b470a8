//! Rules on what the step from the base to the head does to a cluster.

pub mod crd_not_upgraded;
mod deletions;
pub mod empty_resources;
pub mod force_delete;
pub mod force_enabled;
pub mod force_recreate;
pub mod immutable_change;
pub mod inventory_wipe;
pub mod mass_prune;
pub mod orphaned;
pub mod ownership_move;
pub mod prune;
pub mod prune_stateful;
pub mod release_reinstall;
mod timing;
pub mod unread_guard;
pub mod upgrade_uninstall;

use super::Draft;
use super::spec::Refusal;
use super::subject::Reached;
use crate::plan::Apply;

const FORCE_LABEL: &str = "force is on here";

/// A draft that points at each field for which the server refuses an object. `message` is given
/// the first of them as a clause.
fn refused<'a>(
    reached: Reached<'a>,
    apply: &'a Apply<'a>,
    label: &str,
    message: impl FnOnce(String) -> String,
) -> Option<Draft<'a>> {
    let mut refusals = Refusal::all(reached, apply).filter(|refusal| refusal.doubt.is_none());
    let first = refusals.next()?;
    let draft =
        reached.draft(message(first.cause())).at(first.origin(), label).about(apply.id.clone());
    Some(draft.all_related(refusals.map(|other| (other.origin(), label.to_owned()))))
}
