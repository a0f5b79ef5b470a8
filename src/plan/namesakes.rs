//! Whether two ids may be the same, where a part of either is known only in the cluster.

use crate::fleet::Object;
use crate::kube::ObjectId;
use crate::text::{HashMap, Text};

/// Among more new objects of a kind than this, one with an unknown id is taken to match.
const MOST_COMPARED: usize = 200;

/// Those of `old` that none of `new` can be, whatever the unknown values are.
pub fn without_possible<'a>(
    old: &[&'a Object],
    new: impl Iterator<Item = &'a Object>,
) -> Vec<&'a Object> {
    // For each kind: all the new objects, and those with an unknown id.
    let mut by_kind: HashMap<&Text, [Vec<&Object>; 2]> = HashMap::default();
    for object in new {
        let [all, unknown] = by_kind.entry(&object.id.kind).or_default();
        all.push(object);
        unknown.extend(object.has_unknown_id().then_some(object));
    }
    let has_namesake = |old: &Object| {
        by_kind.get(&old.id.kind).is_some_and(|[all, unknown]| {
            let candidates = if old.has_unknown_id() { all } else { unknown };
            candidates.len() > MOST_COMPARED || candidates.iter().any(|new| may_be_same(old, new))
        })
    };
    old.iter().copied().filter(|old| !has_namesake(old)).collect()
}

/// Whether one of `unknown`, each with a variable in its id, may be `id`.
pub fn may_include(unknown: &[&ObjectId], id: &ObjectId) -> bool {
    let fits = |pattern: &str, text| {
        may_equal(&pieces(pattern, pattern.contains("${")), &pieces(text, false))
    };
    unknown.len() > MOST_COMPARED
        || unknown.iter().any(|at| fits(&at.name, &id.name) && fits(&at.namespace, &id.namespace))
}

fn may_be_same(one: &Object, other: &Object) -> bool {
    let field = |key, text: fn(&Object) -> &str| {
        let [one, other] = [one, other].map(|object| {
            let is_unknown = object.node.at(&["metadata", key]).is_some_and(|at| at.is_unknown());
            pieces(text(object), is_unknown)
        });
        may_equal(&one, &other)
    };
    field("name", |object| &object.id.name) && field("namespace", |object| &object.id.namespace)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece<'a> {
    Known(char),
    /// Any text, but the same wherever it is written alike.
    Unknown(&'a str),
}

fn pieces(text: &str, is_unknown: bool) -> Vec<Piece<'_>> {
    if is_unknown && !text.contains("${") {
        return vec![Piece::Unknown(text)];
    }
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find("${").filter(|_| is_unknown) {
        let (known, variable) = rest.split_at(start);
        let mut depth = 0;
        let closes = |char| {
            depth += i32::from(char == '{') - i32::from(char == '}');
            char == '}' && depth == 0
        };
        let end = variable.find(closes).map_or(variable.len(), |at| at + 1);
        found.extend(known.chars().map(Piece::Known));
        found.push(Piece::Unknown(&variable[..end]));
        rest = &variable[end..];
    }
    found.extend(rest.chars().map(Piece::Known));
    found
}

fn may_equal(one: &[Piece], other: &[Piece]) -> bool {
    let is_unknown = |piece: &Piece| matches!(piece, Piece::Unknown(_));
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[..one.len() - end], &other[..other.len() - end]);
    let clash = |pair: (Option<&Piece>, Option<&Piece>)| {
        matches!(pair, (Some(Piece::Known(_)), Some(Piece::Known(_))))
    };
    let fits = |pattern: &[Piece], mut text: &[Piece]| {
        pattern.split(is_unknown).filter(|known| !known.is_empty()).all(|known| {
            let found = text.windows(known.len()).position(|window| window == known);
            found.map(|at| text = &text[at + known.len()..]).is_some()
        })
    };
    match (one.iter().any(is_unknown), other.iter().any(is_unknown)) {
        _ if clash((one.first(), other.first())) || clash((one.last(), other.last())) => false,
        (true, true) => true,
        (true, false) => fits(one, other),
        (false, true) => fits(other, one),
        (false, false) => one == other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may(one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|text| pieces(text, text.contains('$')));
        assert_eq!(may_equal(&one, &other), may_equal(&other, &one));
        may_equal(&one, &other)
    }

    #[test]
    fn the_known_text_of_a_name_counts() {
        assert!(may("data", "${NAME}") && may("data-eu", "data-${REGION}"));
        assert!(may("${APP}-data", "shop-${PART}") && may("a-x-b", "${A}-x-${B:=${C}}"));
        assert!(!may("logs-eu", "data-${REGION}") && !may("${A}-data", "${B}-logs"));
        assert!(!may("a-y-b", "${A}-x-${B}") && !may("data", "data-${REGION}"));
    }

    #[test]
    fn one_variable_has_one_value() {
        assert!(may("${APP}", "${APP}") && may("${APP}", "${APP}${SUFFIX}"));
        assert!(!may("${APP}", "${APP}-v2") && !may("old-${APP}", "${APP}"));
    }
}
