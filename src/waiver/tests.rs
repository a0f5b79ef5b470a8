//! Which findings each kind of waiver takes, and which it leaves.

use std::sync::Arc;

use super::target::BadTarget;
use super::*;
use crate::kube::ObjectId;
use crate::outcome::UnitName;
use crate::repo::File;

/// A finding about `Bucket/shop/a`, on a line of `file`.
fn finding(rule: &'static str, file: &Arc<File>, line: usize) -> Finding {
    let range = file.line_range(line).unwrap();
    let location = Location { file: Arc::clone(file), range, touched: false };
    Finding {
        object: Some(ObjectId::new("example.com", "Bucket", "shop", "a")),
        units: vec![UnitName { cluster: None, name: "flux-system/shop".into() }],
        ..Finding::new(rule, Severity::Warning, location)
    }
}

fn file(text: &str) -> Arc<File> {
    Files::default().add("apps/a.yaml", text.into())
}

fn allowing(target: &str) -> Overrides {
    let waiver = Waiver::once(target.parse().unwrap(), WaiverSource::CommandLine, None);
    Overrides { waivers: vec![waiver], ..Overrides::default() }
}

fn apply(overrides: &Overrides, findings: Vec<Finding>, run: Option<FullRun>) -> Outcome {
    overrides.apply(Outcome { findings, ..Outcome::default() }, run)
}

fn waives(overrides: &Overrides, finding: &Finding) -> bool {
    let outcome = apply(overrides, vec![finding.clone()], None);
    assert_eq!(outcome.findings.len() + outcome.waived.len(), 1);
    outcome.findings.is_empty()
}

/// Each waiver as `RULE:OBJECT (reason)`.
fn found_in(message: &str, source: WaiverSource) -> Vec<String> {
    let written = |Waiver { target, reason, .. }| {
        let object = target.object.map(|object| format!(":{object}")).unwrap_or_default();
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        format!("{}{object}{reason}", target.rule)
    };
    let found = in_message(message, source).into_iter();
    found.map(|waiver| waiver.map_or_else(|bad| bad.to_string(), written)).collect()
}

#[test]
fn a_target_names_a_rule_and_perhaps_one_object() {
    let finding = finding("prune", &file("a"), 1);
    for target in ["prune", "prune:Bucket/shop/a", "prune:Bucket.example.com/shop/a"] {
        assert!(waives(&allowing(target), &finding), "{target}");
    }
    for target in [
        "prune-stateful",
        "prune:Bucket/shop/ab",
        "prune:Bucket/a",
        "prune:Bucket.example.org/shop/a",
        "prune:flux-system/shop",
    ] {
        assert!(!waives(&allowing(target), &finding), "{target}");
    }
    assert!(waives(&allowing("prune:flux-system/shop"), &Finding { object: None, ..finding }));
}

#[test]
fn a_path_narrows_a_waiver() {
    for (glob, expected) in [
        ("apps", true),
        ("**/a.yaml", true),
        ("{x/y/z,apps}/*", true),
        ("*/*", true),
        ("*.yaml", false),
        ("apps/b*", false),
    ] {
        let mut overrides = allowing("prune");
        overrides.waivers[0].paths = Some(PathPattern::new(glob).unwrap());
        assert_eq!(waives(&overrides, &finding("prune", &file("a"), 1)), expected, "{glob}");
    }
}

#[test]
fn a_comment_covers_its_own_line_or_the_next() {
    for (text, line, expected) in [
        ("a: 1 # kcheck: ignore[prune]\nb: 2", 1, true),
        ("a: 1 # kcheck: ignore[prune]\nb: 2", 2, false),
        ("#kcheck:ignore[ null-list , prune ]\r\n# More.\r\na: 1\r\nb: 2", 3, true),
        ("# kcheck: ignore[prune]\na: 1\nb: 2", 3, false),
        ("# kcheck: ignore[prune]\n\na: 1", 3, false),
        ("a: 1\n# kcheck: ignore[prune]", 1, false),
        ("a: 1 # kcheck: ignore[prune-stateful]", 1, false),
        ("a: x#kcheck: ignore[prune]", 1, false),
    ] {
        let finding = finding("prune", &file(text), line);
        assert_eq!(waives(&Overrides::default(), &finding), expected, "line {line} of {text:?}");
    }
}

#[test]
fn the_narrowest_waiver_gives_the_reason() {
    let file = file("a: 1 # kcheck: ignore[prune] Moved to S3.\r\n");
    let waived = &apply(&allowing("prune"), vec![finding("prune", &file, 1)], None).waived[0];
    assert_eq!(waived.source, WaiverSource::Inline);
    assert_eq!(waived.reason.as_deref(), Some("Moved to S3."));
}

#[test]
fn lines_are_found_as_people_and_squashes_write_them() {
    for (message, expected) in [
        ("Drop it\r\n\r\nKcheck-Allow: prune:A/b\r\n", &["prune:A/b"][..]),
        ("* kcheck-allow:prune Not needed.", &["prune (Not needed.)"]),
        ("- `Kcheck-Allow: prune:A/b`", &["prune:A/b"]),
        ("Kcheck-Allow:\nprune:ClusterRole/system:a", &["prune:ClusterRole/system:a"]),
        ("Kcheck-Allow: prune:A/b, orphaned Old", &["prune:A/b (Old)", "orphaned (Old)"]),
        ("Kcheck-Allow: prun", &["unknown rule `prun`. Did you mean `prune`?"]),
        ("Kcheck-Allow: prune A/b/c Old", &["prune:A/b/c (Old)"]),
        ("Kcheck-Allow: prune : `A/b`", &["prune:A/b"]),
        ("Kcheck-Allow: prune ConfigMap b/c", &["prune:ConfigMap/b/c"]),
        ("Kcheck-Allow: prune See acme/fleet#1", &["prune (See acme/fleet#1)"]),
        ("Kcheck-Allow: prune https://example.com", &["prune (https://example.com)"]),
        ("Kcheck-Allow: removal apps/shop/", &["removal:apps/shop"]),
        ("Do not write Kcheck-Allow: prune here", &[]),
        ("> Kcheck-Allow: prune", &[]),
        ("- [ ] Kcheck-Allow: prune", &[]),
    ] {
        assert_eq!(found_in(message, WaiverSource::CommitMessage), expected, "{message:?}");
    }
}

#[test]
fn a_space_before_the_object_does_not_waive_the_whole_rule() {
    let found = in_message("Kcheck-Allow: prune: A/b", WaiverSource::CommitMessage);
    assert!(matches!(found[..], [Err(BadTarget::NoObject("prune"))]), "{found:?}");
}

#[test]
fn what_a_description_hides_approves_nothing() {
    let text = "<!--\nKcheck-Allow: prune\n-->\nKcheck-Allow: orphaned\n<!--\nKcheck-Allow: prune";
    assert_eq!(found_in(text, WaiverSource::PullRequest), ["orphaned"]);
}

#[test]
fn severities_are_changed_and_turn_rules_off() {
    let file = file("a\nb\nc");
    let severities = [("prune", Level::Off), ("orphaned", Level::At(Severity::Error))].into();
    let findings = [("null-list", 1), ("prune", 2), ("orphaned", 3)];
    let findings = findings.map(|(rule, line)| finding(rule, &file, line)).into();
    let outcome = apply(&Overrides { severities, ..Overrides::default() }, findings, None);
    let left: Vec<_> = outcome.findings.iter().map(|found| (found.rule, found.severity)).collect();
    assert_eq!(left, [("null-list", Severity::Warning), ("orphaned", Severity::Error)]);
    assert!(outcome.waived.is_empty());
}

#[test]
fn only_a_full_run_calls_a_written_waiver_unused() {
    let files = Files::default();
    let file = files.add("a.yaml", "a: 1 # kcheck: ignore[prune, nul-list]\n".into());
    files.add("notes.md", "# kcheck: ignore[prune]\n".into());
    let run = FullRun { files: &files, exclude: &GlobSet::empty() };
    let findings = || vec![finding("prune", &file, 1)];

    let outcome = apply(&allowing("orphaned"), findings(), Some(run));
    let [unused] = &outcome.findings[..] else { panic!("{:?}", outcome.findings) };
    assert_eq!(unused.rule, "unused-waiver");
    assert_eq!(&file.text()[unused.location.range.clone()], "nul-list");
    assert!(unused.help.contains("Did you mean `null-list`?"), "{}", unused.help);
    assert!(apply(&allowing("orphaned"), findings(), None).findings.is_empty());
}
