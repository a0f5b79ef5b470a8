//! One changed field as the lines of a diff.

use similar::{Algorithm, ChangeTag, TextDiff};

use crate::outcome::FieldChange;
use crate::report::wording::{self, SEE_JSON};
use crate::text::count;

/// Longer values are not compared line by line, which is quadratic at worst.
const MOST_LINES_COMPARED: usize = 5000;
const MOST_LINES_SHOWN: usize = 200;
const LONGEST_VALUE: usize = 300;

/// The lines that show how a field changes, inert and without their signs.
pub fn field_lines(change: &FieldChange) -> Vec<(ChangeTag, String)> {
    let field = wording::name(&change.field);
    let [before, after] = [&change.before, &change.after].map(|v| v.as_deref().map(str::trim_end));
    if [before, after].into_iter().flatten().any(is_block) {
        let heading = (ChangeTag::Equal, format!("{field}:"));
        let lines = line_diff(before.unwrap_or_default(), after.unwrap_or_default());
        let lines = lines.into_iter().map(|(tag, line)| (tag, format!("  {line}")));
        return std::iter::once(heading).chain(lines).collect();
    }
    // Cutting long values must not cut off the difference.
    let pairs = before.unwrap_or_default().chars().zip(after.unwrap_or_default().chars());
    let skipped = match pairs.take_while(|(a, b)| a == b).count() {
        same if same > LONGEST_VALUE / 2 => same - LONGEST_VALUE / 10,
        _ => 0,
    };
    let line = |(tag, value): (ChangeTag, Option<&str>)| {
        let rest: String = value?.chars().skip(skipped).take(LONGEST_VALUE + 1).collect();
        let dots = if skipped > 0 { "…" } else { "" };
        Some((tag, format!("{field}: {dots}{}", wording::clipped(&rest, LONGEST_VALUE))))
    };
    [(ChangeTag::Delete, before), (ChangeTag::Insert, after)].into_iter().filter_map(line).collect()
}

/// Whether YAML cannot follow its key on one line: a list or a map cannot, however short.
fn is_block(value: &str) -> bool {
    let is_plain = !value.starts_with(['"', '\'', '{', '[']);
    value.contains('\n') || is_plain && (value.starts_with("- ") || value.contains(": "))
}

fn line_diff(before: &str, after: &str) -> Vec<(ChangeTag, String)> {
    let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let remark = |text: String| (ChangeTag::Equal, format!("… {text}"));
    if before.len().max(after.len()) > MOST_LINES_COMPARED {
        let (before, after) = (count(before.len(), "line"), after.len());
        return vec![remark(format!("{before} before, {after} after; {SEE_JSON}"))];
    }
    let diff = TextDiff::from_slices(&before, &after);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(2) {
        if !lines.is_empty() {
            lines.push((ChangeTag::Equal, "…".to_owned()));
        }
        let changes = hunk.iter().flat_map(|op| diff.iter_changes(op));
        lines.extend(
            changes.map(|line| (line.tag(), wording::clipped(line.value(), LONGEST_VALUE))),
        );
    }
    if lines.len() > MOST_LINES_SHOWN {
        let cut = count(lines.drain(MOST_LINES_SHOWN..).count(), "more line");
        lines.push(remark(format!("{cut}; {SEE_JSON}")));
    }
    lines
}

/// The lines that a value of several loses and gains, without their indentation. `None` for any
/// other value.
pub fn changed_lines(change: &FieldChange) -> Option<Vec<(ChangeTag, &str)>> {
    let values = [&change.before, &change.after].map(|value| value.as_deref().unwrap_or_default());
    let [before, after] = values.map(|text| text.lines().collect::<Vec<_>>());
    if !values.into_iter().any(is_block) || before.len().max(after.len()) > MOST_LINES_COMPARED {
        return None;
    }
    let steps = similar::capture_diff_slices(Algorithm::Myers, &before, &after);
    let lines = steps.iter().flat_map(|step| step.iter_changes(&before, &after));
    let changed = lines.filter(|line| line.tag() != ChangeTag::Equal);
    let changed: Vec<_> = changed.map(|line| (line.tag(), line.value().trim_start())).collect();
    (!changed.is_empty()).then_some(changed)
}
