//! Findings and the plan as Markdown, short enough for a pull request comment.

mod escape;
mod finding;
mod plan;

pub use escape::quote_live_words;
use escape::{code, prose};

use self::plan::Plan;
use super::inert::defuse_commands;
use super::{Options, changes, closing, uri, wording};
use crate::outcome::{Location, NotChecked, Outcome, Waived, WaiverSource};

/// A comment holds 65,536 characters, and a job summary more. The rest is for headings, for the
/// remarks on what was cut, and for whoever posts it.
const BUDGET: usize = 60_000;
/// The most that these parts take of it.
const DELETIONS_BUDGET: usize = 20_000;
const OVERVIEW_BUDGET: usize = 9_000;
const LIST_BUDGET: usize = 5_000;

/// The bytes that are left. Parts take theirs in the order of how much they matter.
struct Room(usize);

impl Room {
    fn take(&mut self, most: usize, part: impl FnOnce(usize) -> String) -> String {
        let text = part(self.0.min(most));
        self.0 = self.0.saturating_sub(text.len());
        text
    }
}

pub fn findings(outcome: &Outcome, options: &Options) -> String {
    let (links, plan) = (Links(options.link_base.as_deref()), Plan::new(&outcome.changes));
    let (verdict, coverage) = (closing::verdict(outcome), closing::coverage(outcome));
    let mut head = format!("## kcheck: {verdict}\n\n{coverage}\n");
    head.extend(closing::asides(outcome).map(|aside| format!("\n{}\n", prose(&aside))));
    let gaps = outcome.otherwise_not_checked();

    let mut room = Room(BUDGET.saturating_sub(head.len()));
    let deletions = room.take(DELETIONS_BUDGET, |budget| plan.deletions(budget));
    let findings = room.take(BUDGET, |budget| finding::all(outcome, links, budget));
    let overview = room.take(OVERVIEW_BUDGET, |budget| plan.overview(budget));
    let gaps = room.take(LIST_BUDGET, |budget| not_checked(&gaps, links, budget));
    let waived = room.take(LIST_BUDGET, |budget| waived(&outcome.waived, links, budget));
    let others = room.take(BUDGET, |budget| plan.others(budget));
    let shared = room.take(BUDGET, |budget| plan.shared_edits(budget));

    let title = plan.title().map(|title| format!("\n### {title}\n")).unwrap_or_default();
    let deletions = folded("Deleted, recreated or left running", &deletions);
    let others = folded(if options.diff { "Objects and their fields" } else { "Objects" }, &others);
    let parts = [head, findings, title, overview, deletions, shared, others, waived, gaps];
    defuse_commands(&parts.concat())
}

pub fn plan(outcome: &Outcome, options: &Options) -> String {
    let (links, plan) = (Links(options.link_base.as_deref()), Plan::new(&outcome.changes));
    let mut head = match plan.title() {
        Some(title) => format!("## {title}\n"),
        None => format!("## Plan\n\n{}\n", changes::why_none(outcome)),
    };
    head.extend(changes::errors(outcome).map(|errors| format!("\n{errors}\n")));
    let mut room = Room(BUDGET);
    let deletions = room.take(BUDGET, |budget| plan.deletions(budget));
    let overview = room.take(OVERVIEW_BUDGET, |budget| plan.overview(budget));
    let gaps = room.take(LIST_BUDGET, |budget| not_checked(&outcome.not_checked, links, budget));
    let others = room.take(BUDGET, |budget| plan.others(budget));
    let shared = room.take(BUDGET, |budget| plan.shared_edits(budget));
    defuse_commands(&[head, overview, deletions, others, shared, gaps].concat())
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

fn waived(waived: &[Waived], links: Links, budget: usize) -> String {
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
        let place = finding::place(finding, links);
        format!("- `{}`{object} at {place}, by {source}{reason}\n", finding.rule)
    });
    list("Waived", waived.len(), entries, budget)
}

fn not_checked(gaps: &[NotChecked], links: Links, budget: usize) -> String {
    let (reasons, _) = wording::not_checked(gaps, usize::MAX);
    let entries = reasons.iter().map(|(location, reason)| match location.is_root() {
        true => format!("- {}\n", prose(reason)),
        false => format!("- {} {}\n", links.to(location), prose(reason)),
    });
    list("Not checked", gaps.len(), entries, budget)
}

fn list(
    title: &str,
    total: usize,
    entries: impl ExactSizeIterator<Item = String>,
    budget: usize,
) -> String {
    if total == 0 {
        return String::new();
    }
    let listed = entries.len();
    let (mut text, shown) = fit(entries, budget);
    if shown < listed {
        text += &format!("- And {} more; {}.\n", listed - shown, wording::SEE_JSON);
    }
    folded(&format!("{title}: {total}"), &format!("\n{text}"))
}

/// A section that opens on a click. `body` starts with an empty line, or is empty.
fn folded(title: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("\n<details><summary>{title}</summary>\n{body}\n</details>\n")
}
