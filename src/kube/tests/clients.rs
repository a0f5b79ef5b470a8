//! Clients other than Flux, against what a real kube-apiserver answered them.

use serde_json::{Value as Json, json};

use super::replay::{self, built};
use crate::kube::{Answer, Client, Doubt, Server, Verdict};

const RECORDED: [(&str, Client); 4] = [
    ("server-side", Client::ServerSide),
    ("kubectl", Client::Kubectl),
    ("client-side", Client::ClientSide),
    ("replace", Client::Replace),
];

/// kcheck accepts these from every client: it reads no `status`, and takes an empty list for none.
const LENIENT: [&str; 2] =
    ["scalar/status-without-schema", "horizontalpodautoscaler/policies-empty"];

fn cases() -> Vec<Json> {
    let all = super::case_files().into_iter().flat_map(|path| replay::cases(&path));
    all.filter(|case| case["clients"].is_object() && !LENIENT.contains(&replay::name(case)))
        .collect()
}

fn case(name: &str) -> Json {
    replay::recorded("clients").into_iter().find(|case| replay::name(case) == name).unwrap()
}

#[test]
fn each_client_gets_its_recorded_answer() {
    let mut wrong = Vec::new();
    for case in cases() {
        for (key, client) in RECORDED {
            let verdict = replay::predict_for(client, &case);
            let answer = match verdict.answer() {
                Answer::Accepted => "accepted",
                Answer::Immutable => "immutable",
                Answer::Invalid | Answer::Malformed => "refused",
            };
            if case["clients"][key].as_str().is_some_and(|recorded| recorded != answer) {
                let faults = verdict.faults.iter().map(|f| format!("{} {}", f.field, f.problem));
                let (name, faults) = (replay::name(&case), faults.collect::<Vec<_>>());
                wrong.push(format!("{name}, {key}: {answer} here {faults:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_unknown_client_is_refused_only_what_all_are() {
    for case in cases() {
        let answers = ["server-side", "kubectl", "client-side"].map(|key| &case["clients"][key]);
        let answers = answers.into_iter().chain([&case["verdict"]]).filter_map(Json::as_str);
        let (refusals, total) = answers.fold((0, 0), |(refusals, total), answer| {
            (refusals + usize::from(answer != "accepted"), total + 1)
        });
        let verdict = replay::predict_for(Client::Unknown, &case);
        let name = replay::name(&case);
        assert_eq!(!verdict.faults.is_empty(), refusals == total, "{name}");
        if case["verdict"] != "accepted" && refusals < total {
            assert!(verdict.doubts.len() + verdict.dropped.len() > 0, "{name}");
        }
    }
}

#[test]
fn a_doubt_names_the_client_that_refuses() {
    let verdict = replay::predict_for(Client::ServerSideOrPatch, &case("repeated/env"));
    assert!(matches!(verdict.doubts[..], [(_, Doubt::Client(Client::ServerSide))]));
    assert!(verdict.faults.is_empty());
}

#[test]
fn a_field_that_one_client_drops_is_told_once() {
    let verdict = replay::predict_for(Client::Unknown, &case("label/number"));
    assert_eq!((verdict.faults.len(), verdict.doubts.len(), verdict.dropped.len()), (0, 0, 1));
}

#[test]
fn the_last_applied_manifest_must_fit_in_its_annotation() {
    let verdict = |client, text: String| -> Verdict {
        let (metadata, data) = (json!({"name": "a"}), json!({"a": text}));
        let map =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
        Server::new(None, Vec::new()).verdict(client, None, &built(&map))
    };
    let large = || "x".repeat(256 << 10);
    assert_eq!(verdict(Client::ClientSide, "x".repeat(255 << 10)).answer(), Answer::Accepted);
    assert_eq!(verdict(Client::ClientSide, large()).answer(), Answer::Invalid);
    assert_eq!(verdict(Client::ClientSide, "<".repeat(50 << 10)).answer(), Answer::Invalid);
    assert_eq!(verdict(Client::Patch, large()).answer(), Answer::Accepted);
    let unknown = verdict(Client::Unknown, large());
    assert_eq!((unknown.faults.len(), unknown.doubts.len()), (0, 1));
}
