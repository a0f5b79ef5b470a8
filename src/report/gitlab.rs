//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::inert::inert_json;
use super::{Options, wording};
use crate::outcome::{Finding, Outcome, Severity};
use crate::waiver::OFFER;

pub fn findings(outcome: &Outcome, options: &Options) -> String {
    inert_json(&outcome.findings.iter().map(|finding| entry(finding, options)).collect::<Value>())
}

fn entry(finding: &Finding, options: &Options) -> Value {
    let mut description =
        vec![wording::sentences(&finding.message), wording::sentences(&finding.help)];
    if let Some(waiver) = wording::offered_waiver(finding) {
        description.extend([OFFER.to_owned(), waiver]);
    }
    json!({
        "description": description.join(" "),
        "check_name": finding.rule,
        "fingerprint": finding.fingerprint,
        "severity": match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "minor",
            Severity::Note => "info",
        },
        "location": {
            "path": options.path_for_host(&finding.location),
            "lines": {"begin": finding.location.start().line},
        },
    })
}
