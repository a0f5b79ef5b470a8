//! The few places where libyaml and kustomize's parsers, which descend from it, disagree.

use std::borrow::Cow;
use std::ops::Range;

use super::Style;
use super::events::Problem;
use crate::text::Text;

/// Stands in for `\'`: two bytes that libyaml takes as they are, and a code point that is not
/// assigned.
const QUOTE_STAND_IN: &str = "\u{7fb}";

/// Rewrites what libyaml stumbled on if kustomize accepts it. Offsets stay as they are.
pub fn mend(text: &mut Cow<'_, str>, problem: &Problem) -> bool {
    let at = problem.offset;
    let Some((before, rest)) = text.split_at_checked(at) else { return false };
    let stand_in: Cow<'_, str> = match problem.what.as_str() {
        "found unknown escape character" if rest.starts_with("\\'") => QUOTE_STAND_IN.into(),
        "found unexpected ':'" if rest.starts_with(':') => "_".into(),
        _ if rest.starts_with('\t') && continues_comment(before, rest) => {
            " ".repeat(rest.len() - rest.trim_start_matches([' ', '\t']).len()).into()
        }
        _ => return false,
    };
    text.to_mut().replace_range(at..at + stand_in.len(), &stand_in);
    true
}

fn continues_comment(before: &str, rest: &str) -> bool {
    let previous = before.trim_end().rsplit('\n').next().unwrap_or_default();
    previous.trim_start().starts_with('#') && rest.trim_start().starts_with('#')
}

/// Undoes [`mend`] in a scalar that was parsed from `span` of the mended text.
pub fn restore(scalar: Text, span: Range<usize>, written: &str, mended: &str) -> Text {
    match (written.get(span.clone()), mended.get(span)) {
        (Some(written), Some(mended)) if written != mended => match mended.strip_suffix(&*scalar) {
            Some(before) => written.get(before.len()..).map_or(scalar, Text::new),
            None => scalar.replace(QUOTE_STAND_IN, "'").into(),
        },
        _ => scalar,
    }
}

/// Why kustomize refuses a scalar, written as `source`, that libyaml accepts.
pub fn refusal(source: &str, style: Style, in_flow: bool) -> Option<&'static str> {
    match style {
        Style::Plain if in_flow && source.contains('?') => {
            Some("a value with `?` needs quotes inside `[]` or `{}`")
        }
        Style::DoubleQuoted if source.contains("\\/") => {
            let escapes_slash = source.split("\\\\").any(|part| part.contains("\\/"));
            escapes_slash.then_some("found unknown escape character `\\/`")
        }
        _ => None,
    }
}

/// Whether the directives before a document name a version that only libyaml accepts. kustomize's
/// parsers know 1.1 alone, and read at most two digits of each number.
pub fn names_other_version(directives: &str) -> bool {
    let versions = directives.split(['\r', '\n']).filter_map(|line| line.strip_prefix("%YAML"));
    let mut numbers =
        versions.flat_map(|rest| rest.split('#').next().unwrap_or_default().trim().split('.'));
    numbers.any(|number| !matches!(number, "1" | "01"))
}
