//! A JSON report, and what tests ask of one.

use std::process::Output;

use serde::Deserialize;

#[derive(Debug, Deserialize, PartialEq)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub changes: Vec<Change>,
    pub not_checked: Vec<NotChecked>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Finding {
    pub rule: String,
    pub severity: String,
    pub message: String,
    pub help: String,
    pub file: String,
    pub line: usize,
    pub object: Option<String>,
    pub units: Vec<Unit>,
    pub related: Vec<serde_json::Value>,
    pub fingerprint: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Unit {
    pub cluster: Option<String>,
    pub name: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Change {
    pub object: String,
    pub action: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct NotChecked {
    pub reason: String,
}

impl Finding {
    /// `RULE SEVERITY FILE:LINE`.
    pub fn summary(&self) -> String {
        format!("{} {} {}:{}", self.rule, self.severity, self.file, self.line)
    }

    /// Whether its summary starts with these whole parts.
    pub fn is(&self, expected: &str) -> bool {
        self.summary()
            .strip_prefix(expected)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
    }
}

impl Report {
    #[track_caller]
    pub fn of(Output { status, stdout, stderr }: Output) -> Self {
        let report: Self = serde_json::from_slice(&stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&stderr)));
        let has_error = report.findings.iter().any(|finding| finding.severity == "error");
        assert_eq!(status.code(), Some(has_error.into()));
        report
    }

    pub fn has(&self, expected: &str) -> bool {
        self.findings.iter().any(|finding| finding.is(expected))
    }

    /// Whether the plan has this `ACTION OBJECT` line.
    pub fn has_change(&self, line: &str) -> bool {
        self.changes.iter().any(|change| format!("{} {}", change.action, change.object) == line)
    }

    /// Checks that the findings are these and no others, in the report's order.
    #[track_caller]
    pub fn finds(self, expected: &[&str]) -> Self {
        let agrees = self.findings.len() == expected.len()
            && self.findings.iter().zip(expected).all(|(found, wanted)| found.is(wanted));
        let found: Vec<_> = self
            .findings
            .iter()
            .map(|found| format!("{}: {}", found.summary(), found.message))
            .collect();
        assert!(agrees, "expected {expected:?}, found {found:#?}");
        self
    }

    /// Checks that the first finding's message or help holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let Finding { message, help, .. } = &self.findings[0];
        assert!(message.contains(text) || help.contains(text), "no {text:?} in: {message} {help}");
        self
    }

    /// Checks that the plan is exactly these `ACTION OBJECT` lines, in any order.
    #[track_caller]
    pub fn plans(self, expected: &[&str]) -> Self {
        let mut planned: Vec<_> = self
            .changes
            .iter()
            .map(|change| format!("{} {}", change.action, change.object))
            .collect();
        let mut expected = expected.to_vec();
        planned.sort_unstable();
        expected.sort_unstable();
        assert_eq!(planned, expected);
        self
    }

    #[track_caller]
    pub fn leaves_unchecked(self, text: &str) -> Self {
        let unseen = self.findings.iter().filter(|finding| finding.rule == "unseen-change");
        let listed = self.not_checked.iter().map(|gap| &gap.reason);
        let reasons: Vec<_> = listed.chain(unseen.map(|finding| &finding.help)).collect();
        assert!(reasons.iter().any(|reason| reason.contains(text)), "no {text:?} in {reasons:#?}");
        self
    }
}
