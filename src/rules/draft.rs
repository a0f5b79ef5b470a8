//! A finding as a rule writes it: about one unit, with places as origins in either snapshot.

use super::Blame;
use crate::fleet::{Cluster, Unit};
use crate::kube::ObjectId;
use crate::outcome::Severity;
use crate::repo::Origin;

#[must_use]
pub struct Draft<'a> {
    pub cluster: &'a Cluster,
    pub unit: &'a Unit,
    /// The rule's own if `None`.
    pub severity: Option<Severity>,
    pub message: String,
    pub help: String,
    pub origin: Origin,
    pub label: String,
    /// Where the value is used, if `origin` is the variable that gives it.
    pub usage: Option<Origin>,
    pub related: Vec<(Origin, String)>,
    pub object: Option<ObjectId>,
    /// Tells apart the faults of one object, without lines or wording: a field's path, say.
    /// Drafts of one rule with the same origin and detail are one finding.
    pub detail: String,
    pub is_deletion: bool,
    /// A deletion that nobody can mean, which needs a mend and no waiver.
    pub is_accident: bool,
    /// The unit whose fault this deletion waits behind.
    pub held_up_by: Option<&'a Unit>,
    /// The edit that takes its object out of the build.
    pub blame: Option<Blame>,
    /// It is reported in full even if the base has it too, as a crash must be.
    pub always_fails: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn new(cluster: &'a Cluster, unit: &'a Unit, message: String) -> Self {
        Self {
            cluster,
            unit,
            severity: None,
            message,
            help: String::new(),
            origin: Origin::NONE,
            label: String::new(),
            usage: None,
            related: Vec::new(),
            object: None,
            detail: String::new(),
            is_deletion: false,
            is_accident: false,
            held_up_by: None,
            blame: None,
            always_fails: false,
        }
    }

    /// The line to edit, and a few words to stand under it.
    pub(super) fn at(self, origin: Origin, label: impl Into<String>) -> Self {
        Self { origin, label: label.into(), ..self }
    }

    pub(super) fn blaming(self, blame: Blame) -> Self {
        Self { blame: Some(blame.clone()), ..self.at(blame.origin, blame.label) }
    }

    pub(super) fn related(
        mut self,
        origin: impl Into<Option<Origin>>,
        label: impl Into<String>,
    ) -> Self {
        self.related.extend(origin.into().map(|origin| (origin, label.into())));
        self
    }

    pub(super) fn all_related(
        mut self,
        places: impl IntoIterator<Item = (Origin, String)>,
    ) -> Self {
        self.related.extend(places);
        self
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub(super) fn about(self, object: ObjectId) -> Self {
        Self { object: Some(object), ..self }
    }

    pub(super) fn detail(self, detail: impl ToString) -> Self {
        Self { detail: detail.to_string(), ..self }
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    /// An error if the repository proves it, else a warning.
    pub(super) fn error_if(self, is_certain: bool) -> Self {
        self.severity(if is_certain { Severity::Error } else { Severity::Warning })
    }

    /// A deletion that its author may mean.
    pub(super) fn deleting(self, object: &ObjectId) -> Self {
        Self { is_deletion: true, ..self.about(object.clone()).detail(object) }
    }

    /// The same, for much or all of a unit.
    pub(super) fn deleting_from(self, unit: &Unit) -> Self {
        match unit.id() {
            Some(id) => self.deleting(id),
            None => Self { is_deletion: true, ..self.detail(&unit.name) },
        }
    }
}
