//! What the config file accepts and refuses, and that its JSON Schema says the same.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::*;
use crate::repo::Comparison;
use crate::rules::RULES;

const OTHER_FILES: [(&str, &str); 4] =
    [("apps/a.yaml", ""), ("clusters/prod/a.yaml", ""), ("crds/a.yml", ""), ("crds/notes.md", "")];

fn read_named(files: &[(&str, &str)]) -> Result<Config, String> {
    let head = Comparison::in_memory(None, &[&OTHER_FILES, files].concat()).head;
    Config::read(&head).map_err(|Error(message)| message)
}

fn read(text: &str) -> Result<Config, String> {
    read_named(&[(".kcheck.yaml", text)])
}

fn schema() -> Value {
    serde_json::from_str(include_str!("../../../docs/kcheck.schema.json")).unwrap()
}

/// The keys of an object, or the strings of an array.
fn names(value: &Value) -> BTreeSet<&str> {
    match value {
        Value::Object(entries) => entries.keys().map(String::as_str).collect(),
        _ => value.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect(),
    }
}

#[test]
fn every_setting_arrives() {
    let Config { options, overrides, .. } = read(
        "entry-points: [./clusters/prod/]
sources: {apps: apps, whole: ., upstream: null}
kube-version: 1.30
flux-version: v2.7.5
kustomize-version: '5.4'
variables: {PORT: 080, EMPTY: ''}
crds: [crds]
stateful-kinds: [Queue.example.com]
rules: {prune: off, mass-prune: error}
waivers:
  - {rule: prune-stateful, object: Namespace/old, reason: Retired.}
",
    )
    .unwrap();
    let fleet = &options.fleet;
    assert_eq!(fleet.entry_points, ["clusters/prod"]);
    assert_eq!(json!(fleet.sources), json!({"apps": "apps", "upstream": null, "whole": ""}));
    assert_eq!(
        [fleet.kube_version, fleet.flux_version, fleet.kustomize_version],
        [Version(1, 30), Version(2, 7), Version(5, 4)].map(Some)
    );
    assert_eq!(json!(fleet.variables), json!({"EMPTY": "", "PORT": "080"}));
    assert_eq!(Vec::from_iter(options.crds.iter().map(|file| &*file.path)), ["crds/a.yml"]);
    assert_eq!(options.stateful_kinds, ["Queue.example.com"]);
    let levels = [("mass-prune", Level::At(Severity::Error)), ("prune", Level::Off)];
    assert_eq!(overrides.severities, levels.into());
    let [waiver] = &overrides.waivers[..] else { panic!("{:?}", overrides.waivers) };
    assert_eq!(waiver.target, "prune-stateful:Namespace/old".parse().unwrap());
    assert_eq!(waiver.reason.as_deref(), Some("Retired."));
}

#[test]
fn a_glob_starts_at_the_root_and_takes_in_what_is_below_it() {
    let exclude = read("exclude: [./old/, '*.json', '**/tests']").unwrap().options.fleet.exclude;
    for path in ["old", "old/a/b.yaml", "a.json", "tests/a.yaml", "apps/tests/a.yaml"] {
        assert!(exclude.is_match(path), "{path}");
    }
    for path in ["older/a.yaml", "apps/old/a.yaml", "apps/a.json"] {
        assert!(!exclude.is_match(path), "{path}");
    }
}

#[test]
fn what_is_commented_out_sets_nothing() {
    for text in ["", "# rules: {}\n", "---\n", "\u{feff}waivers:\r\n# - rule: x\r\nrules:\r\n"] {
        let overrides = read(text).unwrap().overrides;
        assert!(overrides.waivers.is_empty() && overrides.severities.is_empty(), "{text:?}");
    }
}

#[test]
fn either_name_will_do_but_not_both() {
    let short = (".kcheck.yml", "flux-version: 2.6");
    assert_eq!(read_named(&[short]).unwrap().options.fleet.flux_version, Some(Version(2, 6)));
    assert!(read_named(&[short, (".kcheck.yaml", "")]).unwrap_err().starts_with("both "));
}

#[test]
fn a_fault_names_its_place_and_its_cure() {
    for (text, expected) in [
        ("entrypoints: []", "1:1: unknown key `entrypoints`. Did you mean `entry-points`?"),
        ("colour: red", "1:1: unknown key `colour`. Use one of: entry-points, "),
        ("rules:\n  mass-prun: off", "2:3: unknown rule `mass-prun`. Did you mean `mass-prune`?"),
        ("rules: {prune: eror}", "1:16: unknown severity `eror`. Did you mean `error`?"),
        ("rules: {}\nrules: {}", "2:1: `rules` is given twice."),
        ("rules: {}\n---\ncrds: []", "3:1: the settings must be in one YAML document."),
        ("- a", "1:1: expected `key: value` pairs here."),
        ("exclude: old", "1:10: expected a list here"),
        ("exclude: ['a[']", "1:11: error parsing glob 'a['"),
        ("entry-points: [clusters/dev]", "1:16: clusters/dev does not exist."),
        ("crds: [../crds]", "1:8: ../crds lies outside the repository."),
        ("sources: {a: /etc}", "1:14: /etc lies outside the repository."),
        ("kube-version: new", "1:15: `new` is not a version"),
        ("variables: {A: [1]}", "1:16: expected a single value here."),
        ("stateful-kinds: [v1/Pod]", "1:18: `v1/Pod` is not a kind"),
        ("waivers: [{rule: prune, path: a}]", "1:11: this waiver needs a `reason`."),
        ("waivers: [{rule: prune, path: a, reason: ' '}]", "1:11: this waiver needs a `reason`."),
        ("waivers: [{rule: prune, reason: a}]", "1:11: this waiver needs an `object` or a `path`."),
        ("waivers: [{paths: a}]", "1:12: unknown key `paths`. Did you mean `path`?"),
        ("rules:\n\tprune: off", "2:1: "),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.starts_with(&format!(".kcheck.yaml:{expected}")), "{text}: {message}");
    }
}

#[test]
fn the_schema_has_the_same_keys_severities_and_rules() {
    let schema = schema();
    let settings = &schema["properties"];
    assert_eq!(names(settings), KEYS.into());
    assert_eq!(names(&settings["waivers"]["items"]["properties"]), WAIVER_KEYS.into());
    let levels = LEVELS.map(|(name, _)| name);
    assert_eq!(names(&settings["rules"]["additionalProperties"]["enum"]), levels.into());
    let rules = RULES.iter().map(|rule| rule.id).collect();
    assert_eq!(names(&schema["definitions"]["rule"]["enum"]), rules, "docs/kcheck.schema.json");
}

#[test]
fn the_examples_of_the_schema_and_the_manual_are_accepted() {
    for (key, setting) in schema()["properties"].as_object().unwrap() {
        read(&json!({key: setting["examples"][0]}).to_string()).unwrap();
    }
    let (_, rest) = include_str!("../../../docs/configuration.md").split_once("```yaml\n").unwrap();
    read(rest.split_once("```").unwrap().0).unwrap();
}
