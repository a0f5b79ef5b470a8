//! What the API server and well-known operators make of a change, through the whole pipeline.

use crate::tree::{Tree, shop};

const FILE: &str = "clusters/prod/extra.yaml";

fn object(api_version: &str, kind: &str, rest: &str) -> String {
    format!(
        "apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: extra, namespace: shop}}\n{rest}\n"
    )
}

fn deployment(pod: &str) -> String {
    let template = format!("{{metadata: {{labels: {{a: b}}}}, spec: {{{pod}}}}}");
    object(
        "apps/v1",
        "Deployment",
        &format!("spec: {{selector: {{matchLabels: {{a: b}}}}, template: {template}}}"),
    )
}

#[test]
fn a_plain_unit_gets_an_error_only_for_what_every_client_refuses() {
    let folder = |container: &str| {
        let web = deployment(&format!("containers: [{{name: a, image: a, {container}}}]"));
        Tree::default()
            .with("web/kustomization.yaml", "resources: [web.yaml]")
            .with("web/web.yaml", web)
    };
    let twice = "env: [{name: A}, {name: A}]";
    folder("")
        .to(&folder(twice))
        .finds(&["malformed-spec warning"])
        .says("under server-side apply");
    let both = folder(&format!("{twice}, imagePullPolicy: Sometimes"));
    folder("").to(&both).finds(&["invalid-spec error", "malformed-spec warning"]);
    let recreated = folder("").replacing(
        "web/web.yaml",
        "spec: {selector",
        "spec: {strategy: {type: Recreate}, selector",
    );
    folder("").to(&recreated).finds(&["immutable-change warning"]);
}

#[test]
fn pruning_loses_data_unless_the_object_keeps_it() {
    let pruned = |spec| {
        shop()
            .with(FILE, object("postgresql.cnpg.io/v1", "Database", spec))
            .change(|tree| tree.without(FILE))
    };
    pruned("spec: {databaseReclaimPolicy: delete}").finds(&["prune-stateful error"]);
    pruned("spec: {name: orders}").finds(&["prune note"]);
}

#[test]
fn a_new_namespace_deletes_only_what_is_namespaced() {
    let moved = |api_version| {
        let base = shop().with(FILE, object(api_version, "Bucket", ""));
        base.change(|tree| tree.replacing(FILE, "namespace: shop", "namespace: flux-system"))
    };
    assert!(moved("s3.aws.m.upbound.io/v1beta1").has("prune-stateful error"));
    assert!(!moved("s3.aws.upbound.io/v1beta1").has("prune-stateful error"));
}

#[test]
fn a_misspelt_group_stops_the_unit_but_another_group_does_not() {
    let regrouped = |from: &str, to| {
        let base = shop().with(FILE, object(&format!("{from}/v1"), "Bucket", ""));
        base.change(|tree| tree.replacing(FILE, from, to))
    };
    regrouped("storage.example.com", "storag.example.com").finds(&["removed-api warning"]);
    assert!(regrouped("s3.aws.upbound.io", "s3.aws.m.upbound.io").has("prune-stateful error"));
}

#[test]
fn pod_security_speaks_when_either_fact_is_new() {
    let enforcing = |tree: Tree| {
        tree.appending(
            "clusters/prod/namespace.yaml",
            "  labels: {pod-security.kubernetes.io/enforce: baseline}",
        )
    };
    let running = |tree: Tree, pod: &str| {
        tree.with(FILE, deployment(&format!("containers: [{{name: a, image: a}}], {pod}")))
    };
    let found = ["pod-security error clusters/prod/extra.yaml"];
    enforcing(shop())
        .change(|tree| running(tree, "hostPID: true"))
        .finds(&found)
        .says("`hostPID` must not be true");
    running(shop(), "hostPID: true").change(enforcing).finds(&found);
    enforcing(shop()).change(|tree| running(tree, "hostPID: false")).finds(&[]);
    running(enforcing(shop()), "hostPID: true")
        .change(|tree| running(tree, "hostPID: true, hostname: a"))
        .finds(&[]);
}

#[test]
fn a_health_expression_must_parse() {
    let checking = |current: &str| {
        let field =
            format!("healthCheckExprs: [{{apiVersion: a.io/v1, kind: A, current: \"{current}\"}}]");
        shop().change(|tree| tree.setting("web", &field))
    };
    checking("status.conditions.exists(c, c.type == 'Ready'").finds(&["invalid-spec error"]);
    checking("status.?conditions.orValue([]).exists(c, c.type == 'Ready')").finds(&[]);
}

#[test]
fn a_variable_in_a_key_is_plain_text_where_nothing_substitutes() {
    let keyed = |tree: Tree| {
        tree.listing(
            "apps/web",
            "extra.yaml",
            &object("v1", "ConfigMap", "data: {'${NAME}.conf': a}"),
        )
    };
    shop().change(keyed).finds(&["invalid-spec error"]);
    shop()
        .setting("web", "postBuild: {substituteFrom: [{kind: Secret, name: outside}]}")
        .change(keyed)
        .finds(&[]);
}

#[test]
fn a_fault_that_an_edited_variable_causes_stands_at_the_variable() {
    let claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: '${SIZE}'}}}";
    let base = shop()
        .listing("apps/web", "extra.yaml", &object("v1", "PersistentVolumeClaim", claim))
        .setting("web", "postBuild: {substitute: {SIZE: 10Gi}}");
    base.change(|tree| tree.replacing("clusters/prod/web.yaml", "10Gi", "5Gi"))
        .finds(&["force-recreate error clusters/prod/web.yaml"]);
}
