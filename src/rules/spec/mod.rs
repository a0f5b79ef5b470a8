//! Rules on what the API server makes of a rendered object.

mod culprit;
pub mod empty_ports;
pub mod ignored_field;
pub mod invalid_spec;
pub mod malformed_spec;
pub mod missing_namespace;
pub mod null_list;
pub mod pod_security;
pub mod removed_api;
pub mod undecrypted_secret;

use super::subject::Reached;
use super::{Draft, Subject};
use crate::kube::{Doubt, DropReason, Dropped, Fault, FaultKind};
use crate::plan::{Apply, Effect};
use crate::repo::Origin;
use crate::yaml::Step;

/// One reason for which the server refuses one object, or may.
#[derive(Clone, Copy)]
pub(super) struct Refusal<'a> {
    pub reached: Reached<'a>,
    pub apply: &'a Apply<'a>,
    pub fault: &'a Fault,
    pub doubt: Option<Doubt>,
}

fn refusals<'a>(
    subject: &Subject<'a>,
    is_wanted: fn(&FaultKind) -> bool,
) -> impl Iterator<Item = Refusal<'a>> + use<'a> {
    let all = subject.applies().flat_map(|(reached, apply)| Refusal::all(reached, apply));
    all.filter(move |refusal| is_wanted(&refusal.fault.kind))
}

impl<'a> Refusal<'a> {
    /// The certain ones come first.
    pub fn all(reached: Reached<'a>, apply: &'a Apply<'a>) -> impl Iterator<Item = Self> {
        apply.verdict.objections().map(move |(fault, doubt)| Self { reached, apply, fault, doubt })
    }

    /// `help` stands in where the fault has no advice of its own.
    fn draft(self, label: &str, help: &str) -> Draft<'a> {
        let Self { reached, apply, fault, doubt } = self;
        let (words, object, cause) = (reached.unit.words, apply.id.in_words(), self.cause());
        let effect = match apply.effect {
            Effect::Destroy => format!("Under force, {} deletes the live object.", words.actor),
            _ => words.stops_at_object.to_owned(),
        };
        let draft = match doubt {
            None => reached.draft(format!("The API server refuses {object}: {cause}. {effect}")),
            Some(doubt) => {
                let message =
                    format!("The API server may refuse {object}: {cause}. {}", self.proviso(doubt));
                reached.draft(message).error_if(false)
            }
        };
        let draft = draft.about(apply.lasting_id()).detail(&fault.field);
        match self.explanation() {
            Some(dropped) => {
                draft.at(dropped.origin, "dropped as unknown").help(ignored_field::advice(dropped))
            }
            None => draft.at(self.origin(), label).help(fault.advice.as_deref().unwrap_or(help)),
        }
    }

    /// What a doubtful refusal depends on, as a sentence.
    pub fn proviso(self, doubt: Doubt) -> String {
        let is_forced = self.apply.force.is_some()
            && self.apply.old.is_some()
            && self.fault.kind != FaultKind::Malformed;
        match doubt {
            Doubt::Client(client) => format!(
                "It does under {}, and the repository does not say how this is applied.",
                client.in_words()
            ),
            Doubt::Schema => format!(
                "That is by a published schema, and the cluster's CRD may be of another release.{}",
                if is_forced { " If it is not, force deletes the live object." } else { "" }
            ),
        }
    }

    /// The field and what is wrong with it, as a clause.
    pub fn cause(self) -> String {
        let Fault { field, problem, .. } = self.fault;
        let cause = if field.0.is_empty() {
            format!("it {problem}")
        } else {
            format!("`{field}` {problem}")
        };
        match self.explanation() {
            Some(dropped) => {
                format!("{cause}, since the unknown field `{}` is dropped", dropped.field)
            }
            None => cause,
        }
    }

    pub fn origin(self) -> Origin {
        self.explanation()
            .map_or(self.fault.origin, |dropped| dropped.origin)
            .or(self.apply.object.origin())
    }

    fn explanation(self) -> Option<&'a Dropped> {
        self.apply.verdict.dropped.iter().find(|dropped| explains(dropped, self.fault))
    }
}

/// Whether a field is at fault because the one that was meant to set it is misspelt or misplaced.
fn explains(dropped: &Dropped, fault: &Fault) -> bool {
    match (&dropped.reason, dropped.field.0.split_last()) {
        (DropReason::Misspelt(meant), Some((_, parents))) => fault
            .field
            .0
            .strip_prefix(parents)
            .is_some_and(|rest| rest.first() == Some(&Step::Key(meant.clone()))),
        (DropReason::Misplaced(meant), _) => fault.field.starts_with(meant),
        _ => false,
    }
}
