//! What each format says.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::samples::*;
use crate::outcome::{Action, Change, Coverage, Location, Outcome};
use crate::repo::{Files, Origin};
use crate::report::{self, Diagnostic, Format, Options, PlanFormat};

#[test]
fn findings() {
    let link_base = Some("https://git.example.com/acme/fleet/blob/1234".into());
    let options = Options { link_base, ..Options::default() };
    let formats = [Format::Human, Format::Json, Format::Github, Format::Markdown, Format::Gitlab];
    for format in formats {
        let name = format!("findings-{format:?}").to_lowercase();
        assert_snapshot!(name, report::findings(&incident(), format, &options));
    }
}

#[test]
fn plans() {
    for format in [PlanFormat::Human, PlanFormat::Markdown, PlanFormat::Json] {
        let name = format!("plan-{format:?}").to_lowercase();
        assert_snapshot!(name, report::plan(&incident(), format, &Options::default()));
    }
}

#[test]
fn sarif() {
    let mut log: Value = serde_json::from_str(&render(&incident(), Format::Sarif)).unwrap();
    // It changes with every rule page and release.
    log["runs"][0]["tool"].take();
    assert_snapshot!("findings-sarif", format!("{log:#}"));
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let log: Value = serde_json::from_str(&render(&incident(), Format::Sarif)).unwrap();
    let has_text = |value: &Value, pointer: &str| {
        let text = value.pointer(pointer).and_then(Value::as_str);
        assert!(text.is_some_and(|text| !text.is_empty()), "{pointer} in {value}");
    };
    has_text(&log, "/$schema");
    has_text(&log, "/runs/0/tool/driver/name");
    assert_eq!(log["version"], "2.1.0");
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), crate::rules::RULES.len());
    for rule in rules {
        for pointer in ["/id", "/shortDescription/text", "/fullDescription/text", "/help/text"] {
            has_text(rule, pointer);
        }
    }
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), 4);
    for result in results {
        for pointer in ["/ruleId", "/level", "/message/text", "/partialFingerprints/kcheck~1v1"] {
            has_text(result, pointer);
        }
        let location = &result["locations"][0]["physicalLocation"];
        has_text(location, "/artifactLocation/uri");
        for key in ["startLine", "startColumn", "endLine", "endColumn"] {
            assert!(location["region"][key].as_u64() >= Some(1), "{key} in {location}");
        }
    }
}

#[test]
fn columns_count_characters() {
    let outcome = outcome(vec![finding(at(&file("a.yaml", SERVICE), "app: web"))]);
    assert!(render(&outcome, Format::Human).contains("[a.yaml:6:27]"));
    assert!(render(&outcome, Format::Github).contains("col=27,endColumn=35"));
    assert!(render(&outcome, Format::Sarif).contains("\"startColumn\": 27"));
    let report: Value = serde_json::from_str(&render(&outcome, Format::Json)).unwrap();
    assert_eq!(report["findings"][0]["column"], json!(27));
}

#[test]
fn hosts_get_paths_from_the_top_of_the_repository() {
    let options = Options { root_prefix: "k8s/".into(), ..Options::default() };
    let outcome = outcome(vec![finding(at(&file("a.yaml", SERVICE), "web"))]);
    for format in [Format::Github, Format::Sarif, Format::Gitlab] {
        assert!(report::findings(&outcome, format, &options).contains("k8s/a.yaml"), "{format:?}");
    }
}

#[test]
fn colour_adds_nothing_but_escapes() {
    let options = Options { colour: true, ..Options::default() };
    let coloured = report::findings(&incident(), Format::Human, &options);
    let plain = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&coloured, "");
    assert_ne!(plain, coloured);
    assert_eq!(plain, render(&incident(), Format::Human));
}

#[test]
fn a_run_with_nothing_to_check_says_why() {
    let said = |changed_files| {
        let coverage = Coverage { changed_files, ..Coverage::default() };
        render(&Outcome { coverage, ..Outcome::default() }, Format::Human)
    };
    assert_eq!(said(Some(0)), "Nothing has changed. `kcheck --all` checks the whole repository.\n");
    assert!(said(Some(2)).ends_with("No unit is affected by the 2 changed files.\n"));
    assert_eq!(said(None), "Nothing to check. No cluster and no kustomization was found.\n");
}

#[test]
fn a_long_line_is_cut_around_the_place() {
    let text = format!("kind: A\nlist: [{}wrong{}]\n", "é, ".repeat(5000), ", b".repeat(5000));
    let outcome = outcome(vec![finding(at(&file("a.yaml", &text), "wrong"))]);
    assert_snapshot!("long-line", render(&outcome, Format::Human));
}

#[test]
fn any_range_of_any_file_can_be_drawn() {
    for text in ["", "\n", "kind: é", "kind: a\r\n\r\n\tb\r", "kind: Secret\ndata: {a: é}\n\n"] {
        let file = file("a.yaml", text);
        for (start, end) in (0..=text.len()).flat_map(|a| (a..=text.len()).map(move |b| (a, b))) {
            let location = Location { file: file.clone(), range: start..end, touched: true };
            let mut finding = finding(location.clone());
            finding.related.push(related(location, "and here"));
            for format in [Format::Human, Format::Markdown] {
                let report = render(&outcome(vec![finding.clone()]), format);
                assert!(report.contains("and here"), "{text:?} at {start}..{end}:\n{report}");
            }
        }
    }
}

#[test]
fn a_long_value_is_cut_around_the_difference() {
    let [before, after] = ["old", "new"].map(|word| format!("{0}{word}{0}", "x".repeat(2000)));
    let fields = vec![field(&["data", "a"], Some(&before), Some(&after))];
    let changes =
        vec![Change { fields, ..change(unit("", "a"), Action::Update, "ConfigMap", "a") }];
    let outcome = Outcome { changes, ..Outcome::default() };
    let plan = report::plan(&outcome, PlanFormat::Human, &Options::default());
    assert!(plan.contains("xoldx") && plan.contains("xnewx") && plan.len() < 1000, "{plan}");
}

#[test]
fn a_diagnostic() {
    let files = Files::default();
    let service = files.add("service.yaml", SERVICE.into());
    let kustomization = files.add("kustomization.yaml", "resources:\n- service.yaml\n".into());
    let related =
        [(kustomization.origin(13..25), "listed here".into()), (Origin::NONE, "nowhere".into())];
    let diagnostic = Diagnostic {
        message: "the name is taken",
        origin: service.origin(at(&service, "web").range),
        help: Some("Rename one of the two."),
        related: &related,
    };
    assert_snapshot!("diagnostic", report::diagnostic(&diagnostic, &files, &Options::default()));
}
