//! The plan: a list of what it comes to, then blocks of `diff`, which hosts colour by the first
//! character of each line.

use super::escape::{block, code, prose};
use super::{fit, folded};
use crate::outcome::{Action, Change, FieldChange};
use crate::report::changes::{self, Edit, Edits, Step, Unit};
use crate::report::wording;
use crate::text::count;

/// The most lines that each part of the overview has, so that all of it fits a screen.
const MOST_CLUSTERS: usize = 16;
const MOST_VERSIONS: usize = 12;
const MOST_EDITS: usize = 6;

/// Each part takes the bytes that it may have, and remarks on what it cuts.
pub struct Plan<'a> {
    changes: &'a [Change],
    edits: Edits<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(changes: &'a [Change]) -> Self {
        Self { changes, edits: Edits::of(changes) }
    }

    /// `None` if nothing will be applied.
    pub fn title(&self) -> Option<String> {
        let total = Some(changes::total(self.changes)).filter(|total| !total.is_empty())?;
        let cluster =
            changes::only_cluster(self.changes).map(|name| format!(" on {}", prose(&name)));
        Some(format!("Plan: {total}{}", cluster.unwrap_or_default()))
    }

    pub fn overview(&self, budget: usize) -> String {
        let edits = self.edits.iter().filter(|edit| !edit.is_version).map(Edit::sentence);
        let mut clusters = changes::by_cluster(self.changes);
        let further = clusters.split_off(clusters.len().min(MOST_CLUSTERS));
        let effects = changes::whole_objects(self.changes)
            .chain(first(changes::versions(self.changes), MOST_VERSIONS, "more version"))
            .chain(first(edits.collect(), MOST_EDITS, "more changed field"));
        let effects = bullets(&Vec::from_iter(effects), budget * 2 / 3);
        let clusters = bullets(&clusters, budget.saturating_sub(effects.len()));
        let further = bullets(&further, budget.saturating_sub(effects.len() + clusters.len()));
        let lead =
            if clusters.is_empty() || effects.is_empty() { "" } else { "\n**What changes**\n" };
        [&clusters, &folded("Further clusters", &further), lead, &effects].concat()
    }

    pub fn deletions(&self, budget: usize) -> String {
        self.sections(self.changes.iter().filter(|change| is_deletion(change)), budget)
    }

    pub fn others(&self, budget: usize) -> String {
        self.sections(self.changes.iter().filter(|change| !is_deletion(change)), budget)
    }

    /// The objects of each edit that the sections leave out, folded.
    pub fn shared_edits(&self, budget: usize) -> String {
        let shared: Vec<_> = self.edits.iter().filter(|edit| edit.is_shared).collect();
        let entries = shared.iter().map(|edit| {
            let diff = edit.needs_diff().then(|| field_rows(edit.sample)).into_iter().flatten();
            let objects = edit.objects().map(|object| format!("  {object}\n"));
            let total = objects.len();
            // Half of the room is for the sentences and the diffs.
            let (mut rows, shown) = fit(objects, budget / shared.len() / 2);
            if shown < total {
                rows += &format!("  … {}\n", count(total - shown, "more object"));
            }
            let rows: String = diff.chain([rows]).collect();
            format!("\n{}\n\n{}", prose(&edit.sentence()), block("diff", &rows))
        });
        let (mut text, shown) = fit(entries, budget);
        if shown < shared.len() {
            text += &cut(&count(shared.len() - shown, "more equal change"));
        }
        folded("Equal changes, with their objects", &text)
    }

    fn sections(&self, changes: impl Iterator<Item = &'a Change>, budget: usize) -> String {
        let mut text = String::new();
        let mut left_out = 0;
        for section in changes::sections(changes, &self.edits) {
            let rows: Vec<_> = section.units.iter().flat_map(rows).collect();
            let total = rows.len();
            let title = format!("\n**{}**\n\n", section.title(code));
            let room =
                if left_out > 0 { 0 } else { budget.saturating_sub(text.len() + title.len()) };
            let (lines, shown) = fit(rows.into_iter(), room);
            if shown > 0 {
                text.extend([title, block("diff", &lines)]);
            }
            left_out += total - shown;
        }
        if left_out > 0 {
            text += &cut(&format!("{left_out} more lines of the plan"));
        }
        text
    }
}

fn is_deletion(change: &Change) -> bool {
    change.is_applied && change.action <= Action::Orphan
}

fn bullets(lines: &[String], budget: usize) -> String {
    let (mut items, shown) = fit(lines.iter().map(|line| format!("- {}\n", prose(line))), budget);
    if shown < lines.len() {
        items += &format!("- And {} more\n", lines.len() - shown);
    }
    if items.is_empty() { items } else { format!("\n{items}") }
}

fn first(mut lines: Vec<String>, most: usize, noun: &str) -> Vec<String> {
    if lines.len() > most {
        let rest = lines.drain(most - 1..).count();
        lines.push(format!("And {}, below", count(rest, noun)));
    }
    lines
}

fn cut(what: &str) -> String {
    format!("\nNot shown: {what}; `kcheck plan --diff` lists them all.\n")
}

fn rows<'a>(unit: &'a Unit) -> impl Iterator<Item = String> + 'a {
    let heading = format!("@@ {} @@\n", wording::name(unit.name));
    std::iter::once(heading).chain(unit.steps.iter().flat_map(step_rows))
}

fn step_rows<'a>(step: &'a Step) -> impl Iterator<Item = String> + 'a {
    let sign = match step.action {
        Action::Delete => '-',
        Action::Create => '+',
        Action::Recreate | Action::Blocked => '!',
        Action::Orphan | Action::Update => ' ',
    };
    let (verb, object) = (changes::verb(step.action), wording::name(step.object));
    let cause = step.cause.map(|cause| format!(" ({})", wording::name(cause))).unwrap_or_default();
    let fields = step.fields.iter().flat_map(|field| field_rows(field));
    std::iter::once(format!("{sign} {verb:8} {object}{cause}\n")).chain(fields)
}

fn field_rows(field: &FieldChange) -> impl Iterator<Item = String> {
    changes::field_lines(field).into_iter().map(|(tag, line)| format!("{tag}     {line}\n"))
}
