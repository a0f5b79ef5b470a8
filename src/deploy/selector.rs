//! Label selectors, where a label may be unknown.

use crate::yaml::Node;

/// Whether a label selector takes what has these labels; `None` if that is unknown.
pub fn selects(selector: &Node, label: &dyn Fn(&str) -> Option<Node>) -> Option<bool> {
    let is_among = |key: &str, wanted: &[Node]| match label(key) {
        None => Some(false),
        Some(value) if value.is_unknown() || wanted.iter().any(Node::is_unknown) => None,
        Some(value) => Some(wanted.iter().any(|wanted| wanted.written() == value.written())),
    };
    let pairs = selector.get("matchLabels").map_or(&[][..], Node::entries).iter();
    let pairs = pairs.map(|pair| is_among(&pair.key, std::slice::from_ref(&pair.value)));
    let terms = selector.get("matchExpressions").map_or(&[][..], Node::items).iter().map(|term| {
        let (key, values) =
            (term.text_at(&["key"]), term.get("values").map_or(&[][..], Node::items));
        let exists =
            || label(key).map_or(Some(false), |value| (!value.is_unknown()).then_some(true));
        match term.text_at(&["operator"]) {
            "In" => is_among(key, values),
            "NotIn" => is_among(key, values).map(|is| !is),
            "Exists" => exists(),
            "DoesNotExist" => exists().map(|is| !is),
            _ => None,
        }
    });
    let answers: Vec<_> = pairs.chain(terms).collect();
    if answers.contains(&Some(false)) {
        Some(false)
    } else {
        (!answers.contains(&None)).then_some(true)
    }
}
