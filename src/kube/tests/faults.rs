//! Where a verdict points in the manifest, and how it reads.

use std::fmt::Write;

use crate::kube::Client;
use crate::kube::{DropReason, FaultKind, Server, Verdict};
use crate::repo::{Files, Origin};
use crate::yaml::{Dialect, load};

use super::replay;

/// The verdict on a new object, and a function from an origin to the text that it covers.
fn judge(manifest: &str) -> (Verdict, impl Fn(Origin) -> String + use<>) {
    let file = Files::default().add("object.yaml", manifest.into());
    let object = load(&file, Dialect::Manifest).unwrap().remove(0);
    let verdict = Server::with_crds(None, None, Vec::new()).verdict(Client::Flux, None, &object);
    (verdict, move |origin: Origin| file.text()[origin.range()].trim_end().to_owned())
}

fn service(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Service\nmetadata: {{name: web}}\nspec:\n  {spec}\n")
}

fn pod(container: &str) -> String {
    let head = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}";
    format!("{head}\nspec:\n  containers:\n  - name: web\n    image: web\n    {container}\n")
}

#[test]
fn empty_ports_point_at_the_key_or_at_what_lacks_it() {
    for (spec, underlined) in
        [("ports:", "ports"), ("ports: []", "ports"), ("type: NodePort", "spec")]
    {
        let (verdict, text) = judge(&service(spec));
        let [fault] = &verdict.faults[..] else { panic!("{spec}: {:?}", verdict.faults) };
        assert_eq!(fault.kind, FaultKind::EmptyPorts);
        assert_eq!(fault.field.to_string(), "spec.ports");
        assert_eq!(text(fault.origin).trim_end_matches(':'), underlined);
    }
}

#[test]
fn a_fault_in_a_list_item_points_at_its_own_field() {
    let (verdict, text) = judge(&pod("ports: [{containerPort: 80}, {containerPort: 70000}]"));
    assert_eq!(verdict.faults[0].field.to_string(), "spec.containers[web].ports[1].containerPort");
    assert_eq!(text(verdict.faults[0].origin), "containerPort: 70000");
}

#[test]
fn null_lists_are_named_but_null_maps_are_not() {
    let (verdict, text) = judge(&pod("env: null\n    resources: null"));
    let [(field, origin)] = &verdict.null_lists[..] else { panic!("{:?}", verdict.null_lists) };
    assert_eq!(field.to_string(), "spec.containers[web].env");
    assert_eq!(text(*origin), "env: null");
    assert!(verdict.faults.is_empty());
}

#[test]
fn a_dropped_field_suggests_the_name_or_the_level() {
    let meant = |container| match &judge(&pod(container)).0.dropped[0].reason {
        DropReason::Misspelt(name) => name.to_string(),
        DropReason::Misplaced(path) => path.to_string(),
        other => format!("{other:?}"),
    };
    assert_eq!(meant("volumemounts: []"), "volumeMounts");
    assert_eq!(meant("nodeSelector: {a: b}"), "spec.nodeSelector");
    assert_eq!(meant("limits: {cpu: 1}"), "spec.containers[web].resources.limits");
    assert_eq!(meant("securityContext: {fsGroup: 1}"), "spec.securityContext.fsGroup");
    assert_eq!(meant("colour: red"), "Unknown");
}

#[test]
fn quotes_are_advised_only_where_they_mend_the_value() {
    let advice = |container| judge(&pod(container)).0.faults.remove(0).advice.unwrap_or_default();
    assert_eq!(advice("workingDir: 1"), "Put the value in quotes.");
    assert_eq!(advice("ports: [{containerPort: '80'}]"), "Write it without quotes.");
    assert_eq!(advice("ports: [{containerPort: 'true'}]"), "");
    assert!(advice("imagePullPolicy: true").contains("it must be `Always`"));
    assert!(advice("ports: [{containerPort: '80000'}]").contains("between 1 and 65535"));
    assert!(advice("env: A=1").starts_with("Each item is a map"));
}

#[test]
fn an_octal_mode_is_read_as_octal() {
    let faults = |mode| {
        let volume = format!("{{name: a, secret: {{secretName: a, defaultMode: {mode}}}}}");
        judge(&format!("{}  volumes: [{volume}]", pod(""))).0.faults
    };
    assert!(faults("0644").is_empty());
    assert_eq!(faults("644")[0].advice.as_deref(), Some("Write `0644`, or 420 in decimal."));
}

#[test]
fn the_wording_of_every_recorded_refusal() {
    insta::assert_snapshot!("wording", wording(["core", "pods", "workloads"]));
}

#[test]
fn the_wording_for_other_groups_and_custom_resources() {
    insta::assert_snapshot!("wording-beyond-core", wording(["groups", "definitions", "custom"]));
}

fn wording(files: [&str; 3]) -> String {
    let mut page = String::new();
    for case in files.map(replay::recorded).iter().flatten() {
        for fault in replay::predict(case).faults {
            let field = fault.field.to_string();
            let holders = ["spec.template.spec.", "spec.versions[v1].schema.openAPIV3Schema."];
            let field =
                holders.iter().find_map(|start| field.strip_prefix(start)).unwrap_or(&field);
            let advice = fault.advice.map_or(String::new(), |advice| format!(" {advice}"));
            writeln!(page, "{}: {field} {}.{advice}", replay::name(case), fault.problem).unwrap();
        }
    }
    page
}

#[test]
fn scaling_to_zero_is_refused_only_where_no_feature_gate_could_allow_it() {
    let faults = |metric: &str| {
        let head = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}";
        let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}";
        let spec = format!("{{{target}, minReplicas: 0, maxReplicas: 1, metrics: [{metric}]}}");
        judge(&format!("{head}\nspec: {spec}")).0.faults.len()
    };
    let source = "{metric: {name: a}, target: {type: AverageValue, averageValue: 1}}";
    assert_eq!(faults(&format!("{{type: External, external: {source}}}")), 0);
    assert_eq!(faults(&format!("{{type: Pods, pods: {source}}}")), 1);
}

#[test]
fn a_fault_in_a_custom_resource_points_at_its_line() {
    let head = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: a}";
    for (fields, underlined) in [
        ("url: https://a\n  interval: 1d", "interval: 1d"),
        ("url: https://a\n  interval: 1m\n  branch: main", "branch: main"),
        ("url: https://a", "spec"),
    ] {
        let (verdict, text) = judge(&format!("{head}\nspec:\n  {fields}\n"));
        assert_eq!(text(verdict.faults[0].origin), underlined);
    }
}
