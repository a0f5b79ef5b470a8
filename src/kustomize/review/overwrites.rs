//! Sibling patches of which one undoes what another wrote.

use std::collections::BTreeMap;

use super::{Loss, Patched};
use crate::kube::ObjectId;
use crate::repo::{FileId, Origin};
use crate::yaml::FieldPath;

#[derive(Clone, Debug)]
pub struct Overwrite {
    /// As the later patch found it.
    pub object: ObjectId,
    pub field: FieldPath,
    pub first: Origin,
    pub second: Origin,
    /// The later one removes or replaces a whole list or map, rather than setting the same field.
    pub discards: bool,
}

/// The patches that an object has got so far, by where each is written.
#[derive(Default)]
pub struct Siblings<'a>(BTreeMap<(FileId, u32), &'a Patched>);

impl<'a> Siblings<'a> {
    /// Takes the next patch, and gives those of its `losses` that are a rival's work.
    pub fn undone_by(&mut self, second: &'a Patched, losses: &[Loss]) -> Vec<Overwrite> {
        let mut found: Vec<Overwrite> = Vec::new();
        for loss in losses {
            // A value points into the text of the patch that wrote it.
            let is_rivals = |origin: Origin| {
                let first = self.0.range(..=(origin.file, origin.start)).next_back();
                first.is_some_and(|(_, first)| {
                    first.patch.origin.contains(origin) && are_rivals(first, second, loss)
                })
            };
            let is_told = found.last().is_some_and(|last| loss.field.starts_with(&last.field));
            found.extend(
                loss.old
                    .scalars()
                    .map(|old| old.origin)
                    .find(|old| is_rivals(*old))
                    .filter(|_| !is_told)
                    .map(|first| Overwrite {
                        object: loss.object.clone(),
                        field: loss.field.clone(),
                        first,
                        second: loss.cause,
                        discards: !loss.is_override,
                    }),
            );
        }
        self.0.insert((second.patch.origin.file, second.patch.origin.start), second);
        found
    }
}

/// Whether neither is meant to override the other, as an overlay does its base or its components,
/// and an exception does a default.
fn are_rivals(first: &Patched, second: &Patched, loss: &Loss) -> bool {
    let (ours, theirs) = (&first.scope, &second.scope);
    let is_exception = second.aim.is_narrower_than(first.aim);
    if ours.layer != theirs.layer || first.patch.origin == second.patch.origin {
        false
    } else if ours.components == theirs.components {
        ours.is_edit == theirs.is_edit && !is_exception
    } else {
        // Components are written apart, so only one that sets the same field shows that it knows.
        let knows = is_exception && loss.is_override;
        !knows && !ours.components.starts_with(&theirs.components)
    }
}
