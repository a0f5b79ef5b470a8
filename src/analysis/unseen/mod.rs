//! Accounts for every changed file: its effect was checked, nothing deploys it, or it draws
//! `unseen-change`. The other rules speak of what was seen, and this one of the rest.

mod files;
mod objects;
mod omissions;
mod transformers;

use std::collections::{BTreeMap, BTreeSet};

use super::locate::Locator;
use super::name_of;
use super::selection::Selection;
use crate::fleet::{Cluster, Unit};
use crate::outcome::{Finding, Fingerprints, Location, Severity, UnitName};
use crate::repo::{LineChanges, Origin, Tree};
use crate::rules::Subject;
use crate::text::{HashSet, series};

const RULE: &str = "unseen-change";

/// An edit whose effect is not known.
struct Unseen {
    origin: Origin,
    /// What it may change: "Kustomization `shop/web`".
    subject: String,
    /// Why that is not known, and how to have it checked.
    reason: String,
    unit: Option<UnitName>,
}

impl Unseen {
    fn of(cluster: &Cluster, unit: &Unit, origin: Origin, reason: impl Into<String>) -> Self {
        let (subject, reason) = (unit.title(), reason.into());
        Self { origin, subject, reason, unit: Some(name_of(cluster, unit)) }
    }
}

/// `found` are the findings of the other rules.
pub fn findings(
    subject: &Subject,
    selection: &Selection,
    found: &[Finding],
    locator: &Locator,
) -> Vec<Finding> {
    if subject.plan.base.is_none() {
        return Vec::new();
    }
    let errors = found.iter().filter(|finding| finding.severity == Severity::Error);
    let failing: HashSet<&UnitName> = errors.flat_map(|error| &error.units).collect();
    let mut unseen = omissions::unseen(subject);
    unseen.extend(transformers::unseen(subject));
    unseen.extend(objects::unseen(subject));
    unseen.extend(files::unseen(subject, &failing));

    // One edit is one finding, however many units it reaches.
    let mut by_place: BTreeMap<_, (Location, Vec<Unseen>)> = BTreeMap::new();
    for edit in
        unseen.into_iter().filter(|edit| edit.unit.as_ref().is_none_or(|at| selection.has(at)))
    {
        let location = locator.in_head(edit.origin).or_else(|| locator.as_written(edit.origin));
        let location = location.unwrap_or_else(|| locator.root());
        let place = (location.file.path.clone(), location.start().line);
        by_place.entry(place).or_insert((location, Vec::new())).1.push(edit);
    }
    let mut fingerprints = Fingerprints::default();
    by_place.into_values().map(|(at, edits)| merge(at, &edits, &mut fingerprints)).collect()
}

fn merge(location: Location, edits: &[Unseen], fingerprints: &mut Fingerprints) -> Finding {
    let subjects: BTreeSet<&str> = edits.iter().map(|edit| edit.subject.as_str()).collect();
    let units: BTreeSet<&UnitName> = edits.iter().flat_map(|edit| &edit.unit).collect();
    let subjects = series(subjects, 3);
    Finding {
        message: format!("kcheck could not see what this edit does to {subjects}."),
        help: edits[0].reason.clone(),
        label: "not checked".into(),
        units: units.into_iter().cloned().collect(),
        fingerprint: fingerprints.next(&[RULE, location.path(), &edits[0].subject]),
        ..Finding::new(RULE, Severity::Note, location)
    }
}

/// Where the change first edits a file or, if it deletes it, where the file started.
fn edit_in(lines: &LineChanges, path: &str) -> Origin {
    let start = || Some(lines.comparison.base.as_ref()?.read(path).ok()?.origin(0..0));
    lines.first_edit(path).or_else(start).unwrap_or(Origin::NONE)
}
