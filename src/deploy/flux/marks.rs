//! The labels and annotations by which one object changes what Flux does with it.

use super::GROUP;
use crate::fleet::{Marks, Object};
use crate::yaml::{Entry, Node};

pub fn of(object: &Object) -> Marks {
    let written: Vec<_> = written(&object.node).collect();
    let find = |name: &str, value: &str| {
        let found = written.iter().find(|(key, entry)| *key == name && says(entry, value));
        found.map(|(_, entry)| entry.origin())
    };
    let skip = find("reconcile", "disabled").or_else(|| find("ssa", "ignore"));
    let is_created_once = find("ssa", "ifnotpresent").is_some();
    let (keep, keep_if_applied) = match find("prune", "disabled") {
        mark if skip.is_some() || is_created_once => (None, mark),
        mark => (mark, None),
    };
    // Flux turns a Secret into its Go type, which drops `sops`, before it looks for that key. Only
    // `data` that is not base64 makes the conversion fail, and so keeps the key.
    let has_encrypted_data =
        || object.node.get("data").is_some_and(|at| at.any_scalar(&|at| at.unknown));
    Marks {
        keep,
        keep_if_applied,
        skip,
        force: find("force", "enabled"),
        is_created_once,
        halts_if_encrypted: object.id.is("", "Secret")
            && !object.is_generated
            && has_encrypted_data(),
        stage: stage(&object.id.kind),
        ..Marks::default()
    }
}

/// Flux dry-runs each stage as a whole before it applies any of it.
pub fn stage(kind: &str) -> i32 {
    match kind {
        "CustomResourceDefinition" | "Namespace" | "ClusterRole" => 0,
        _ if kind.ends_with("Class") => 1,
        _ => 2,
    }
}

pub(super) fn skips_decryption(object: &Node) -> bool {
    written(object).any(|(key, entry)| key == "decrypt" && says(entry, "disabled"))
}

/// Unlike the others, this one must be in lower case.
pub(super) fn skips_substitution(object: &Node) -> bool {
    written(object).any(|(key, at)| key == "substitute" && at.value.as_str() == Some("disabled"))
}

fn says(entry: &Entry, value: &str) -> bool {
    entry.value.as_str().is_some_and(|written| written.eq_ignore_ascii_case(value))
}

/// Each of Flux's labels and annotations, with its key less the group.
fn written(object: &Node) -> impl Iterator<Item = (&str, &Entry)> {
    let maps =
        ["annotations", "labels"].into_iter().filter_map(|key| object.at(&["metadata", key]));
    maps.flat_map(Node::entries)
        .filter_map(|entry| Some((entry.key.strip_prefix(GROUP)?.strip_prefix('/')?, entry)))
}
