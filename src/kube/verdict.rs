//! What the API server answers when an object is applied.

use super::{Client, Unavailable, Version};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::{FieldPath, Step};

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Why the object is refused. All faults are of one [`Answer`].
    pub faults: Vec<Fault>,
    /// Why it may be refused, which the repository does not prove.
    pub doubts: Vec<(Fault, Doubt)>,
    /// Unknown fields, and labels of the wrong type, that are or may be dropped without a word.
    pub dropped: Vec<Dropped>,
    /// Lists of a built-in kind that are written as null, and so dropped too.
    pub null_lists: Vec<(FieldPath, Origin)>,
    /// What could not be judged, such as the body of a kind with no known CRD.
    pub not_checked: Option<Unchecked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Accepted,
    /// A 422 that a fresh create gets too.
    Invalid,
    /// The update is refused, but a fresh create works.
    Immutable,
    /// A 400, 404 or 500, which force does not act on.
    Malformed,
}

/// What a fault depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// This client refuses it, but another that may be in use does not.
    Client(Client),
    /// The schema is a catalogue's, and the cluster's own may allow it.
    Schema,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// As the manifest spells it, with list items by [`crate::yaml::Step::item`].
    pub field: FieldPath,
    /// The field in the new object or, if it is not written, the nearest one that holds it.
    pub origin: Origin,
    /// Completes a sentence that starts with the field: "must be between 1 and 65535, not 0".
    /// Values appear only through [`crate::yaml::Scalar::shown`].
    pub problem: String,
    /// A whole sentence on how to mend it, where the problem does not already say.
    pub advice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A Service that needs ports has none.
    EmptyPorts,
    /// A list is null where the server wants a list or nothing.
    NullList,
    Invalid,
    /// Invalid, but it passes the dry run, so force deletes nothing.
    InvalidAfterDryRun,
    Immutable,
    Malformed,
    /// The kind exists, but not at this `apiVersion`.
    NotServed(NotServed),
    /// The group is all but one that has the kind. Nothing proves that the cluster lacks it.
    MisspeltGroup,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotServed {
    /// The `apiVersion` to move to, if there is one.
    pub replacement: Option<Text>,
    /// The product and release that removed it; `None` if it was never served or a CRD decides.
    pub removed_in: Option<(&'static str, Version)>,
    /// False if the cluster's version is undeclared and some current release still serves it.
    pub certain: bool,
}

#[derive(Clone, Debug)]
pub struct Dropped {
    pub field: FieldPath,
    pub origin: Origin,
    pub reason: DropReason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DropReason {
    Unknown,
    /// A near name exists at this level.
    Misspelt(Text),
    /// The field exists, at this other place.
    Misplaced(FieldPath),
    /// One label is not a string, so all the object's labels go.
    LabelNotString,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unchecked {
    NoCrd,
    /// A built-in kind at an API version that the newest known release does not serve by default.
    NoSchema,
    /// A CEL rule or a pattern that cannot be evaluated here, and why.
    Rule(String),
    Unavailable(Unavailable),
}

impl Dropped {
    /// The name of the field itself.
    pub fn key(&self) -> &str {
        match self.field.0.last() {
            Some(Step::Key(key)) => key,
            _ => "",
        }
    }

    /// What an unknown field is to a client that does not drop it.
    pub(super) fn as_fault(&self) -> Fault {
        let advice = match &self.reason {
            DropReason::Misspelt(name) => format!("Write `{name}`."),
            DropReason::Misplaced(path) => format!("Move it to `{path}`."),
            _ => "Remove it.".into(),
        };
        Fault {
            kind: FaultKind::Malformed,
            field: self.field.clone(),
            origin: self.origin,
            problem: "is not a field of this kind".into(),
            advice: Some(advice),
        }
    }
}

impl Verdict {
    /// The verdict where any of these clients may be in use, the most lenient last. What all refuse
    /// is a fault, and the rest a doubt, unless it is a field that one of them drops.
    pub(super) fn of_any(mut all: Vec<(Client, Self)>) -> Self {
        let is_refused = all.iter().all(|(_, verdict)| !verdict.faults.is_empty());
        let Some((client, mut joint)) = all.pop() else { return Self::default() };
        if !is_refused {
            let faults = std::mem::take(&mut joint.faults);
            all.push((client, Self { faults, ..Self::default() }));
        }
        for dropped in all.iter().flat_map(|(_, verdict)| &verdict.dropped) {
            if joint.dropped.iter().all(|earlier| earlier.field != dropped.field) {
                joint.dropped.push(dropped.clone());
            }
        }
        for (client, verdict) in all {
            for fault in verdict.faults {
                let is_told = joint.objections().any(|(told, _)| told.field == fault.field)
                    || joint.dropped.iter().any(|dropped| dropped.field == fault.field);
                if !is_told {
                    joint.doubts.push((fault, Doubt::Client(client)));
                }
            }
        }
        joint
    }

    /// The faults, and then the doubts.
    pub fn objections(&self) -> impl Iterator<Item = (&Fault, Option<Doubt>)> {
        let doubts = self.doubts.iter().map(|(fault, doubt)| (fault, Some(*doubt)));
        self.faults.iter().map(|fault| (fault, None)).chain(doubts)
    }

    pub fn answer(&self) -> Answer {
        match self.faults.first().map(|fault| &fault.kind) {
            None => Answer::Accepted,
            Some(FaultKind::Immutable) => Answer::Immutable,
            Some(FaultKind::Malformed | FaultKind::NotServed(_) | FaultKind::MisspeltGroup) => {
                Answer::Malformed
            }
            Some(_) => Answer::Invalid,
        }
    }

    /// Whether Flux, with force on, deletes the live object.
    pub fn triggers_force(&self) -> bool {
        matches!(self.answer(), Answer::Invalid | Answer::Immutable)
            && self.faults.iter().any(|fault| fault.kind != FaultKind::InvalidAfterDryRun)
    }
}
