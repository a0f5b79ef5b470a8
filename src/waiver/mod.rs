//! What users have said about findings: waivers, and each rule's severity. Stands between the
//! analysis and the report, and turns one [`Outcome`] into another.

mod held_up;
mod inline;
mod matcher;
mod message;
mod pattern;
mod target;
#[cfg(test)]
mod tests;
mod unused;

use std::collections::BTreeMap;

use globset::GlobSet;

pub use message::{OFFER, TRAILER, in_message};
pub use pattern::PathPattern;
pub use target::{Target, known_rule};

use self::matcher::Matcher;
use crate::outcome::{Finding, Location, Outcome, Severity, Waived, WaiverSource};
use crate::repo::Files;

#[derive(Clone, Debug)]
pub struct Waiver {
    pub target: Target,
    /// The files that the finding must stand in.
    pub paths: Option<PathPattern>,
    pub source: WaiverSource,
    pub reason: Option<String>,
    /// Where it is written, if that is in the repository.
    pub location: Option<Location>,
}

impl Waiver {
    /// One that holds for a single change or run.
    pub fn once(target: Target, source: WaiverSource, reason: Option<String>) -> Self {
        Self { target, paths: None, source, reason, location: None }
    }
}

/// What users make of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Off,
    At(Severity),
}

/// What overrides the rules.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub severities: BTreeMap<&'static str, Level>,
    /// Comments in the manifests are found as they are needed, and are not among these.
    pub waivers: Vec<Waiver>,
}

/// A run that has seen every finding there is, so that a waiver without one is unused.
#[derive(Clone, Copy)]
pub struct FullRun<'a> {
    pub files: &'a Files,
    pub exclude: &'a GlobSet,
}

impl Overrides {
    pub fn apply(&self, mut outcome: Outcome, full_run: Option<FullRun>) -> Outcome {
        let mut matcher = Matcher::new(&self.waivers);
        let findings = std::mem::take(&mut outcome.findings);
        let (waiting, findings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| finding.held_up.is_some());
        let found = held_up::failing(&findings);
        self.judge(findings, &mut matcher, &mut outcome);
        let reported = held_up::failing(&outcome.findings);
        let waiting = waiting.into_iter().filter_map(|at| held_up::settle(at, &found, &reported));
        self.judge(waiting.collect(), &mut matcher, &mut outcome);
        if let Some(run) = full_run {
            let unused = unused::findings(&matcher, run);
            self.judge(unused, &mut matcher, &mut outcome);
        }
        outcome
    }

    fn judge(&self, findings: Vec<Finding>, matcher: &mut Matcher, outcome: &mut Outcome) {
        for mut finding in findings {
            let excuse = matcher.excuse(&finding, &outcome.secrets);
            match self.severities.get(finding.rule) {
                Some(Level::Off) => continue,
                Some(Level::At(severity)) => finding.severity = *severity,
                None => {}
            }
            match excuse {
                Some((source, reason)) => outcome.waived.push(Waived { finding, source, reason }),
                None => outcome.findings.push(finding),
            }
        }
    }
}
