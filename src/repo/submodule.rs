//! Submodules as the files of the commits that the repository pins.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::git::Git;
use super::item::{Item, Source};
use super::objects::Objects;
use super::{EntryKind, listing};
use crate::text::Text;

/// Replaces each submodule with its files, if it is checked out and has the commit of every side.
/// Any other stays closed on all sides, so that no side seems to lack what another shows.
pub(super) fn open(root: &Path, sides: &mut [&mut Vec<Item>]) {
    let mut pins: BTreeMap<Text, Vec<(usize, Text)>> = BTreeMap::new();
    for (side, items) in sides.iter().enumerate() {
        for item in items.iter().filter(|item| item.kind == EntryKind::Submodule) {
            pins.entry(item.path.clone())
                .or_default()
                .extend(item.id().map(|id| (side, id.clone())));
        }
    }
    for (path, pins) in pins {
        let Some(objects) = checkout(root, &path) else { continue };
        let trees = pins.iter().map(|(_, commit)| listing::commit(&objects, commit));
        let Ok(mut trees) = trees.collect::<Result<Vec<_>, _>>() else { continue };
        open(&objects.git.folder, &mut trees.iter_mut().collect::<Vec<_>>());
        for (&(side, _), mut tree) in pins.iter().zip(trees) {
            for item in &mut tree {
                item.path = format!("{path}/{}", item.path).into();
                item.submodule = Some(path.clone());
            }
            sides[side].retain(|item| item.path != path);
            sides[side].extend(tree);
        }
    }
}

/// Pins a submodule to the commit that is checked out, as `git add` would.
pub(super) fn follow_checkout(item: &mut Item, root: &Path) {
    let head = checkout(root, &item.path).and_then(|objects| objects.read("HEAD").ok());
    if let (Some(head), Source::Git { id, .. }) = (head, &mut item.source) {
        *id = head.id;
    }
}

fn checkout(root: &Path, path: &str) -> Option<Arc<Objects>> {
    let folder = root.join(path).canonicalize().ok()?;
    let is_checkout = folder != root && folder.starts_with(root) && folder.join(".git").exists();
    let git = is_checkout.then(|| Git::find(&folder))?.ok()??;
    (git.top_level == folder).then(|| Arc::new(Objects::new(git)))
}
