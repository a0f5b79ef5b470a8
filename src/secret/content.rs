//! Which parts of a document are a Secret's content.

use super::suspected;
use crate::yaml::Node;

/// The fields of a Secret, or of a reference to one, that hold no value of it. Any other may be a
/// misspelt `data`.
const PUBLIC_FIELDS: [&str; 12] = [
    "apiVersion",
    "kind",
    "metadata",
    "type",
    "immutable",
    "group",
    "apiGroup",
    "name",
    "namespace",
    "optional",
    "valuesKey",
    "targetPath",
];

/// Tells which keys of a map have a Secret's content under them. The map may be a Secret, a
/// template of one or a patch for one, at any depth of another object.
pub fn is_content(map: &Node) -> impl Fn(&str) -> bool + use<> {
    let is_secret = map.text_at(&["kind"]).eq_ignore_ascii_case("Secret");
    let patches_one = map.text_at(&["target", "kind"]) == "Secret";
    move |key| {
        key == "stringData"
            || (is_secret && !PUBLIC_FIELDS.contains(&key))
            || (patches_one && key == "patch")
    }
}

/// Whether a string holds a manifest or a patch with a Secret's content in it.
pub fn embeds_secret(text: &str) -> bool {
    text.contains(':')
        && (text.contains("data") || text.contains("Data"))
        && suspected::in_string(text)
}
