//! Functions that turn values into text and back.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gotmpl::Value as Go;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{Answer, Call};
use crate::go;
use crate::repo::Origin;
use crate::template::value::{printed, sorted, string};
use crate::yaml::{self, Dialect, Node, Tag, Value};

pub(super) fn call(call: &mut Call) -> Answer {
    Ok(match (call.name, call.arguments) {
        ("toYaml" | "mustToYaml", [value]) => {
            let mut text = String::new();
            yaml::emit(&Node::from_json(&json(value), Origin::NONE), &mut text);
            Some(string(text.strip_suffix('\n').unwrap_or(&text)))
        }
        ("toJson" | "mustToJson" | "toRawJson", [value]) => Some(string(json(value).to_string())),
        ("fromYaml" | "fromYamlArray" | "fromJson" | "mustFromJson", [text]) => {
            let documents = yaml::load_text(call.string(text)?, text.origin, Dialect::Config);
            documents.ok().and_then(|documents| documents.into_iter().next())
        }
        ("b64enc", [text]) => Some(string(BASE64_STANDARD.encode(call.string(text)?))),
        ("b64dec", [text]) => {
            let bytes = go::decode_base64(call.string(text)?);
            bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map(string)
        }
        ("sha256sum", [text]) => {
            let digest = Sha256::digest(call.string(text)?);
            Some(string(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>()))
        }
        ("print" | "println" | "printf" | "urlquery" | "html" | "js" | "slice", _) => {
            return built_in(call);
        }
        _ => None,
    })
}

/// Has `gotmpl` run one of Go's own functions.
fn built_in(call: &mut Call) -> Answer {
    const STEPS_TO_PREPARE: usize = 50;
    call.budget.spend(STEPS_TO_PREPARE)?;
    if let ("printf", [format, rest @ ..]) = (call.name, call.arguments) {
        // Each verb may print any argument, padded to a width that the format or an argument gives.
        let format = call.string(format)?;
        let widths = format.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok());
        let given = if format.contains('*') { usize::from(u16::MAX) } else { 0 };
        let widest =
            rest.iter().map(|value| printed(value).len()).chain(widths).fold(given, usize::max);
        call.budget.spend_on_text(format.matches('%').count().saturating_mul(widest))?;
    }
    if let ("slice", [items, bounds @ ..]) = (call.name, call.arguments)
        && let Some(items) = items.as_list()
    {
        let bound = |index: usize, or| bounds.get(index).map_or(Ok(or), |bound| call.count(bound));
        let part = items.get(bound(0, 0)?..bound(1, items.len())?);
        return Ok(part.map(|part| Node::list(part.to_vec(), Origin::NONE)));
    }
    let words: String = (0..call.arguments.len()).map(|at| format!(" (index . {at})")).collect();
    let data = Go::List(call.arguments.iter().map(go).collect());
    Ok(gotmpl::execute(&format!("{{{{{}{words}}}}}", call.name), &data).ok().map(string))
}

fn go(value: &Node) -> Go {
    match value.as_scalar().map(|scalar| scalar.tag) {
        Some(Tag::Null) => Some(Go::Nil),
        Some(Tag::Bool) => value.as_bool().map(Go::Bool),
        Some(Tag::Int) => value.as_i64().map(Go::Int),
        Some(Tag::Float) => value.as_f64().map(Go::Float),
        _ => None,
    }
    .unwrap_or_else(|| Go::String(printed(value).as_str().into()))
}

/// With keys in order, as Go writes them.
fn json(value: &Node) -> Json {
    match &value.value {
        Value::Scalar(scalar) => match scalar.canonical().filter(|scalar| scalar.tag != Tag::Str) {
            Some(plain) => plain.text.parse().unwrap_or_default(),
            None => scalar.text.as_str().into(),
        },
        Value::List(items) => items.iter().map(json).collect(),
        Value::Map(_) => sorted(value)
            .into_iter()
            .map(|entry| (entry.key.as_str(), json(&entry.value)))
            .collect(),
    }
}
