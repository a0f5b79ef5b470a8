//! Two snapshots that share whatever is the same in both.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::item::Item;
use super::{Files, Snapshot};
use crate::text::Text;

/// The repository after a change and, if there is one to compare with, before it.
/// Both share one [`Files`] table, and the very same [`super::File`] wherever a path is unchanged.
pub struct Comparison {
    pub base: Option<Snapshot>,
    pub head: Snapshot,
    /// The paths that were added, edited or removed.
    pub changed: BTreeSet<Text>,
}

impl Comparison {
    /// A comparison of files given as paths and contents. A content of `-> PATH` makes a link.
    #[cfg(any(test, fuzzing))]
    pub fn in_memory(base: Option<&[(&str, &str)]>, head: &[(&str, &str)]) -> Self {
        use super::{EntryKind, item::Source};
        let item = |&(path, text): &(&str, &str)| {
            let link = text.strip_prefix("-> ").map(|target| (EntryKind::Link, target));
            let (kind, text) = link.unwrap_or((EntryKind::File, text));
            Item::new(path.into(), kind, Source::Memory(text.into()))
        };
        // Of two entries for one path, the later counts.
        let items = |given: &[(&str, &str)]| given.iter().rev().map(item).collect();
        Self::new(base.map(items), items(head))
    }

    /// The changed paths below a folder, at any depth.
    pub fn changed_under(&self, folder: &str) -> impl Iterator<Item = &Text> + use<'_> {
        let prefix = if folder.is_empty() { Text::default() } else { format!("{folder}/").into() };
        let from = self.changed.range(prefix.clone()..);
        from.take_while(move |file| file.starts_with(prefix.as_str()))
    }

    pub(super) fn new(base: Option<Vec<Item>>, head: Vec<Item>) -> Self {
        let files = Arc::new(Files::default());
        let head: Vec<_> = in_order(head).map(Arc::new).collect();
        let mut changed = BTreeSet::new();
        let base = base.map(|base| {
            let mut new = head.iter().peekable();
            let share = |old: Item| {
                while let Some(added) = new.next_if(|new| new.path < old.path) {
                    changed.insert(added.path.clone());
                }
                match new.next_if(|new| new.path == old.path) {
                    Some(new) if new.is_same_as(&old) => Arc::clone(new),
                    _ => {
                        changed.insert(old.path.clone());
                        Arc::new(old)
                    }
                }
            };
            let items = in_order(base).map(share).collect();
            changed.extend(new.map(|added| added.path.clone()));
            Snapshot::new(Arc::clone(&files), items)
        });
        Self { base, head: Snapshot::new(files, head), changed }
    }
}

fn in_order(mut items: Vec<Item>) -> impl Iterator<Item = Item> {
    // Git's listings are in order already, or nearly, which this sort is quick to see.
    items.sort_by(|a, b| a.path.cmp(&b.path));
    items.dedup_by(|a, b| a.path == b.path);
    items.into_iter()
}

#[cfg(test)]
mod tests {
    use super::super::Tree;
    use super::*;

    #[test]
    fn shares_exactly_the_unchanged_files() {
        let base = [("edited", "1"), ("gone", ""), ("same", "s")];
        let head = [("added", ""), ("edited", "2"), ("same", "s"), ("z", "")];
        let Comparison { base, head, changed } = Comparison::in_memory(Some(&base), &head);
        let both = |path| (base.as_ref().unwrap().read(path).unwrap(), head.read(path).unwrap());
        assert_eq!(Vec::from_iter(changed), ["added", "edited", "gone", "z"]);
        assert!(Arc::ptr_eq(&both("same").0, &both("same").1));
        assert_eq!((both("edited").0.text(), both("edited").1.text()), ("1", "2"));
    }
}
