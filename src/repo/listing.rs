//! What a folder, the working tree, the index or a commit holds, found without reading a file.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use super::git::{Settings, os_path, records};
use super::item::{Item, Source, path_text, relative_text};
use super::objects::Objects;
use super::{EntryKind, Error, path};
use crate::text::{HashMap, HashSet, Text};

/// Everything below a folder, apart from git's own files.
pub(super) fn folder(root: &Path) -> Result<Vec<Item>, Error> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
    let mut items = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(|error| Error(format!("cannot list a folder: {error}")))?;
        if let Some(kind) = entry.file_type().filter(|kind| !kind.is_dir())
            && let Ok(relative) = entry.path().strip_prefix(root)
        {
            items.push(Item::on_disk(relative_text(relative), entry.into_path(), kind, None));
        }
    }
    Ok(items)
}

pub(super) fn commit(objects: &Arc<Objects>, id: &str) -> Result<Vec<Item>, Error> {
    let tree = objects.git.run(&["ls-tree", "-r", "-z", id])?;
    let entries = records(&tree).filter_map(split_record);
    Ok(entries.map(|([mode, _, id], path)| stored(objects, mode, id, path)).collect())
}

/// The index, and how the working tree differs from it.
pub(super) struct Index<'a> {
    objects: &'a Arc<Objects>,
    settings: &'a Settings,
    items: Vec<Item>,
    /// The paths that are edited, deleted or in conflict in the working tree, as git spells them.
    edited: HashMap<Text, Vec<u8>>,
    conflict: Option<Text>,
}

impl<'a> Index<'a> {
    pub fn read(objects: &'a Arc<Objects>, settings: &'a Settings) -> Result<Self, Error> {
        let words = ["ls-files", "-z", "-v", "--stage", "--modified"];
        let answer = objects.git.run_with(&settings.without_filters, &words)?;
        let (items, edited) = Default::default();
        let mut index = Self { objects, settings, items, edited, conflict: None };
        for ([tag, mode, id, stage], path) in records(&answer).filter_map(split_record) {
            if stage != "0" {
                index.conflict = Some(path_text(path));
            }
            // Git lists a modified path a second time, right after the first, with the tag C.
            if stage != "0" || tag == "C" {
                index.edited.insert(path_text(path), path.to_vec());
                if stage == "0"
                    && let Some(item) = index.items.last_mut()
                {
                    *item = stored(objects, mode, id, path);
                }
                continue;
            }
            let mut item = stored(objects, mode, id, path);
            // Other tags mark what git does not compare with the disk, as in a sparse checkout.
            if let ("H", EntryKind::File, Source::Git { checkout, .. }) =
                (tag, item.kind, &mut item.source)
            {
                *checkout = Some(objects.git.folder.join(os_path(path)));
            }
            index.items.push(item);
        }
        Ok(index)
    }

    pub fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    /// What a commit made now would hold.
    pub fn staged(mut self) -> Result<Vec<Item>, Error> {
        if let Some(path) = self.conflict {
            return Err(Error(format!(
                "{path} has a merge conflict, so the index cannot be checked. \
                 Resolve it and run `git add`, or check the working tree."
            )));
        }
        if !self.edited.is_empty() {
            // `git add --intent-to-add` leaves an empty entry that no commit will have.
            let words = ["diff-files", "-z", "--name-only", "--relative", "--diff-filter=A"];
            let words = [&words[..], &["--ita-invisible-in-index", "--ignore-submodules"]].concat();
            let answer = self.objects.git.run_with(&self.settings.without_filters, &words)?;
            let intended: HashSet<_> = records(&answer).map(path_text).collect();
            self.items.retain(|item| !intended.contains(&item.path));
        }
        Ok(self.items)
    }

    /// Lets the items of a commit be read from the working tree where that has the same content.
    pub fn lend_checkout(self, commit: &mut [Item]) {
        let mut own: HashMap<_, _> = self.items.into_iter().map(|i| (i.path.clone(), i)).collect();
        for item in commit {
            if let Some(same) = own.remove(&item.path).filter(|own| own.is_same_as(item)) {
                *item = same;
            }
        }
    }

    fn working_tree(self, untracked: &[u8]) -> Vec<Item> {
        let Self { objects, mut items, edited, .. } = self;
        let root = &objects.git.folder;
        let on_disk = |path: &[u8]| {
            let disk = root.join(os_path(path));
            // A folder stands where a file was, or is another repository.
            let kind =
                fs::symlink_metadata(&disk).ok().filter(|found| !found.is_dir())?.file_type();
            Some(Item::on_disk(path_text(path), disk, kind, Some(Arc::clone(objects))))
        };
        // Git looks for a tracked file through a link that has replaced its folder.
        let is_inside = |path: &&Vec<u8>| {
            let folder = root.join(os_path(path)).parent().map(Path::canonicalize);
            folder.is_some_and(|folder| folder.is_ok_and(|folder| folder.starts_with(root)))
        };
        items.retain_mut(|item| match edited.get(&item.path) {
            Some(path) if item.kind == EntryKind::Submodule => {
                let folder = root.join(os_path(path));
                super::submodule::follow_checkout(item, root);
                folder.is_dir()
            }
            edit => edit.is_none(),
        });
        let edited = edited.values().filter(is_inside).map(Vec::as_slice);
        let fresh: Vec<_> = edited.chain(records(untracked)).filter_map(on_disk).collect();
        let links = fresh.iter().filter(|item| item.kind == EntryKind::Link);
        let links: HashSet<_> = links.map(|link| link.path.clone()).collect();
        items.extend(fresh);
        if !links.is_empty() {
            items
                .retain(|item| !path::folders_above(&item.path).any(|above| links.contains(above)));
        }
        items
    }
}

/// What is tracked, and what is untracked but not ignored.
pub(super) fn working_tree(
    objects: &Arc<Objects>,
    settings: &Settings,
) -> Result<Vec<Item>, Error> {
    let untracked = || objects.git.run(&["ls-files", "-z", "--others", "--exclude-standard"]);
    let (untracked, index) = side_by_side(untracked, || Index::read(objects, settings));
    let items = index?.working_tree(&untracked?);
    // A folder that git ignores as a whole is no part of the repository around it.
    let git = &objects.git;
    if items.is_empty() && git.folder != git.top_level { folder(&git.folder) } else { Ok(items) }
}

/// Marks the blobs of `commit` that a partial clone lacks, without asking git to fetch them.
pub(super) fn mark_absent(
    objects: &Objects,
    commit: &str,
    items: &mut [Item],
) -> Result<(), Error> {
    let words = ["rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", commit, "--"];
    let answer = objects.git.run(&words)?;
    let answer = String::from_utf8_lossy(&answer);
    let absent: HashSet<_> = answer.lines().filter_map(|line| line.strip_prefix('?')).collect();
    for item in items {
        if let Some(id) = item.id().filter(|id| absent.contains(id.as_str())) {
            item.source = Source::Absent { id: id.clone() };
        }
    }
    Ok(())
}

/// Runs two jobs that mostly wait for git, and so need no thread pool.
pub(super) fn side_by_side<A: Send, B>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B,
) -> (A, B) {
    thread::scope(|scope| {
        let (a, b) = (scope.spawn(a), b());
        (a.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), b)
    })
}

/// The words before the tab of one of git's records, and the path after it.
fn split_record<const N: usize>(record: &[u8]) -> Option<([&str; N], &[u8])> {
    let tab = memchr::memchr(b'\t', record)?;
    let mut words = str::from_utf8(&record[..tab]).ok()?.split(' ');
    Some((std::array::from_fn(|_| words.next().unwrap_or_default()), &record[tab + 1..]))
}

fn stored(objects: &Arc<Objects>, mode: &str, id: &str, path: &[u8]) -> Item {
    let kind = match mode {
        "120000" => EntryKind::Link,
        "160000" => EntryKind::Submodule,
        _ => EntryKind::File,
    };
    let source = Source::Git { id: id.into(), objects: Arc::clone(objects), checkout: None };
    Item::new(path_text(path), kind, source)
}
