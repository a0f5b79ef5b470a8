//! A change that edits the settings is judged by its own, so the report says what that silences.

use std::sync::Arc;

use super::{Config, FILE_NAMES};
use crate::outcome::{Finding, Location, Outcome, SettingsEdit, Waived, WaiverSource};
use crate::repo::{Comparison, LineChanges, Snapshot, Tree};
use crate::text::{HashMap, HashSet};

impl Config {
    /// The base's settings, if the change edits them. Faulty ones set nothing.
    pub fn before_edit(comparison: &Comparison) -> Option<Self> {
        let is_edited = FILE_NAMES.iter().any(|name| comparison.changed.contains(*name));
        let base = comparison.base.as_ref().filter(|_| is_edited)?;
        Some(Self::read(base).unwrap_or_default())
    }

    pub fn first_edit(comparison: &Comparison) -> Option<Location> {
        let lines = LineChanges::new(comparison);
        let deleted = |name| Some(comparison.base.as_ref()?.read(name).ok()?.origin(0..0));
        let edited = FILE_NAMES.into_iter().find_map(|name| lines.first_edit(name));
        let origin = edited.or_else(|| FILE_NAMES.into_iter().find_map(deleted))?;
        Some(Location {
            file: Arc::clone(lines.file(origin)?),
            range: origin.range(),
            touched: true,
        })
    }

    /// Versions and variables describe the cluster, so where the change alters one, the base has
    /// the old value. One that is stated for the first time was true before, too.
    pub fn describe_base(&mut self, earlier: &Self, head: &Snapshot) {
        let (earlier, now) = (&earlier.options.fleet, &self.options.fleet);
        let mut before = now.clone();
        before.kube_version = now.kube_version.map(|now| earlier.kube_version.unwrap_or(now));
        before.flux_version = now.flux_version.map(|now| earlier.flux_version.unwrap_or(now));
        before.kustomize_version =
            now.kustomize_version.map(|now| earlier.kustomize_version.unwrap_or(now));
        for (name, value) in &mut before.variables {
            *value = earlier.variables.get(name).unwrap_or(value).clone();
        }
        // An entry point that the change moves has its old name in the base.
        let gone = earlier.entry_points.iter().filter(|folder| head.entry(folder).is_none());
        before.entry_points.extend(gone.filter(|_| !now.entry_points.is_empty()).cloned());
        self.options.fleet.for_base = Some(Box::new(before));
    }
}

/// `earlier` are the findings of the same change under the base's settings.
pub fn note_edit(outcome: &mut Outcome, location: Location, mut earlier: Vec<Finding>) {
    let standing: HashMap<_, _> =
        outcome.findings.iter().map(|finding| (&finding.fingerprint, finding.severity)).collect();
    earlier.retain(|old| standing.get(&old.fingerprint).is_none_or(|now| *now < old.severity));

    let waived: HashSet<_> = outcome.waived.iter().map(|at| &at.finding.fingerprint).collect();
    let is_unlisted = |old: &&Finding| {
        !standing.contains_key(&old.fingerprint) && !waived.contains(&old.fingerprint)
    };
    let reason = Some(format!("This change edits {}.", location.path()));
    let as_waived = |finding: &Finding| Waived {
        finding: finding.clone(),
        source: WaiverSource::Config,
        reason: reason.clone(),
    };
    let unlisted: Vec<_> = earlier.iter().filter(is_unlisted).map(as_waived).collect();
    outcome.waived.extend(unlisted);
    outcome.settings_edit = Some(SettingsEdit { location, silenced: earlier });
}
