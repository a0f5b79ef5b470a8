//! Replays changes whose verdicts were recorded from a real kube-apiserver.

use std::path::Path;

use crate::kube::Client;
use crate::kube::{Answer, Server, Verdict, Version};
use crate::repo::Origin;
use crate::yaml::Node;
use serde_json::Value as Json;

/// The release whose CRDs the server had.
const RECORDED_FLUX: Version = Version(2, 8);

/// Git cannot tell whether a claim is still pending, nor a cluster's default class or node ports.
const UNKNOWABLE: &[&str] = &[
    "persistentvolumeclaim/unbound-",
    "persistentvolumeclaim/default-class-",
    "service/nodeport-8080",
];

/// The cases of a file of JSON lines.
pub fn cases(path: &Path) -> Vec<Json> {
    let text = std::fs::read_to_string(path).unwrap();
    let all = text.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    all.filter(|case| !UNKNOWABLE.iter().any(|start| name(case).starts_with(start))).collect()
}

/// The cases of one of the project's files.
pub fn recorded(stem: &str) -> Vec<Json> {
    cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/verdicts/{stem}.jsonl")))
}

pub fn name(case: &Json) -> &str {
    case["name"].as_str().unwrap()
}

/// An object as kustomize builds it, which makes strings of its own annotations.
pub fn built(object: &Json) -> Node {
    let mut object = object.clone();
    let annotations = object.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut);
    for value in annotations.into_iter().flat_map(|map| map.values_mut()) {
        match value {
            Json::String(_) => {}
            Json::Array(_) | Json::Object(_) => *value = "".into(),
            _ => *value = value.to_string().into(),
        }
    }
    Node::from_json(&object, Origin::NONE)
}

/// The server that the case was recorded on.
pub fn server(case: &Json) -> Server<'static> {
    let crds = case["crds"].as_array().into_iter().flatten().map(built).collect();
    Server::with_crds(None, Some(RECORDED_FLUX), crds)
}

pub fn predict(case: &Json) -> Verdict {
    predict_for(Client::Flux, case)
}

pub fn predict_for(client: Client, case: &Json) -> Verdict {
    let old = case["before"].is_object().then(|| built(&case["before"]));
    server(case).verdict(client, old.as_ref(), &built(&case["after"]))
}

/// How the prediction differs from the recorded verdict, if it does.
pub fn disagreement(case: &Json) -> Option<String> {
    let verdict = predict(case);
    let answer = match verdict.answer() {
        Answer::Accepted => "accepted",
        Answer::Invalid => "invalid",
        Answer::Immutable => "immutable",
        Answer::Malformed => "malformed",
    };
    let deletes = case["before"].is_object() && verdict.triggers_force();
    let dropped = case["dropped"].as_array().map_or(0, Vec::len);
    let agrees = case["verdict"] == answer
        && case["force_deletes"] == deletes
        && (answer != "accepted" || verdict.dropped.len() == dropped);
    (!agrees).then(|| {
        let faults = verdict.faults.iter().map(|f| format!("{} {}", f.field, f.problem));
        let drops = verdict.dropped.iter().map(|dropped| format!("{} dropped", dropped.field));
        let ours = faults.chain(drops).collect::<Vec<_>>().join("; ");
        let message = case["message"].as_str().unwrap_or_default().replace('\n', " ");
        format!(
            "{}\n  kcheck: {answer}, force deletes: {deletes}, {ours}\n  \
             server: {}, force deletes: {}, {dropped} dropped, {message:.300}",
            name(case),
            case["verdict"],
            case["force_deletes"],
        )
    })
}
