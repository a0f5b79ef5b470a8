//! Reports stay inside their hosts' limits, and repository text stays text.

use clap::ValueEnum;
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::Value;

use super::samples::*;
use crate::kube::ObjectId;
use crate::outcome::{Action, Change, Finding, NotChecked, Outcome, Waived, WaiverSource};
use crate::report::{self, Format, Options, PlanFormat};

/// An outcome with `text` wherever a repository can put some.
fn written_by_a_stranger(text: &str) -> Outcome {
    let location = at(&file(text, &format!("kind: A\n{text}\n")), text);
    let finding = Finding {
        message: text.into(),
        help: text.into(),
        label: text.into(),
        related: vec![related(location.clone(), text)],
        object: Some(ObjectId::new("", text, text, text)),
        units: vec![unit(text, text)],
        is_deletion: true,
        ..finding(location.clone())
    };
    let change = Change {
        cause: Some(text.into()),
        fields: vec![field(&[text], Some(text), None)],
        ..change(unit(text, text), Action::Update, text, text)
    };
    let note = Finding { severity: crate::outcome::Severity::Note, ..finding.clone() };
    let reason = Some(text.into());
    Outcome {
        waived: vec![Waived { finding: finding.clone(), source: WaiverSource::Inline, reason }],
        not_checked: vec![NotChecked { location, reason: text.into() }],
        changes: vec![change],
        ..outcome(vec![finding, note])
    }
}

fn hostile_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "`",
        "``",
        "```",
        " ",
        "\n",
        "\r",
        "\\",
        "@team",
        "#1",
        "<img src=x>",
        "</details>",
        "![a](b)",
        "[",
        "](",
        ")",
        "https://example.com",
        "::error::",
        "##[",
        "#",
        "\x1b[2J",
        "\u{202e}",
        "~~~",
        "- ",
        "1. ",
        "> ",
        "|",
        "*",
        "_",
        "&#64;",
        "%0A",
        "word",
        "/merge",
        "===",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 1..8).prop_map(|pieces| pieces.concat())
}

/// The tags of a Markdown document but for its code, and the text that is not code.
fn markup(markdown: &str) -> (Vec<String>, String) {
    let (mut tags, mut text, mut in_block) = (Vec::new(), String::new(), false);
    for event in Parser::new_ext(markdown, pulldown_cmark::Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_block = true,
            Event::End(TagEnd::CodeBlock) => in_block = false,
            Event::Text(words) if !in_block => text += &words,
            Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) => text += " ",
            Event::End(_) => {}
            tag => tags.push(format!("{tag:?}")),
        }
    }
    (tags, text)
}

proptest! {
    #![proptest_config(crate::property::seeded(256))]

    #[test]
    fn no_format_steers_a_terminal_or_a_runner(text in hostile_text()) {
        let outcome = written_by_a_stranger(&text);
        let narrow = Options { width: 40, ..Options::default() };
        let findings = Format::value_variants().iter().map(|&format| {
            (report::findings(&outcome, format, &narrow), if format == Format::Github { 2 } else { 0 })
        });
        let plans = PlanFormat::value_variants().iter();
        let plans = plans.map(|&format| (report::plan(&outcome, format, &narrow), 0));
        for (report, own_commands) in findings.chain(plans) {
            let commands = report.lines().filter(|line| line.trim_start().starts_with("::"));
            prop_assert_eq!(commands.count(), own_commands, "{}", report);
            prop_assert!(!report.contains("##["), "{}", report);
            prop_assert!(!report.contains(['\x1b', '\r', '\u{202e}']), "{}", report);
        }
    }

    #[test]
    fn markdown_keeps_its_shape_and_mentions_nobody(text in hostile_text()) {
        let report = render(&written_by_a_stranger(&text), Format::Markdown);
        let (tags, words) = markup(&report);
        let (harmless, _) = markup(&render(&written_by_a_stranger("word"), Format::Markdown));
        prop_assert_eq!(tags, harmless, "{}", report);
        prop_assert!(!words.contains(['@', '#']) && !words.contains("://"), "{}", report);
    }
}

fn flood(findings: usize, text: &str) -> Outcome {
    let one = written_by_a_stranger(text);
    let mut changes = vec![one.changes[0].clone(); findings];
    for (at, change) in changes.iter_mut().enumerate() {
        change.unit.name = format!("unit-{at}").into();
        change.fields[0].after = Some(at.to_string());
    }
    Outcome {
        waived: vec![one.waived[0].clone(); 100],
        not_checked: vec![one.not_checked[0].clone(); 100],
        changes,
        ..outcome(vec![one.findings[0].clone(); findings])
    }
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_cut() {
    for outcome in
        [flood(3000, "word"), flood(300, &"é*`".repeat(3000)), flood(300, &"`".repeat(900))]
    {
        let findings = render(&outcome, Format::Markdown);
        assert!(findings.contains("more findings ("));
        for report in [findings, report::plan(&outcome, PlanFormat::Markdown, &Options::default())]
        {
            assert!(report.len() < 65_000, "{}", report.len());
            assert!(report.contains("more lines of the plan"));
        }
    }
}

#[test]
fn findings_and_deletions_are_the_last_to_be_cut() {
    let mut outcome = flood(3000, "word");
    outcome.findings.truncate(100);
    outcome.changes.extend((0..200).map(|at| {
        change(unit("z", &format!("last-{at}")), Action::Delete, "Claim", &format!("data-{at}"))
    }));
    let report = render(&outcome, Format::Markdown);
    assert!(report.contains("more lines of the plan") && !report.contains("more findings"));
    assert_eq!(report.matches("- delete").count(), 200);
}

#[test]
fn annotations_are_few_and_short() {
    let report = render(&flood(25, &"word ".repeat(3000)), Format::Github);
    let messages: Vec<_> = report.lines().filter_map(|line| line.splitn(3, "::").nth(2)).collect();
    assert_eq!(messages.len(), 10);
    assert!(messages.iter().all(|message| message.len() < 4096));
    assert!(report.contains("15 more findings (15 invalid-spec)"));
}

#[test]
fn sarif_keeps_what_code_scanning_shows() {
    let log: Value = serde_json::from_str(&render(&flood(5001, "a"), Format::Sarif)).unwrap();
    let run = &log["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 5000);
    let cut = &run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"];
    assert!(cut.as_str().unwrap().contains("101 more findings"), "{cut}");
}

#[test]
fn thousands_of_findings_stay_readable() {
    let report = render(&flood(3000, "word"), Format::Human);
    assert!(report.lines().count() < 1500);
    assert!(report.contains("2800 more findings") && report.contains("3000 errors."));
}
