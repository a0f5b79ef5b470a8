//! A chart cannot be rendered from what the repository proves.

use crate::kustomize::ErrorKind;
use crate::rules::{Draft, Subject};

const HELP: &str = "Compare the values with those that this version of the chart takes.";

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let errors = super::errors(subject).filter(|(_, error)| error.kind == ErrorKind::Chart);
    let drafts = errors.map(|(reached, error)| {
        let (title, stops) = (reached.unit.title(), reached.unit.words.stops_at_build);
        let draft = reached
            .draft(format!("The chart of {title} cannot be rendered: {error}. {stops}"))
            .at(error.origin, "the chart fails for this")
            .all_related(error.related.iter().cloned())
            .help(error.help.as_deref().unwrap_or(HELP));
        // A new version moves the lines that a complaint names.
        let detail = error.message.replace(|char: char| char.is_ascii_digit(), "");
        Draft { object: reached.unit.id().cloned(), ..draft.detail(detail) }
    });
    drafts.collect()
}
