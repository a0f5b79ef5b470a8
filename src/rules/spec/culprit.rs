//! The line of a patch that causes a fault which shows in a field of its base.

use crate::fleet::Object;
use crate::kube::Fault;
use crate::repo::{LineChanges, Origin};
use crate::yaml::{FieldPath, Node, Step};

/// How far above the field a patch's value may be to count as its neighbour: in the same map, the
/// same item, or the same list.
const LEVELS_UP: usize = 2;

pub fn in_patch(lines: &LineChanges, object: &Object, fault: &Fault) -> Option<Origin> {
    let is_patched = |origin| object.patches.iter().any(|patch| patch.text.contains(origin));
    if object.patches.is_empty() || is_patched(fault.origin) {
        return None;
    }
    let steps = &fault.field.0;
    let holders = (steps.len().saturating_sub(LEVELS_UP).max(2)..=steps.len()).rev();
    let holders =
        holders.filter_map(|depth| object.node.field(&FieldPath(steps[..depth].to_vec())));
    let nearby: Vec<&Node> =
        holders.flat_map(Node::scalars).filter(|it| is_patched(it.origin)).collect();

    // A merge puts the patch's items first, so the second of two that clash is the base's.
    let written = lines.text(fault.origin).and_then(|text| text.rsplit([' ', ':']).next());
    let repeat = nearby
        .iter()
        .find(|it| fault.problem.starts_with("repeats") && written == lines.text(it.origin));
    if let Some(repeat) = repeat {
        return Some(repeat.origin);
    }
    if lines.touches(fault.origin) {
        return None;
    }
    let edit = nearby.iter().map(|value| value.origin).find(|origin| lines.touches(*origin));
    removal(lines, object, fault).or(edit)
}

/// The edited line of a patch that names a field which is now missing.
fn removal(lines: &LineChanges, object: &Object, fault: &Fault) -> Option<Origin> {
    let key = fault
        .field
        .0
        .last()
        .and_then(Step::key)
        .filter(|_| object.node.field(&fault.field).is_none())?;
    object.patches.iter().rev().find_map(|patch| {
        let (file, text, start) =
            (lines.file(patch.text)?, lines.text(patch.text)?, patch.text.range().start);
        let mut mentions = text
            .match_indices(key.as_str())
            .map(|(at, _)| file.origin(start + at..start + at + key.len()));
        mentions.find(|mention| lines.touches(*mention))
    })
}
