//! Sibling patches or components that break, or undo, each other, and overrides that miss their mark.

use crate::kustomize::{ErrorKind, Overwrite};
use crate::outcome::Severity;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let failures = super::errors(subject).filter_map(|(reached, error)| {
        let ErrorKind::Conflict { earlier } = error.kind else { return None };
        let lead = "Two patches work alone, but together they fail the build";
        let help = "Keep only one of them, or make the later one fit what the earlier leaves.";
        let draft = super::failed(subject, reached, error, lead, help);
        let is_shown = draft.related.iter().any(|(origin, _)| *origin == earlier);
        Some(draft.related((!is_shown).then_some(earlier), "this comes first"))
    });
    let silent = super::built(subject).flat_map(|reached| {
        let overwrites = reached.unit.render.trace.review().overwrites.iter();
        let overwrites = overwrites.map(move |overwrite| undone(reached, overwrite));
        overwrites.chain(super::misdirected::check(subject, reached))
    });
    failures.chain(silent.map(|draft| draft.severity(Severity::Warning))).collect()
}

fn undone<'a>(reached: Reached<'a>, overwrite: &Overwrite) -> Draft<'a> {
    let Overwrite { object: id, field, first, second, discards } = overwrite.clone();
    let (message, label, help) = if discards {
        (
            format!(
                "A patch replaces or removes `{field}` of {} as a whole, so what an earlier patch \
                 put there is lost.",
                id.in_words()
            ),
            "discards the earlier patch's work",
            "Put all that is wanted in one patch, or add single items with a JSON patch: its path \
             ends in the key for a map, and in `/-` for a list.",
        )
    } else {
        (
            format!(
                "Two patches set `{field}` of {} to different values. The later one wins, and the \
                 earlier has no effect.",
                id.in_words()
            ),
            "this one wins",
            "Keep only the value that is meant.",
        )
    };
    let draft = reached.draft(message).at(second, label);
    draft.related(first, "this is undone").help(help).about(id).detail(field)
}
