//! The part of a patch that removed a field, and so left nothing to point at in the result.

use super::Patched;
use crate::kustomize::patch::{DIRECTIVE, Pointer};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::{Node, Step};

pub fn of(by: &Patched, field: &[Step]) -> Origin {
    let keys: Vec<&Text> = field.iter().filter_map(Step::key).collect();
    if by.applied.is_merge {
        return deepest(&by.patch, &keys).1;
    }
    let shared = |operation: &&Node| {
        let pointer =
            Pointer::of(operation, "from").or_else(|_| Pointer::of(operation, "path")).ok()?;
        let ours = pointer.segments().filter(|segment| segment.parse::<isize>().is_err());
        Some(ours.zip(&keys).take_while(|(ours, theirs)| ours == **theirs).count())
    };
    let operation = by.patch.items().iter().rev().max_by_key(shared);
    operation.map_or(by.patch.origin, |operation| operation.origin)
}

/// How many of `keys` can be followed in a merge patch, and where that ends.
fn deepest(patch: &Node, keys: &[&Text]) -> (usize, Origin) {
    let in_items = patch.items().iter().rev().map(|item| deepest(item, keys));
    let below = keys.split_first().and_then(|(key, rest)| {
        let entry = patch.entry(key)?;
        let (depth, origin) = deepest(&entry.value, rest);
        Some((depth + 1, if depth == 0 { entry.origin() } else { origin }))
    });
    let directive = patch.entry(DIRECTIVE).map(|entry| (keys.len() + 1, entry.origin()));
    let ends = in_items.chain(below).chain(directive);
    ends.max_by_key(|(depth, _)| *depth).unwrap_or((0, patch.origin))
}
