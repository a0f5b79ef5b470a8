//! Deletions that wait behind a fault. Whether one is told, and how gravely, depends on what
//! becomes of that fault.

use crate::outcome::{Finding, Severity, UnitName};
use crate::text::HashSet;

/// The units that these findings say will fail.
pub fn failing(findings: &[Finding]) -> HashSet<UnitName> {
    let faults = findings.iter().filter(|at| at.severity == Severity::Error && !at.is_deletion);
    faults.flat_map(|fault| &fault.units).cloned().collect()
}

/// `found` fail by the rules, and `reported` still do once users have had their say.
pub fn settle(
    mut finding: Finding,
    found: &HashSet<UnitName>,
    reported: &HashSet<UnitName>,
) -> Option<Finding> {
    let held_up = finding.held_up.take()?;
    let mut unreported = held_up.by.iter().filter(|unit| !reported.contains(unit)).peekable();
    // A fault that fails this change speaks alone. The deletion shows once it is mended.
    unreported.peek()?;
    // One that is waived or switched off is said not to be real, so the deletion is. An old one
    // leaves it a warning, which no later change would draw.
    if unreported.any(|unit| found.contains(unit)) {
        finding.severity = held_up.severity;
    }
    Some(finding)
}
