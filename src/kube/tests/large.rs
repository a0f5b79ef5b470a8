//! Objects of absurd size get their verdict, with a bounded number of faults. Work that is
//! quadratic in their size would keep these tests from ending.

use crate::kube::Client;
use crate::kube::{Answer, Server, Verdict};
use crate::limits::FAULTS_PER_OBJECT;
use serde_json::{Value as Json, json};

use super::replay::built;

const MANY: usize = 30_000;

fn labels(value: &str) -> Json {
    (0..MANY).map(|index| (format!("label-{index}"), value)).collect()
}

fn deployment(labels: Json, mounts: Json) -> Json {
    let container = json!({"name": "app", "image": "app", "volumeMounts": mounts});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let spec = json!({"selector": {"matchLabels": labels}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec})
}

fn verdict(old: Option<Json>, new: Json) -> Verdict {
    Server::with_crds(None, None, Vec::new()).verdict(
        Client::Flux,
        old.as_ref().map(built).as_ref(),
        &built(&new),
    )
}

#[test]
fn a_huge_selector_changes() {
    let verdict =
        verdict(Some(deployment(labels("a"), json!([]))), deployment(labels("b"), json!([])));
    assert_eq!((verdict.answer(), verdict.faults.len()), (Answer::Immutable, FAULTS_PER_OBJECT));
}

#[test]
fn items_of_one_name_share_their_fault() {
    let mount =
        |index| json!({"name": "absent", "mountPath": format!("/{index}"), "colour": "red"});
    let verdict = verdict(None, deployment(json!({"a": "b"}), (0..MANY).map(mount).collect()));
    assert_eq!((verdict.faults.len(), verdict.dropped.len()), (1, 1));
}

#[test]
fn a_config_map_holds_one_mebibyte() {
    let answer = |bytes| {
        let (metadata, data) = (json!({"name": "a"}), json!({"a": "x".repeat(bytes)}));
        let map =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
        verdict(None, map).answer()
    };
    assert_eq!((answer(1 << 20), answer((1 << 20) + 1)), (Answer::Accepted, Answer::Invalid));
}

#[test]
fn a_huge_crd_and_its_resource() {
    let field = json!({"type": "string", "enum": ["a"], "default": "a", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let properties: Json =
        (0..MANY).map(|index| (format!("label-{index}"), field.clone())).collect();
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let names = json!({"kind": "Huge", "plural": "huges"});
    let crd = built(&json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "huges.example.com"},
        "spec": {"group": "example.com", "scope": "Cluster", "names": names, "versions": [version]},
    }));
    let server = Server::with_crds(None, None, vec![crd.clone()]);
    assert_eq!(server.verdict(Client::Flux, None, &crd).answer(), Answer::Accepted);

    let huge = |spec| {
        built(
            &json!({"apiVersion": "example.com/v1", "kind": "Huge", "metadata": {"name": "a"}, "spec": spec}),
        )
    };
    let verdict = server.verdict(Client::Flux, Some(&huge(labels("a"))), &huge(labels("b")));
    assert!(verdict.not_checked.is_some() && verdict.faults.len() <= FAULTS_PER_OBJECT);
}
