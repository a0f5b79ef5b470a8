//! Small repositories before and after a change, as txtar archives in `scenarios/`.
//!
//! Files under `base/` are the base, and those under `head/` are added or replaced. The header has
//! `expect: RULE SEVERITY [FILE[:LINE]]`, `expect: clean`, `forbid: RULE` and `delete: PATH` lines.
//! `start: FOLDER` lays the base over a folder of `tests/rules`. The cases are model-written.

use crate::tree::Tree;

#[test]
fn each_scenario_draws_its_findings_and_no_other_error() {
    let scenarios = Tree::read("tests/rules/scenarios").0;
    let faults: Vec<String> = scenarios
        .iter()
        .flat_map(|(name, archive)| {
            faults(archive).into_iter().map(move |fault| format!("{name}: {fault}"))
        })
        .collect();
    assert!(!scenarios.is_empty() && faults.is_empty(), "{faults:#?}");
}

fn faults(archive: &str) -> Vec<String> {
    let (header, files) = unpack(archive);
    let values = |key: &'static str| {
        header.iter().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(": "))
    };
    let side = |prefix: &'static str| {
        files.0.iter().filter_map(move |(file, text)| {
            Some((file.strip_prefix(prefix)?.to_owned(), text.clone()))
        })
    };
    let start = values("start").next().map(|folder| Tree::read(&format!("tests/rules/{folder}")));
    let mut base = start.unwrap_or_default();
    base.0.extend(side("base/"));
    let mut head = values("delete").fold(base.clone(), Tree::without);
    head.0.extend(side("head/"));
    let report = base.to(&head);

    let is_clean = values("expect").any(|value| value == "clean");
    let missing = values("expect").filter(|value| !is_clean && !report.has(value));
    let stray = report.findings.iter().filter(|finding| {
        let is_expected =
            values("expect").any(|value| value.split(' ').next() == Some(&finding.rule));
        let is_grave = finding.severity == "error" || is_clean && finding.severity == "warning";
        is_grave && !is_expected || values("forbid").any(|rule| rule == finding.rule)
    });
    missing
        .map(|value| format!("missing {value}"))
        .chain(stray.map(|finding| format!("unexpected {}", finding.summary())))
        .collect()
}

fn unpack(archive: &str) -> (Vec<&str>, Tree) {
    let (mut header, mut files, mut current) = (Vec::new(), Tree::default(), None);
    for line in archive.lines() {
        match (line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")), current) {
            (Some(name), _) => (files, current) = (files.with(name, ""), Some(name)),
            (None, Some(name)) => files = files.appending(name, line),
            (None, None) => header.push(line),
        }
    }
    (header, files)
}
