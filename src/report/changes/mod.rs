//! The plan as it is read: by cluster and unit, deletions first, equal changes folded together.

mod diff;
mod edits;
mod overview;

use std::collections::{BTreeMap, BTreeSet};

pub use diff::field_lines;
pub use edits::{Edit, Edits};
pub use overview::{by_cluster, only_cluster, versions, whole_objects};

use super::{closing, wording};
use crate::kube::ObjectId;
use crate::outcome::{Action, Change, FieldChange, Outcome, Severity, UnitName};
use crate::repo::path;
use crate::text::{count, series};

/// What some clusters have in common.
pub struct Section<'a> {
    /// Empty for plain units.
    clusters: BTreeSet<&'a str>,
    is_applied: bool,
    pub units: Vec<Unit<'a>>,
}

pub struct Unit<'a> {
    pub name: &'a str,
    pub steps: Vec<Step<'a>>,
}

/// A change, apart from where it happens.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Step<'a> {
    pub action: Action,
    pub object: &'a ObjectId,
    pub cause: Option<&'a str>,
    pub fields: Vec<&'a FieldChange>,
}

impl Section<'_> {
    /// The clusters, each written by `quote`.
    pub fn title(&self, quote: impl Fn(&str) -> String) -> String {
        let names = self.clusters.iter().map(|name| quote(&wording::name(path::display(name))));
        match self.clusters.len() {
            0 if self.is_applied => "Folders".to_owned(),
            0 => "Folders that no cluster applies".to_owned(),
            1 => format!("Cluster {}", series(names, 1)),
            n => format!("{n} clusters: {}", series(names, 10)),
        }
    }
}

/// Leaves out the fields that `edits` tell once for all, and the updates that have no others.
pub fn sections<'a>(
    changes: impl IntoIterator<Item = &'a Change>,
    edits: &Edits,
) -> Vec<Section<'a>> {
    let mut by_unit: BTreeMap<(&UnitName, bool), Vec<Step>> = BTreeMap::new();
    for change @ Change { unit, object, action, cause, .. } in changes {
        let fields = edits.own_fields(change);
        let is_told = fields.is_empty() && !change.fields.is_empty() && *action == Action::Update;
        if !is_told {
            let step = Step { action: *action, object, cause: cause.as_deref(), fields };
            by_unit.entry((unit, change.is_applied)).or_default().push(step);
        }
    }
    let mut clusters_of: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for ((unit, is_applied), mut steps) in by_unit {
        steps.sort_by_key(|step| (step.action, step.object));
        let alike = (unit.name.as_str(), unit.cluster.is_some(), is_applied, steps);
        clusters_of.entry(alike).or_default().extend(unit.cluster.as_deref());
    }
    let mut units_in: BTreeMap<_, Vec<Unit>> = BTreeMap::new();
    for ((name, _, is_applied, steps), clusters) in clusters_of {
        let unit = Unit { name: path::display(name), steps };
        units_in.entry((clusters, is_applied)).or_default().push(unit);
    }
    let section = |((clusters, is_applied), units)| Section { clusters, is_applied, units };
    let mut sections: Vec<_> = units_in.into_iter().map(section).collect();
    for section in &mut sections {
        section.units.sort_by_key(|unit| (unit.steps[0].action, unit.name));
    }
    sections.sort_by_key(|section| (!section.is_applied, section.units[0].steps[0].action));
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
pub fn total<'a>(changes: impl IntoIterator<Item = &'a Change>) -> String {
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    for change in changes.into_iter().filter(|change| change.is_applied) {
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
        Some(_) if outcome.changes.is_empty() => "No object is known to change.",
        Some(_) => "No cluster is known to change.",
    }
}

/// A plan is no verdict, but must not read as a clean one: a failed build changes no object.
pub fn errors(outcome: &Outcome) -> Option<String> {
    let errors = closing::how_many(&outcome.findings, Severity::Error);
    (errors > 0)
        .then(|| format!("This change has {}: run `kcheck` for more.", count(errors, "error")))
}
