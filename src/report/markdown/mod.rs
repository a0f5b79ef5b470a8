//! Findings and the plan as Markdown, short enough for a pull request comment.

mod escape;
mod plan;

pub use escape::quote_live_words;
use escape::{block, code, prose};

use super::excerpt::{Excerpt, Excerpts};
use super::inert::defuse_commands;
use super::{Options, changes, closing, uri, wording};
use crate::outcome::{Finding, Location, NotChecked, Outcome, Severity, Waived, WaiverSource};
use crate::waiver::OFFER;

/// A comment holds 65,536 characters, and a job summary more. The rest is for headings, for the
/// remarks on what was cut, and for whoever posts it.
const BUDGET: usize = 60_000;
/// The most that each part takes of it, so that findings keep over half.
const PLAN_BUDGET: usize = 16_000;
const LIST_BUDGET: usize = 5_000;

/// Findings shown with their source lines. Later ones are as short as notes.
const MOST_IN_FULL: usize = 20;
const SOURCE_WIDTH: usize = 110;

pub fn findings(outcome: &Outcome, options: &Options) -> String {
    let links = Links(options.link_base.as_deref());
    let verdict = closing::verdict(outcome);
    let mut head = format!("## kcheck: {verdict}\n\n{}\n", closing::coverage(outcome));
    head.extend(closing::asides(outcome).map(|aside| format!("\n{}\n", prose(&aside))));
    let mut tail = String::new();
    if !outcome.changes.is_empty() {
        let title = format!("Plan: {}", changes::total(&outcome.changes));
        tail += &folded(&title, &plan::sections(&outcome.changes, PLAN_BUDGET));
    }
    tail += &waived(&outcome.waived, links);
    tail += &not_checked(&outcome.otherwise_not_checked(), links);

    let mut excerpts = Excerpts::new(&outcome.secrets, SOURCE_WIDTH);
    let is_full = |at: usize| at < MOST_IN_FULL && outcome.findings[at].severity > Severity::Note;
    let entries = outcome.findings.iter().enumerate().map(|(at, finding)| match at {
        _ if is_full(at) => in_full(finding, &mut excerpts, links),
        0 => format!("\n{}", in_brief(finding, links)),
        _ if is_full(at - 1) => format!("\n### Also\n\n{}", in_brief(finding, links)),
        _ => in_brief(finding, links),
    });
    let (mut body, shown) = fit(entries, BUDGET.saturating_sub(tail.len()));
    body.extend(wording::findings_cut(&outcome.findings[shown..]).map(|cut| format!("\n{cut}\n")));
    defuse_commands(&[head, body, tail].concat())
}

pub fn plan(outcome: &Outcome, options: &Options) -> String {
    let mut text = match changes::total(&outcome.changes).as_str() {
        "" => format!("## Plan\n\n{}\n", changes::why_none(outcome)),
        total => format!("## Plan: {total}\n"),
    };
    text.extend(changes::errors(outcome).map(|errors| format!("\n{errors}\n")));
    text += &plan::sections(&outcome.changes, BUDGET - LIST_BUDGET);
    text += &not_checked(&outcome.not_checked, Links(options.link_base.as_deref()));
    defuse_commands(&text)
}

/// The first entries that fit in `budget` bytes, and how many they are.
fn fit(entries: impl Iterator<Item = String>, budget: usize) -> (String, usize) {
    let (mut text, mut taken) = (String::new(), 0);
    for entry in entries {
        if text.len() + entry.len() > budget {
            break;
        }
        text += &entry;
        taken += 1;
    }
    (text, taken)
}

#[derive(Clone, Copy)]
struct Links<'a>(Option<&'a str>);

impl Links<'_> {
    fn to(self, location: &Location) -> String {
        let (path, line) = (location.path(), location.start().line);
        let text = code(&format!("{}:{line}", wording::name(path)));
        match self.0 {
            Some(base) => {
                format!("[{text}]({}/{}#L{line})", base.trim_end_matches('/'), uri::encode(path))
            }
            None => text,
        }
    }
}

fn title(finding: &Finding) -> String {
    let mark = match finding.severity {
        Severity::Error => "❌ Error",
        Severity::Warning => "⚠️ Warning",
        Severity::Note => "Note",
    };
    format!("{mark} `{}`", finding.rule)
}

fn in_full(finding: &Finding, excerpts: &mut Excerpts, links: Links) -> String {
    let object = finding.object.as_ref().map(|id| format!(" on {}", code(&wording::name(id))));
    let mut parts = vec![
        format!("### {}{}", title(finding), object.unwrap_or_default()),
        prose(&wording::sentences(&finding.message)),
    ];
    let places = wording::places(finding);
    let source = excerpts.of(&places[..1]).iter().map(source_lines).collect::<String>();
    parts.push(format!("{}\n{}", links.to(&finding.location), block("text", &source).trim_end()));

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
    let message = prose(&wording::sentences(&finding.message));
    let waiver =
        wording::offered_waiver(finding).map(|line| format!(" To approve: {}", code(&line)));
    let place = links.to(&finding.location);
    format!("- {} at {place}: {message}{}\n", title(finding), waiver.unwrap_or_default())
}

fn waived(waived: &[Waived], links: Links) -> String {
    let entries = waived.iter().map(|Waived { finding, source, reason }| {
        let source = match source {
            WaiverSource::Config => "the configuration",
            WaiverSource::Inline => "a comment",
            WaiverSource::CommandLine => "the command line",
            WaiverSource::CommitMessage => "a commit message",
            WaiverSource::PullRequest => "the pull request",
        };
        let object = finding.object.as_ref().map(|id| format!(" on {}", code(&wording::name(id))));
        let reason = reason.as_ref().map(|reason| format!(": {}", prose(&wording::name(reason))));
        let (object, reason) = (object.unwrap_or_default(), reason.unwrap_or_default());
        let place = links.to(&finding.location);
        format!("- `{}`{object} at {place}, by {source}{reason}\n", finding.rule)
    });
    list("Waived", waived.len(), entries)
}

fn not_checked(gaps: &[NotChecked], links: Links) -> String {
    let entries = gaps.iter().map(|gap| {
        format!("- {} {}\n", links.to(&gap.location), prose(&wording::name(&gap.reason)))
    });
    list("Not checked", gaps.len(), entries)
}

fn list(title: &str, total: usize, entries: impl Iterator<Item = String>) -> String {
    if total == 0 {
        return String::new();
    }
    let (mut text, shown) = fit(entries, LIST_BUDGET);
    if shown < total {
        text += &format!("- And {} more; {}.\n", total - shown, wording::SEE_JSON);
    }
    folded(&format!("{title}: {total}"), &format!("\n{text}"))
}

/// A section that opens on a click. `body` starts with an empty line.
fn folded(title: &str, body: &str) -> String {
    format!("\n<details><summary>{title}</summary>\n{body}\n</details>\n")
}
