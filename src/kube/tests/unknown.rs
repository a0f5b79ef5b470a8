//! A value that only the cluster knows may be the right one, so it never causes a refusal.

use crate::kube::Client;
use crate::kube::Answer;
use crate::repo::Origin;
use crate::yaml::{Node, Scalar, Tag, Value};

use super::replay::{self, built};

const VARIABLE: &str = "${VARIABLE}";

fn unknown() -> Node {
    let scalar = Scalar { unknown: true, ..Scalar::new(VARIABLE, Tag::Str) };
    Node { value: Value::Scalar(scalar), origin: Origin::NONE }
}

/// Each copy of `node` in which one value, of any size, or one key is unknown, and which it is.
fn obscured(node: &Node) -> Vec<(String, Node)> {
    let within = |child: &Node| obscured(child).into_iter().chain([(String::new(), unknown())]);
    let mut copies = Vec::new();
    for (index, item) in node.items().iter().enumerate() {
        for (path, item) in within(item) {
            let mut copy = node.clone();
            copy.as_list_mut().unwrap()[index] = item;
            copies.push((format!("[{index}]{path}"), copy));
        }
    }
    for (index, entry) in node.entries().iter().enumerate() {
        for (path, value) in within(&entry.value) {
            let mut copy = node.clone();
            copy.as_map_mut().unwrap().entries[index].value = value;
            copies.push((format!(".{}{path}", entry.key), copy));
        }
        if FREE_KEYS.contains(&entry.key.as_str()) && !entry.value.entries().is_empty() {
            let mut copy = node.clone();
            copy.get_mut(&entry.key).and_then(Node::as_map_mut).unwrap().entries[0].key =
                VARIABLE.into();
            copies.push((format!("a key of .{}", entry.key), copy));
        }
    }
    copies
}

/// Maps whose keys people choose, and so may build from variables.
const FREE_KEYS: &[&str] =
    &["annotations", "data", "hard", "labels", "limits", "matchLabels", "requests", "stringData"];

#[test]
fn an_accepted_change_stays_accepted_whatever_is_unknown() {
    let mut refused = Vec::new();
    let files =
        ["core", "pods", "workloads", "groups", "definitions", "custom"].map(replay::recorded);
    // A value that a newer CRD forbids passes only as long as it is written as before.
    let valid = files.iter().flatten().filter(|case| case["before_crds"].is_null());
    for case in valid.filter(|case| case["verdict"] == "accepted") {
        let server = replay::server(case);
        let new = built(&case["after"]);
        let old = case["before"].is_object().then(|| built(&case["before"]));
        let mut judge = |what: String, old: Option<&Node>, new: &Node| {
            let verdict = server.verdict(Client::Flux, old, new);
            if verdict.answer() != Answer::Accepted {
                let fault = &verdict.faults[0];
                let name = replay::name(case);
                refused.push(format!("{name}, {what}: {} {}", fault.field, fault.problem));
            }
        };
        for (path, vague) in obscured(&new) {
            judge(format!("new {path}"), old.as_ref(), &vague);
            if old.is_none() {
                judge(format!("made unknown {path}"), Some(&new), &vague);
                judge(format!("made known {path}"), Some(&vague), &new);
            }
        }
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}
