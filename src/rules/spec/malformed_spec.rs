//! The server cannot decode the object.

use super::Refusal;
use crate::fleet::Role;
use crate::kube::FaultKind;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let draft = |refusal: Refusal<'a>| {
        let draft = refusal.draft("cannot be decoded", "Give the field a valid value.");
        let written = subject.lines.text(draft.origin);
        let has_variables = refusal.reached.unit.setting(Role::Variables).is_some();
        let wants_string = refusal.fault.problem.starts_with("must be a string");
        if has_variables && wants_string && written.is_some_and(|text| text.contains("${")) {
            return draft.help(
                "Flux drops the quotes written here before it substitutes, so the variable's value \
                 decides the type. For a string, put the quotes inside the variable's value.",
            );
        }
        draft
    };
    super::refusals(subject, |kind| *kind == FaultKind::Malformed).map(draft).collect()
}
