//! What a rule is given to look at.

use std::ops::Deref;

use super::Draft;
use crate::kube::ObjectId;
use crate::kustomize::Documents;
use crate::plan::{Apply, ClusterPlan, Forced, Plan, Stateful, UnitPlan};
use crate::repo::LineChanges;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub plan: &'a Plan<'a>,
    pub lines: &'a LineChanges<'a>,
    pub documents: &'a Documents,
    pub stateful: Stateful<'a>,
}

/// The plan of one unit that the change reaches, within that of its cluster.
#[derive(Clone, Copy)]
pub(super) struct Reached<'a> {
    pub cluster: &'a ClusterPlan<'a>,
    pub plan: &'a UnitPlan<'a>,
}

impl<'a> Subject<'a> {
    pub(super) fn units(&self) -> impl Iterator<Item = Reached<'a>> + use<'a> {
        self.plan.units().map(|(cluster, plan)| Reached { cluster, plan })
    }

    /// Every object that those units apply, changed or not.
    pub(super) fn applies(&self) -> impl Iterator<Item = (Reached<'a>, &'a Apply<'a>)> + use<'a> {
        self.units()
            .flat_map(|reached| reached.plan.applies.iter().map(move |apply| (reached, apply)))
    }

    /// Every object that force deletes in those units.
    pub(super) fn forced(&self) -> impl Iterator<Item = (Reached<'a>, Forced<'a, 'a>)> + use<'a> {
        self.units().flat_map(|reached| reached.plan.forced().map(move |forced| (reached, forced)))
    }

    pub(super) fn holds_data(&self, id: &ObjectId) -> bool {
        self.stateful.holds_data(id)
    }
}

impl<'a> Reached<'a> {
    pub fn draft(self, message: String) -> Draft<'a> {
        Draft::new(self.cluster.head, self.plan.unit, message)
    }
}

impl<'a> Deref for Reached<'a> {
    type Target = UnitPlan<'a>;

    fn deref(&self) -> &Self::Target {
        self.plan
    }
}
