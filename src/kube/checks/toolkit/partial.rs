//! Values of which only a part is known: text around `${...}` expressions that the cluster fills in.

use crate::yaml::{Scalar, Tag};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece<'t> {
    Known(u8),
    /// An expression as written. It stands for any text, but for the same one wherever it is.
    Open(&'t str),
}

/// Whether the variables can have values that make the two equal. At least one is unknown.
pub fn may_be_equal(a: &Scalar, b: &Scalar) -> bool {
    let (Some(a), Some(b)) = (pieces(a), pieces(b)) else { return true };
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    let clash = |a, b| matches!((a, b), (Some(&Piece::Known(_)), Some(&Piece::Known(_))));
    if clash(a.first(), b.first()) || clash(a.last(), b.last()) {
        return false;
    }
    match (known(a), known(b)) {
        (Some(a), Some(b)) => a == b,
        (Some(text), None) => fits(b, &text),
        (None, Some(text)) => fits(a, &text),
        (None, None) => true,
    }
}

/// Whether it may be the empty string, which the server takes for no value.
pub fn may_be_empty(value: &Scalar) -> bool {
    pieces(value).is_none_or(|pieces| fits(&pieces, b""))
}

/// Whether any of the value is known.
pub fn is_partly_known(value: &Scalar) -> bool {
    value.unknown && value.text.contains("${")
}

/// `None` if nothing can be told from the text: it is encrypted, or a number with many spellings.
fn pieces(value: &Scalar) -> Option<Vec<Piece<'_>>> {
    if !value.unknown {
        return (value.tag == Tag::Str).then(|| value.text.bytes().map(Piece::Known).collect());
    }
    let (mut rest, mut pieces) =
        (is_partly_known(value).then_some(value.text.as_str())?, Vec::new());
    while let Some(start) = rest.find("${") {
        pieces.extend(rest[..start].bytes().map(Piece::Known));
        let expression;
        (expression, rest) = rest[start..].split_at(expression_length(&rest[start..]));
        pieces.push(Piece::Open(expression));
    }
    pieces.extend(rest.bytes().map(Piece::Known));
    Some(pieces)
}

/// Up to the brace that closes it, or else all of the text.
fn expression_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |(at, byte)| {
        depth += i32::from(text.as_bytes()[at..].starts_with(b"${")) - i32::from(byte == b'}');
        depth == 0
    };
    text.bytes().enumerate().position(closes).map_or(text.len(), |at| at + 1)
}

fn known(pieces: &[Piece]) -> Option<Vec<u8>> {
    pieces
        .iter()
        .map(|piece| if let Piece::Known(byte) = piece { Some(*byte) } else { None })
        .collect()
}

/// Whether the known runs of `pattern` occur in `text`, in their order. Its ends are checked already.
fn fits(pattern: &[Piece], text: &[u8]) -> bool {
    let mut runs = pattern.split(|piece| matches!(piece, Piece::Open(_))).filter_map(known);
    let after =
        |rest: &'_ [u8], run: Vec<u8>| memchr::memmem::find(rest, &run).map(|at| at + run.len());
    runs.try_fold(0, |at, run| Some(at + after(&text[at..], run)?)).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn value(text: &str) -> Scalar {
        Scalar {
            unknown: text.contains("${") || text.starts_with("ENC["),
            ..Scalar::new(text, Tag::Str)
        }
    }

    #[test]
    fn known_text_tells_values_apart() {
        for (a, b) in [
            ("${REGISTRY}/tools:1", "${REGISTRY}/tools:2"),
            ("${A}/tools:1", "${B}/tools:2"),
            ("${A}; migrate 41; ${B}", "${A}; migrate 42; ${B}"),
            ("${CLASS}", "${CLASS}-ssd"),
            ("${A}-ssd-${B}", "eu-hdd-1"),
            ("fast-${ZONE}", "standard"),
        ] {
            assert!(
                !may_be_equal(&value(a), &value(b)) && !may_be_equal(&value(b), &value(a)),
                "{a}"
            );
        }
    }

    #[test]
    fn a_variable_may_hold_the_difference() {
        for (a, b) in [
            ("${CLASS}", "standard"),
            ("${A}", "${B}"),
            ("${A:=${B}x}", "${A:=${B}y}"),
            ("${REGISTRY}/tools:1", "example.com/tools:1"),
            ("${A}", "${A}${B}"),
            ("ENC[a]", "ENC[b]"),
        ] {
            assert!(
                may_be_equal(&value(a), &value(b)) && may_be_equal(&value(b), &value(a)),
                "{a}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::property::seeded(256))]

        #[test]
        fn a_value_may_equal_what_it_becomes(text in r"([ab]|\$\{[AB]\}){0,8}", a in "[ab]{0,2}", b in "[ab]{0,2}") {
            let (first, second) = (text.replace("${A}", &a), text.replace("${B}", &b));
            let whole = first.replace("${B}", &b);
            for (one, other) in [(&text, &whole), (&text, &first), (&first, &second)] {
                prop_assert!(may_be_equal(&value(one), &value(other)));
            }
        }
    }
}
