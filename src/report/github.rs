//! Workflow commands that make annotations in GitHub Actions.

use super::inert::inert_line;
use super::{Options, closing, wording};
use crate::outcome::{Finding, Outcome, Severity};
use crate::waiver::OFFER;

/// GitHub drops a step's further annotations of a level without a word.
const MOST_PER_LEVEL: usize = 10;
/// GitHub cuts a message at 4,096 characters.
const LONGEST_MESSAGE: usize = 4000;

pub fn findings(outcome: &Outcome, options: &Options) -> String {
    let mut lines = Vec::new();
    let mut cut = Vec::new();
    let levels =
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "notice")];
    for (severity, level) in levels {
        let mut findings = outcome.findings.iter().filter(|finding| finding.severity == severity);
        lines.extend(findings.by_ref().take(MOST_PER_LEVEL).map(|f| annotation(level, f, options)));
        cut.extend(findings);
    }
    if let Some(cut) = wording::findings_cut(cut) {
        lines.push(format!("GitHub takes {MOST_PER_LEVEL} annotations of each level. {cut}"));
    }
    lines.push(closing::line(outcome) + "\n");
    lines.join("\n")
}

fn annotation(level: &str, finding: &Finding, options: &Options) -> String {
    let places = wording::places_touched_first(finding);
    let location = places[0].0;
    let (start, end) = (location.start(), location.end());
    let file = escape_property(&inert_line(&options.path_for_host(location)));
    let title = escape_property(&format!("kcheck {}", finding.rule));
    let columns = if end.line == start.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        String::new()
    };

    // The most needed comes first, since the end may be cut.
    let mut lines = vec![wording::sentences(&finding.message), wording::sentences(&finding.help)];
    if let Some(waiver) = wording::offered_waiver(finding) {
        lines.extend([OFFER.to_owned(), waiver]);
    }
    lines.extend(wording::affected(finding).map(|units| format!("Affects {units}.")));
    let others = places[1..].iter();
    lines.extend(
        others.map(|(at, label)| format!("{} {}", wording::place(at), wording::name(label))),
    );
    lines.extend(wording::places_cut(finding, places.len()));
    let mut message = lines.join("\n");
    if message.len() > LONGEST_MESSAGE {
        message.replace_range(message.floor_char_boundary(LONGEST_MESSAGE).., "…");
    }
    let (line, end_line, message) = (start.line, end.line, escape_message(&message));
    format!(
        "::{level} file={file},line={line},endLine={end_line}{columns},title={title}::{message}"
    )
}

/// Takes inert text, which has no carriage return.
fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
