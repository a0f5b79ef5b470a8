//! Findings as Markdown: the first errors and warnings with their source lines, the rest in a list.

use super::escape::{block, code, prose};
use super::{Links, fit};
use crate::outcome::{Finding, Location, Outcome, Severity};
use crate::report::excerpt::{Excerpt, Excerpts};
use crate::report::wording;
use crate::waiver::OFFER;

const MOST_IN_FULL: usize = 20;
const SOURCE_WIDTH: usize = 110;

/// As many as fit in `budget` bytes, and a remark on the rest.
pub fn all(outcome: &Outcome, links: Links, budget: usize) -> String {
    let mut excerpts = Excerpts::new(&outcome.secrets, SOURCE_WIDTH);
    let is_full = |at: usize| at < MOST_IN_FULL && outcome.findings[at].severity > Severity::Note;
    let entries = outcome.findings.iter().enumerate().map(|(at, finding)| match at {
        _ if is_full(at) => in_full(finding, &mut excerpts, links),
        0 => format!("\n{}", in_brief(finding, links)),
        _ if is_full(at - 1) => format!("\n### Also\n\n{}", in_brief(finding, links)),
        _ => in_brief(finding, links),
    });
    let (mut body, shown) = fit(entries, budget);
    body.extend(wording::findings_cut(&outcome.findings[shown..]).map(|cut| format!("\n{cut}\n")));
    body
}

fn title(finding: &Finding) -> String {
    let mark = match finding.severity {
        Severity::Error => "❌ Error",
        Severity::Warning => "⚠️ Warning",
        Severity::Note => "Note",
    };
    format!("{mark} `{}`", finding.rule)
}

/// A deleted file has nothing to link to.
pub fn place(finding: &Finding, links: Links) -> String {
    match finding.stand_in {
        Some(_) => code(&wording::name(finding.location.path())),
        None => links.to(&finding.location),
    }
}

fn in_full(finding: &Finding, excerpts: &mut Excerpts, links: Links) -> String {
    let object = finding.object.as_ref().map(|id| format!(" on {}", code(&wording::name(id))));
    let mut parts = vec![
        format!("### {}{}", title(finding), object.unwrap_or_default()),
        prose(&wording::sentences(&finding.message)),
    ];
    let places = wording::places(finding);
    parts.push(match finding.stand_in {
        Some(_) => format!("{}: {}", place(finding, links), prose(&wording::name(&finding.label))),
        None => {
            let source = excerpts.of(&places[..1]).iter().map(source_lines).collect::<String>();
            format!("{}\n{}", place(finding, links), block("text", &source).trim_end())
        }
    });

    let item = |(at, label): &(&Location, &str)| {
        format!("- {} {}", links.to(at), prose(&wording::name(label)))
    };
    let mut items: Vec<_> = places[1..].iter().map(item).collect();
    items.extend(wording::places_cut(finding, places.len()).map(|cut| format!("- {cut}")));
    items.extend(wording::affected(finding).map(|units| format!("- Affects {}", prose(&units))));
    parts.push(items.join("\n"));
    if !finding.help.is_empty() {
        parts.push(format!("**What to do:** {}", prose(&wording::sentences(&finding.help))));
    }
    if let Some(waiver) = wording::offered_waiver(finding) {
        let waiver = block("text", &(waiver + "\n"));
        parts.push(format!("{}\n{}", OFFER, waiver.trim_end()));
    }
    parts.retain(|part| !part.is_empty());
    format!("\n{}\n", parts.join("\n\n"))
}

/// Numbered lines, with carets and a label under each mark.
fn source_lines(excerpt: &Excerpt) -> String {
    let digits = (excerpt.first_line + excerpt.text.lines().count() - 1).to_string().len();
    let width = |range| textwrap::core::display_width(&excerpt.text[range]);
    let (mut drawn, mut start) = (String::new(), 0);
    for (number, line) in (excerpt.first_line..).zip(excerpt.text.split_inclusive('\n')) {
        let mut rows = vec![format!("{number:digits$} | {line}")];
        let here = start..start + line.len();
        for mark in excerpt.marks.iter().filter(|mark| here.contains(&mark.range.start)) {
            let indent = " ".repeat(width(start..mark.range.start));
            let carets = "^".repeat(width(mark.range.clone()).max(1));
            rows.push(format!("{:digits$} | {indent}{carets} {}", "", wording::name(mark.label)));
        }
        drawn.extend(rows.iter().flat_map(|row| [row.trim_end(), "\n"]));
        start = here.end;
    }
    drawn
}

fn in_brief(finding: &Finding, links: Links) -> String {
    let message = prose(&wording::in_brief(finding));
    let waiver =
        wording::offered_waiver(finding).map(|line| format!(" To approve: {}", code(&line)));
    let place = place(finding, links);
    format!("- {} at {place}: {message}{}\n", title(finding), waiver.unwrap_or_default())
}
