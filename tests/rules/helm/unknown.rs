//! What is random, secret or known only in the cluster. The ConfigMap of these is immutable, so any
//! change that is taken for real is an error.

use super::{EXTRA, RELEASE, config_map, wiki};
use crate::tree::{Tree, manifest};

const PASSWORD: &str = "s3cr3t-Passw0rd";

fn scaled(tree: Tree) -> Tree {
    tree.replacing(RELEASE, "replicas: 2", "replicas: 3")
}

fn from_secret(tree: Tree, rest: &str) -> Tree {
    tree.spec(&format!("valuesFrom: [{{kind: Secret, name: login{rest}}}]"))
}

#[test]
#[ignore = "needs helm"]
fn nothing_generated_looks_changed() {
    for made in ["randAlphaNum 20", "uuidv4", "now", "now | date \"15:04\"", "now | unixEpoch"] {
        let base = wiki().with(EXTRA, config_map(&format!("a: '{{{{ {made} }}}}'")));
        let updates = ["update HelmRelease/shop/wiki", "update Deployment/shop/wiki"];
        base.upgrade(scaled).finds(&[]).plans(&updates);
        base.upgrade(Tree::bumped).finds(&[]).plans(&[]);
    }
    let named = config_map("a: '{{ .Values.replicas }}'").replace("extra", "a{{ randNumeric 9 }}");
    wiki().with(EXTRA, named).upgrade(scaled).finds(&[]);
}

#[test]
#[ignore = "needs helm"]
fn a_known_change_beside_a_generated_value_is_still_found() {
    let base =
        wiki().with(EXTRA, config_map("a: {{ randAlpha 9 }}\n  b: '{{ .Values.replicas }}'"));
    base.upgrade(scaled).finds(&["immutable-change error clusters/prod/wiki.yaml:16"]);
}

#[test]
#[ignore = "needs helm"]
fn what_lookup_may_keep_is_not_proved_to_change() {
    let data = "a: '{{ (lookup \"v1\" \"ConfigMap\" \"shop\" \"extra\").data | default .Values.replicas }}'";
    wiki().with(EXTRA, config_map(data)).upgrade(scaled).finds(&[]).leaves_unchecked("`lookup`");
}

#[test]
#[ignore = "needs helm"]
fn a_failure_for_want_of_the_cluster_is_not_the_charts() {
    let failing =
        |base: Tree, template: &str| base.upgrade(|tree| tree.with(EXTRA, template).bumped());
    let unseen = [
        "unseen-change note charts/wiki/Chart.yaml",
        "unseen-change note charts/wiki/templates/extra.yaml",
    ];
    let unless =
        |test: &str| format!("{{{{ if not ({test}) }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}");
    failing(wiki(), &unless(".Values.token"))
        .finds(&["chart-failed error charts/wiki/templates/extra.yaml:1"]);
    failing(from_secret(wiki(), ""), &unless(".Values.token"))
        .finds(&unseen)
        .says("Secret shop/login");
    let one_value = || from_secret(wiki(), ", targetPath: token");
    failing(one_value(), &unless(".Values.token")).finds(&[]);
    failing(one_value(), &unless("eq (toString .Values.token | len) 3")).finds(&unseen);
    failing(one_value(), &unless(".Values.other")).finds(&["chart-failed error"]);
    failing(wiki(), &unless("lookup \"v1\" \"Secret\" \"shop\" \"a\"")).finds(&unseen);
    failing(wiki(), &unless(".Capabilities.APIVersions.Has \"example.com/v1\"")).finds(&[]);
}

#[test]
#[ignore = "needs helm"]
fn an_unknown_value_spoils_only_what_it_goes_into() {
    let base = from_secret(wiki(), ", targetPath: port");
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: {{ int .Values.port }} }]\n";
    base.upgrade(|tree| tree.with(EXTRA, service).bumped()).finds(&[]);
    let report =
        base.upgrade(|tree| tree.replacing(RELEASE, "size: 20Gi", "class: fast\n      size: 20Gi"));
    report.finds(&["immutable-change error clusters/prod/wiki.yaml:18"]);
}

#[test]
#[ignore = "needs helm"]
fn no_value_of_a_secret_is_printed() {
    let secret = manifest(
        "Secret",
        "login",
        &format!("stringData: {{values.yaml: 'password: {PASSWORD}'}}"),
    );
    let given = from_secret(wiki(), "").with("clusters/prod/login.yaml", secret);
    let made = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a b: {{ .Values.password }} }\n";
    for (base, template) in [
        (
            &given,
            config_map("a: {{ .Values.password }}")
                .replace("extra", "extra\n  labels: {a: '{{ .Values.password }} !'}"),
        ),
        (&given, config_map("a: {{ printf \"me:%s\" .Values.password | b64enc }}")),
        (&given, "{{ fail (.Values.password | replace \"-\" \" \") }}".into()),
        (&wiki().value(&format!("password: {PASSWORD}")), made.into()),
    ] {
        let base = base.clone().with(EXTRA, config_map("a: b"));
        let head = base.clone().with(EXTRA, template).bumped().value("replicas2: 1");
        for format in ["human", "json", "markdown"] {
            let output = head.run(Some(&base), &format!("--enable-helm --diff --format {format}"));
            let printed = String::from_utf8_lossy(&output.stdout);
            assert_eq!(output.status.code(), Some(1), "{printed}");
            assert!(
                !printed.contains("Passw0rd") && !printed.contains("bWU6czNjcjN0"),
                "{printed}"
            );
        }
    }
}

#[test]
#[ignore = "needs helm"]
fn a_secret_that_holds_the_name_of_the_release_hides_no_id() {
    let secret = manifest("Secret", "login", "stringData: {values.yaml: 'user: wiki'}");
    let base = from_secret(wiki(), "").with("clusters/prod/login.yaml", secret);
    base.upgrade(scaled).plans(&["update HelmRelease/shop/wiki", "update Deployment/shop/wiki"]);
}

#[test]
#[ignore = "needs helm"]
fn a_value_that_a_chart_puts_into_a_secret_is_hidden_in_the_release() {
    let made = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {url: {{ printf \"db://me:%s@db\" .Values.password | b64enc }} }\n";
    let base = wiki().value("password: 0ld-Passw0rd").with(EXTRA, made);
    let printed = base
        .clone()
        .replacing(RELEASE, "0ld-Passw0rd", PASSWORD)
        .print(Some(&base), "plan --diff --enable-helm");
    assert!(printed.contains("spec.values.password") && !printed.contains("Passw0rd"), "{printed}");
}
