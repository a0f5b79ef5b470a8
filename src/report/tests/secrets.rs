//! No excerpt shows a Secret's values. In each file here, `hunter2` is one and `visible` is not.

use super::samples::*;
use crate::outcome::{Location, Outcome};
use crate::report::Format;
use crate::secret::Secrets;

/// What is shown when each line in turn has a finding.
fn shown(path: &str, text: &str, secrets: &[&str]) -> String {
    let file = file(path, text);
    let lines = (1..=file.line_count()).map(|line| file.line_range(line).unwrap());
    let findings =
        lines.map(|range| finding(Location { file: file.clone(), range, touched: true }));
    let secrets =
        Secrets::at(secrets.iter().map(|secret| file.origin(at(&file, secret).range)).collect());
    let outcome = Outcome { secrets, ..outcome(findings.collect()) };
    render(&outcome, Format::Human) + &render(&outcome, Format::Markdown)
}

#[track_caller]
fn assert_hides(path: &str, texts: &[&str]) {
    for text in texts.iter().flat_map(|text| [text.to_string(), text.replace('\n', "\r\n")]) {
        let shown = shown(path, &text, &[]);
        assert!(!shown.contains("hunter2"), "{shown}");
        assert_eq!(shown.contains("visible"), text.contains("visible"), "{shown}");
    }
}

#[test]
fn ranges_from_the_build() {
    let shown = shown(
        "a.yaml",
        "kind: A\na: &p hunter2\nb: |\n  one\n  two\nc: visible\n",
        &["hunter2", "one\n  two"],
    );
    assert!(shown.contains("a: &p <hidden>") && shown.contains("c: visible"), "{shown}");
    assert!(!shown.contains("one") && !shown.contains("two"), "{shown}");
}

#[test]
fn manifests() {
    assert_hides(
        "a.yaml",
        &[
            "kind: Secret\nmetadata:\n  name: visible\ndata:\n  a: hunter2\n",
            "data:\n  visible: hunter2\nkind: 'Secret'\n",
            "kind: Secret\nstringData:\n  a: |\n    hunter2: x\n\n    # hunter2\n    ---\n    - hunter2\n",
            "kind: Secret\ndata:\n  a: \"x\n    hunter2: y\"\n  # b: hunter2\n  c:\n    hunter2\n",
            "kind: Secret\ndata: {a: hunter2,\nname: hunter2}\ntype: visible\n",
            "{\"kind\":\"Secret\",\"metadata\":{\"name\":\"visible\"},\"data\":{\"a\":\"hunter2\"}}",
            "{\n\"kind\": \"Secret\",\n\"data\": {\n\"type\": \"hunter2\"\n},\n\"type\": \"visible\"\n}\n",
            "kind: List\nitems:\n- kind: Secret\n  data:\n    a: hunter2\n",
            "kind: Secret\ndata:\n  a: hunter2\n---\nkind: ConfigMap\ndata:\n  a: visible\n",
            "kind: Secret\nmetadata:\n  annotations:\n    last: |\n      {\"a\":1,\"data\":{\"a\":\"hunter2\"}}\n",
            "kind: A\nspec:\n  a: ENC[AES256_GCM,data:hunter2,type:str] # visible\n",
        ],
    );
}

#[test]
fn broken_manifests() {
    assert_hides(
        "a.yaml",
        &[
            "kind: Secret\ndata:\npassword: hunter2\n",
            "kind: Secret\ndata:\n\ta: hunter2\n  b:hunter2\n  hunter2==\n",
            "kind: Secret\nstrngData:\n  a: hunter2\n",
            "kind: Secret\ndata\n  a: hunter2\n",
            "kind: Secret\nmetadata:\n  name: visible\n  data:\n    a: hunter2\n",
            "apiVersion: v1\n kind: secret\n data:\n  a: hunter2\n",
            "apiVersion: v1\nkind: Secert\ndata:\n  a: hunter2\n",
        ],
    );
}

#[test]
fn patches() {
    assert_hides(
        "kustomization.yaml",
        &[
            "patches:\n- patch: |-\n    kind: Secret\n    data:\n      a: hunter2\n- path: visible\n",
            "patches:\n- patch: |-\n    data:\n      a: hunter2\n  target: {kind: Secret}\n",
            "patches:\n- patch: \"kind: Secret\\ndata:\\n  a: hunter2\"\n",
            "patches:\n- patch: |-\n    - op: add\n      value: hunter2\n      path: /stringData/visible\n",
        ],
    );
    assert_hides(
        "patch.yaml",
        &[
            "- op: add\n  path: /data\n  value:\n    a: hunter2\n",
            "[{\"op\": \"add\", \"path\": \"/data/a\", \"value\": \"hunter2\"}]",
            "- op: add\n  path: /spec/a\n  value: visible\n",
        ],
    );
}

#[test]
fn generators() {
    assert_hides(
        "kustomization.yaml",
        &[
            "secretGenerator:\n- name: a\n  literals:\n  - visible=hunter2\n  - \"b=hunter2\"\n  - hunter2\n",
            "secretGenerator:\n  - literals:\n      - |\n        a=x\n        hunter2=y\n    name: visible\n",
            "secretGenerator:\n- literal:\n  - a=hunter2\n  envs: [visible]\n",
            "secretGenerator: [{name: visible, literals: [a=hunter2]}]\n",
            "secretGenerator:\n- {name: a, literals: [\na=hunter2]}\n",
            "secretGenerators:\n- literals: [a=hunter2]\nconfigMapGenerator:\n- literals:\n  - a=visible\n",
        ],
    );
}

#[test]
fn generator_inputs() {
    assert_hides("db.env", &["visible=hunter2\n# OLD=hunter2\nhunter2\nexport A=hunter2\n"]);
    assert_hides("tls.key", &["-----BEGIN KEY-----\nhunter2\nhunter2==\n-----END KEY-----\n"]);
    assert_hides("values.yaml", &["db:\n  visible: hunter2\n  list:\n  - hunter2\n"]);
    assert_hides("kubeconfig", &["apiVersion: v1\nkind: Config\nusers:\n- token: hunter2\n"]);
}

#[test]
fn naming_a_secret_hides_nothing() {
    assert_hides(
        "a.yaml",
        &[
            "kind: HelmRelease\nspec:\n  valuesFrom:\n  - kind: Secret\n  values:\n    data:\n      a: visible\n",
            "kind: ExternalSecret\nspec:\n  data:\n  - secretKey: visible\n",
            "kind: Pod\nspec:\n  hostPath: {path: /data}\n  env:\n  - value: visible\n",
        ],
    );
}
