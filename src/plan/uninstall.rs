//! A unit that is uninstalled and installed afresh, as the remedy for a refusal.

use super::{Apply, UnitPlan};
use crate::fleet::OnRefusal;
use crate::kube::{Answer, FaultKind};
use crate::repo::Origin;

pub struct Uninstall<'p, 'a> {
    pub setting: Origin,
    /// The refusal that brings it about: one that the fresh install meets too, if there is one.
    pub cause: &'p Apply<'a>,
    pub returns: bool,
    /// It goes by the objects and the marks of the head.
    pub deleted: Vec<&'p Apply<'a>>,
}

impl<'a> UnitPlan<'a> {
    pub fn uninstall(&self) -> Option<Uninstall<'_, 'a>> {
        let OnRefusal::Uninstalls(setting) = self.unit.policy.on_refusal else { return None };
        let refused =
            || self.applies.iter().filter(|apply| apply.fails() && !apply.waits_for_expiry());
        // A kind that is not served fails before anything is stored, which is only tried again.
        let mut faults = refused().flat_map(|apply| &apply.verdict.faults);
        if faults.any(|fault| matches!(fault.kind, FaultKind::NotServed(_))) {
            return None;
        }
        let is_spared =
            |apply: &Apply| apply.object.marks.keep.is_some() || apply.object.marks.is_unlisted;
        let fatal =
            refused().find(|apply| apply.verdict.answer() != Answer::Immutable || is_spared(apply));
        let cause = fatal.or(refused().next())?;
        let deleted = self.applies.iter().filter(|apply| apply.old.is_some() && !is_spared(apply));
        Some(Uninstall { setting, cause, returns: fatal.is_none(), deleted: deleted.collect() })
    }
}
