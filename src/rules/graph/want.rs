//! The draft for a reference to something that the cluster does not have.

use crate::fleet::{Reference, Unit};
use crate::kube::ObjectId;
use crate::plan::{Absence, ClusterPlan, Grounds};
use crate::rules::Draft;
use crate::rules::blame::Blamer;

/// `user`, which `unit` is or applies, waits for `wanted`.
pub struct Want<'a> {
    pub cluster: &'a ClusterPlan<'a>,
    pub unit: &'a Unit,
    pub user: &'a ObjectId,
    pub verb: &'static str,
    pub wanted: Reference,
}

impl<'a> Want<'a> {
    pub fn unmet(&self, blamer: &Blamer<'a>, absence: &Absence<'a>) -> Draft<'a> {
        let message = format!(
            "{} {} {}, which the cluster does not have. It will wait for ever, and apply nothing.",
            self.user.in_words(),
            self.verb,
            self.wanted.id.in_words()
        );
        let deletion = match absence.grounds {
            Grounds::Deleted(unit, object) => Some(blamer.removals_from(unit).of(&object.node)),
            _ => None,
        };
        let doubt = match absence.is_certain {
            true => "",
            false => " If it is made outside this repository, all is well.",
        };
        Draft::new(self.cluster.head, self.unit, message)
            .error_if(absence.is_certain)
            .at(self.wanted.origin, "not in this cluster")
            .all_related(deletion.map(|edit| (edit.origin, edit.label)))
            .help(advice(&self.wanted.id, &absence.grounds) + doubt)
            .about(self.user.clone())
            .detail(&self.wanted.id)
    }
}

fn advice(wanted: &ObjectId, grounds: &Grounds) -> String {
    match grounds {
        Grounds::Deleted(..) => {
            "This change deletes it. Remove or correct the reference too, or restore it.".to_owned()
        }
        Grounds::Resembles(id) if id.kind != wanted.kind => format!(
            "That is the name of {}, and a {kind} can depend only on {kind}s. Name the one that \
             goes with it.",
            id.in_words(),
            kind = wanted.kind
        ),
        Grounds::Resembles(id) => format!(
            "Did you mean `name: {}` with `namespace: {}`? The namespace defaults to that of the \
             object that holds the reference.",
            id.name, id.namespace
        ),
        Grounds::Exhaustive => "Correct the name, or add it to this cluster.".to_owned(),
    }
}
