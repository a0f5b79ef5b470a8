//! The part of a patch that removed a field, and so left nothing to point at in the result.

use super::Patched;
use crate::kustomize::patch::{DIRECTIVE, Pointer};
use crate::repo::Origin;
use crate::text::{HashMap, Text};
use crate::yaml::{Node, Step};

/// Where a patch speaks of each chain of keys. List items are no part of a chain.
#[derive(Default)]
pub struct Causes {
    origin: Origin,
    below: HashMap<Text, Causes>,
}

impl Causes {
    pub fn of(by: &Patched) -> Self {
        let mut causes = Self { origin: by.patch.origin, ..Self::default() };
        if by.applied.is_merge {
            causes.add_merge(&by.patch);
        } else {
            by.patch.items().iter().for_each(|operation| causes.add_operation(operation));
        }
        causes
    }

    /// Where the longest start of the field is spoken of.
    pub fn at(&self, field: &[Step]) -> Origin {
        let mut keys = field.iter().filter_map(Step::key);
        let chain = std::iter::successors(Some(self), |causes| causes.below.get(keys.next()?));
        chain.last().unwrap_or(self).origin
    }

    fn add_merge(&mut self, patch: &Node) {
        patch.items().iter().for_each(|item| self.add_merge(item));
        for entry in patch.entries() {
            if entry.key == DIRECTIVE {
                self.origin = entry.origin();
            } else {
                self.key(entry.key.clone(), entry.origin()).add_merge(&entry.value);
            }
        }
    }

    fn add_operation(&mut self, operation: &Node) {
        let pointer = Pointer::of(operation, "from").or_else(|_| Pointer::of(operation, "path"));
        let segments = pointer.iter().flat_map(Pointer::segments).take(crate::limits::NESTING);
        let keys = segments.filter(|segment| segment.parse::<isize>().is_err());
        let end = keys.fold(self, |causes, key| causes.key(key, operation.origin));
        if operation.text_at(&["op"]) != "test" {
            end.origin = operation.origin;
        }
    }

    fn key(&mut self, key: Text, origin: Origin) -> &mut Self {
        self.below.entry(key).or_insert_with(|| Self { origin, ..Self::default() })
    }
}
