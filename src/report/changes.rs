//! The plan as it is read: by cluster and unit, deletions first, equal changes folded together.

use std::collections::{BTreeMap, BTreeSet};

use similar::{ChangeTag, TextDiff};

use super::closing;
use super::wording::{self, SEE_JSON};
use crate::kube::ObjectId;
use crate::outcome::{Action, Change, FieldChange, Outcome, Severity, UnitName};
use crate::repo::path;
use crate::text::{HashMap, count, series};

/// Longer values are not compared line by line, which is quadratic at worst.
const MOST_LINES_COMPARED: usize = 5000;
const MOST_LINES_SHOWN: usize = 200;
const LONGEST_VALUE: usize = 300;

/// What some clusters have in common.
pub struct Section<'a> {
    /// Empty for plain units.
    clusters: BTreeSet<&'a str>,
    pub units: Vec<Unit<'a>>,
}

pub struct Unit<'a> {
    pub name: &'a str,
    pub steps: Vec<Step<'a>>,
}

/// A change, apart from where it happens.
#[derive(PartialEq, Eq, Hash)]
pub struct Step<'a> {
    pub action: Action,
    pub object: &'a ObjectId,
    pub cause: Option<&'a str>,
    pub fields: &'a [FieldChange],
}

impl Section<'_> {
    /// The clusters, each written by `quote`.
    pub fn title(&self, quote: impl Fn(&str) -> String) -> String {
        let names = self.clusters.iter().map(|name| quote(&wording::name(path::display(name))));
        match self.clusters.len() {
            0 => "Outside Flux".to_owned(),
            1 => format!("Cluster {}", series(names, 1)),
            n => format!("{n} clusters: {}", series(names, 10)),
        }
    }
}

pub fn sections(changes: &[Change]) -> Vec<Section<'_>> {
    let mut by_unit: HashMap<&UnitName, Vec<Step>> = HashMap::default();
    for Change { unit, object, action, cause, fields, .. } in changes {
        let step = Step { action: *action, object, cause: cause.as_deref(), fields };
        by_unit.entry(unit).or_default().push(step);
    }
    let mut clusters_of: HashMap<_, BTreeSet<&str>> = HashMap::default();
    for (unit, mut steps) in by_unit {
        steps.sort_by_key(|step| (step.action, step.object));
        let alike = (unit.name.as_str(), unit.cluster.is_some(), steps);
        clusters_of.entry(alike).or_default().extend(unit.cluster.as_deref());
    }
    let mut units_in: BTreeMap<_, Vec<Unit>> = BTreeMap::new();
    for ((name, _, steps), clusters) in clusters_of {
        units_in.entry(clusters).or_default().push(Unit { name: path::display(name), steps });
    }
    let mut sections: Vec<_> =
        units_in.into_iter().map(|(clusters, units)| Section { clusters, units }).collect();
    for section in &mut sections {
        section.units.sort_by_key(|unit| (unit.steps[0].action, unit.name));
    }
    sections.sort_by_key(|section| section.units[0].steps[0].action);
    sections
}

pub fn verb(action: Action) -> &'static str {
    match action {
        Action::Delete => "delete",
        Action::Recreate => "recreate",
        Action::Orphan => "orphan",
        Action::Blocked => "blocked",
        Action::Create => "create",
        Action::Update => "update",
    }
}

/// "1 to delete, 2 blocked", counting an object once for each cluster.
pub fn total(changes: &[Change]) -> String {
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    for change in changes.iter().filter(|change| change.is_applied) {
        *counts.entry(change.action).or_default() += 1;
    }
    let parts = counts.into_iter().map(|(action, n)| match action {
        Action::Blocked => format!("{n} blocked"),
        action => format!("{n} to {}", verb(action)),
    });
    parts.collect::<Vec<_>>().join(", ")
}

/// What to say of a plan without changes.
pub fn why_none(outcome: &Outcome) -> &'static str {
    match outcome.coverage.changed_files {
        None => "There is no base to compare with, so there is no plan.",
        Some(0) => "Nothing has changed, so there is no plan.",
        Some(_) => "No object is known to change.",
    }
}

/// A plan is no verdict, but must not read as a clean one: a failed build changes no object.
pub fn errors(outcome: &Outcome) -> Option<String> {
    let errors = closing::how_many(&outcome.findings, Severity::Error);
    (errors > 0)
        .then(|| format!("This change has {}: run `kcheck` for more.", count(errors, "error")))
}

/// The lines that show how a field changes, inert and without their signs.
pub fn field_lines(change: &FieldChange) -> Vec<(ChangeTag, String)> {
    let field = wording::name(&change.field);
    let [before, after] = [&change.before, &change.after].map(|v| v.as_deref().map(str::trim_end));
    if [before, after].into_iter().flatten().any(is_block) {
        let heading = (ChangeTag::Equal, format!("{field}:"));
        let lines = line_diff(before.unwrap_or_default(), after.unwrap_or_default());
        let lines = lines.into_iter().map(|(tag, line)| (tag, format!("  {line}")));
        return std::iter::once(heading).chain(lines).collect();
    }
    // Cutting long values must not cut off the difference.
    let pairs = before.unwrap_or_default().chars().zip(after.unwrap_or_default().chars());
    let skipped = match pairs.take_while(|(a, b)| a == b).count() {
        same if same > LONGEST_VALUE / 2 => same - LONGEST_VALUE / 10,
        _ => 0,
    };
    let line = |(tag, value): (ChangeTag, Option<&str>)| {
        let rest: String = value?.chars().skip(skipped).take(LONGEST_VALUE + 1).collect();
        let dots = if skipped > 0 { "…" } else { "" };
        Some((tag, format!("{field}: {dots}{}", wording::clipped(&rest, LONGEST_VALUE))))
    };
    [(ChangeTag::Delete, before), (ChangeTag::Insert, after)].into_iter().filter_map(line).collect()
}

/// Whether YAML cannot follow its key on one line: a list or a map cannot, however short.
fn is_block(value: &str) -> bool {
    let is_plain = !value.starts_with(['"', '\'', '{', '[']);
    value.contains('\n') || is_plain && (value.starts_with("- ") || value.contains(": "))
}

fn line_diff(before: &str, after: &str) -> Vec<(ChangeTag, String)> {
    let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let remark = |text: String| (ChangeTag::Equal, format!("… {text}"));
    if before.len().max(after.len()) > MOST_LINES_COMPARED {
        let (before, after) = (count(before.len(), "line"), after.len());
        return vec![remark(format!("{before} before, {after} after; {SEE_JSON}"))];
    }
    let diff = TextDiff::from_slices(&before, &after);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(2) {
        if !lines.is_empty() {
            lines.push((ChangeTag::Equal, "…".to_owned()));
        }
        let changes = hunk.iter().flat_map(|op| diff.iter_changes(op));
        lines.extend(
            changes.map(|line| (line.tag(), wording::clipped(line.value(), LONGEST_VALUE))),
        );
    }
    if lines.len() > MOST_LINES_SHOWN {
        let cut = count(lines.drain(MOST_LINES_SHOWN..).count(), "more line");
        lines.push(remark(format!("{cut}; {SEE_JSON}")));
    }
    lines
}
