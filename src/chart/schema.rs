//! Values schemas. `helm` fetches or reads whatever one refers to, so only those that refer to
//! nothing are given to it.

use serde_json::Value as Json;

use crate::repo::path;

/// The drafts that `helm` has built in.
const DRAFTS: [&str; 6] = [
    "schema",
    "draft-04/schema",
    "draft-06/schema",
    "draft-07/schema",
    "draft/2019-09/schema",
    "draft/2020-12/schema",
];

pub fn is_schema(file: &str) -> bool {
    path::file_name(file).eq_ignore_ascii_case("values.schema.json")
}

pub fn is_self_contained(schema: &[u8]) -> bool {
    serde_json::from_slice(schema).is_ok_and(|schema| stays_inside(&schema))
}

fn stays_inside(json: &Json) -> bool {
    match json {
        Json::Array(items) => items.iter().all(stays_inside),
        Json::Object(fields) => fields.iter().all(|(key, value)| match (key.as_str(), value) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Json::String(to)) => to.starts_with('#'),
            ("$schema", Json::String(draft)) => is_built_in(draft),
            _ => stays_inside(value),
        }),
        _ => true,
    }
}

fn is_built_in(draft: &str) -> bool {
    let name = ["http://json-schema.org/", "https://json-schema.org/"]
        .iter()
        .find_map(|site| draft.trim_end_matches('#').strip_prefix(site));
    name.is_some_and(|name| DRAFTS.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_way_out_of_the_document_counts() {
        let inside = r##"{"$schema": "http://json-schema.org/draft-07/schema#",
            "properties": {"$ref": {"$ref": "#/$defs/a"}}}"##;
        assert!(is_self_contained(inside.as_bytes()));
        for schema in [
            r#"{"allOf": [{"$ref": "https://example.com/s.json"}]}"#,
            r#"{"\u0024ref": "file:///s.json"}"#,
            r#"{"$dynamicRef": "s.json#a"}"#,
            r#"{"$schema": "https://example.com/draft"}"#,
            r#"{"$ref": "s.json"} and more"#,
        ] {
            assert!(!is_self_contained(schema.as_bytes()), "{schema}");
        }
    }
}
