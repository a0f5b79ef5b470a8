//! Client-side apply keeps the whole manifest in an annotation, which has a limit.

use super::checks::toolkit::Review;
use super::{Fault, FaultKind};
use crate::yaml::{Node, Tag, Value};

const KEY: &str = "kubectl.kubernetes.io/last-applied-configuration";
const MOST_ANNOTATION_BYTES: usize = 256 << 10;

pub fn overflow(object: &Node) -> Option<Fault> {
    let own = object.at(&["metadata", "annotations"]).map_or(&[][..], Node::entries);
    let own: usize = own.iter().map(|entry| entry.key.len() + entry.value.written().len()).sum();
    let bytes = own + KEY.len() + json_bytes(object);
    if bytes <= MOST_ANNOTATION_BYTES {
        return None;
    }
    let problem = format!(
        "takes {} KiB in the annotation that records what was last applied, which holds 256",
        bytes.div_ceil(1 << 10)
    );
    let review = Review::new(object, object);
    let advice = "Apply it server-side, which needs no such annotation.";
    review.root().report(FaultKind::Invalid, problem, Some(advice.into()));
    review.finish().pop()
}

/// The least that Go's JSON takes for it.
fn json_bytes(node: &Node) -> usize {
    match &node.value {
        Value::Scalar(scalar) if scalar.unknown => 0,
        Value::Scalar(scalar) if scalar.tag == Tag::Str => string_bytes(&scalar.text),
        Value::Scalar(scalar) => scalar.text.len(),
        Value::List(items) => 1 + items.iter().map(|item| json_bytes(item) + 1).sum::<usize>(),
        Value::Map(map) => {
            let entries = map.entries.iter();
            1 + entries.map(|e| string_bytes(&e.key) + json_bytes(&e.value) + 2).sum::<usize>()
        }
    }
}

fn string_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        b'<' | b'>' | b'&' => 6,
        _ => 1,
    };
    2 + text.bytes().map(escaped).sum::<usize>()
}
