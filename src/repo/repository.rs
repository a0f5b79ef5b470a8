//! The folder under check, with its git repository if it has one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::{Git, Settings};
use super::item::{Item, Source, relative_text};
use super::listing::{self, Index, side_by_side};
use super::objects::Objects;
use super::{Comparison, History, filtered, path, submodule};
use crate::text::{HashMap, Text, count};

/// Why a repository cannot be read, and what to do about it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The state after the change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Head {
    /// Without git, everything in the folder.
    WorkingTree,
    Index,
    Commit(Text),
}

/// The state before the change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// None was asked for.
    None,
    /// None was found, for this reason.
    Missing(&'static str),
    Commit(Text),
    Folder(PathBuf),
}

pub struct Repository {
    root: PathBuf,
    /// `None` outside git. An error where git refuses the repository, which not every run needs.
    history: Result<Option<History>, Error>,
    settings: Settings,
}

impl Repository {
    /// Opens `root` or else git's top level, or failing that the current folder.
    pub fn open(root: Option<&Path>) -> Result<Self, Error> {
        let given = root.unwrap_or(Path::new("."));
        let folder = match given.canonicalize() {
            Ok(folder) if folder.is_dir() => folder,
            Ok(_) => return Err(Error(format!("{} is not a folder", given.display()))),
            Err(error) => return Err(Error(format!("cannot open {}: {error}", given.display()))),
        };
        let mut git = match Git::find(&folder) {
            Ok(Some(git)) => git,
            other => {
                let history = other.map(|_| None);
                return Ok(Self { root: folder, history, settings: Settings::default() });
            }
        };
        if root.is_none() {
            git.folder.clone_from(&git.top_level);
        }
        let (root, settings) = (git.folder.clone(), git.settings()?);
        Ok(Self { root, history: Ok(Some(History(Arc::new(Objects::new(git))))), settings })
    }

    /// Absolute, and free of links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where the root is below git's top level.
    pub fn prefix(&self) -> Text {
        let below = |history: &History| self.root.strip_prefix(&history.0.git.top_level).ok();
        self.history().ok().and_then(below).map(relative_text).unwrap_or_default()
    }

    pub fn history(&self) -> Result<&History, Error> {
        self.history.as_ref().map_err(Error::clone)?.as_ref().ok_or_else(|| {
            Error(format!(
                "{} is in no git repository, or git is not installed. \
                 Without git, use --all or --base-dir.",
                self.root.display()
            ))
        })
    }

    /// Whether a tracked file differs from the index.
    pub fn has_unstaged_edits(&self) -> Result<bool, Error> {
        Ok(Index::read(&self.history()?.0, &self.settings)?.is_edited())
    }

    /// `told` is what a CI host says of it.
    pub fn upstream(&self, told: super::Names) -> super::Upstream {
        super::Upstream::new(self.history().ok().map(|history| history.0.git.clone()), told)
    }

    pub fn is_in_git(&self) -> bool {
        !matches!(self.history, Ok(None))
    }

    /// Compares `head` with the base that `choose` gives, which runs while the head is listed.
    pub fn compare<E: From<Error>>(
        &self,
        head: &Head,
        choose: impl FnOnce() -> Result<Base, E>,
    ) -> Result<(Comparison, Base), E> {
        let list_base = || choose().and_then(|base| Ok((self.list_base(&base)?, base)));
        let (new, old) = side_by_side(|| self.list_head(head), list_base);
        let (mut new, (mut old, base)) = (new?, old?);
        match (&base, &mut old) {
            (Base::Folder(folder), Some(old)) => {
                let folder = folder.canonicalize().unwrap_or_default();
                leave_out(&mut new, &self.root, &folder);
                leave_out(old, &folder, &self.root);
            }
            (Base::Commit(id), Some(old)) if self.settings.is_partial => {
                require_changed_blobs(old, &new, id, head)?;
            }
            _ => {}
        }
        if let (Ok(history), false) = (self.history(), self.settings.without_filters.is_empty()) {
            filtered::stand_in(&history.0, old.as_deref_mut().unwrap_or_default(), &mut new)?;
        }
        submodule::open(&self.root, &mut old.iter_mut().chain([&mut new]).collect::<Vec<_>>());
        Ok((Comparison::new(old, new), base))
    }

    /// The ids of the blobs that a partial clone must fetch to compare the working tree with `base`.
    pub fn absent_blobs(&self, base: &str) -> Result<Vec<Text>, Error> {
        if !self.settings.is_partial {
            return Ok(Vec::new());
        }
        let (old, new) = (self.list_commit(base)?, self.list_head(&Head::WorkingTree)?);
        Ok(absent_and_changed(&old, &new).into_iter().filter_map(Item::id).cloned().collect())
    }

    fn list_head(&self, head: &Head) -> Result<Vec<Item>, Error> {
        if *head == Head::WorkingTree && self.history().is_err() {
            return listing::folder(&self.root);
        }
        let objects = &self.history()?.0;
        let index = || Index::read(objects, &self.settings);
        let mut items = match head {
            Head::WorkingTree => listing::working_tree(objects, &self.settings)?,
            Head::Index => index()?.staged()?,
            Head::Commit(id) => {
                let (items, index) = side_by_side(|| self.list_commit(id), index);
                let mut items = items?;
                index?.lend_checkout(&mut items);
                return Ok(items);
            }
        };
        if self.settings.is_partial
            && let Some(commit) = self.history()?.commit("HEAD")?
        {
            listing::mark_absent(objects, &commit.id, &mut items)?;
        }
        Ok(items)
    }

    fn list_base(&self, base: &Base) -> Result<Option<Vec<Item>>, Error> {
        Ok(Some(match base {
            Base::None | Base::Missing(_) => return Ok(None),
            Base::Commit(id) => self.list_commit(id)?,
            Base::Folder(folder) => {
                let other = Self::open(Some(folder))?;
                let mut items = other.list_head(&Head::WorkingTree)?;
                submodule::open(&other.root, &mut [&mut items]);
                items
            }
        }))
    }

    fn list_commit(&self, id: &str) -> Result<Vec<Item>, Error> {
        let objects = &self.history()?.0;
        if !self.settings.is_partial {
            return listing::commit(objects, id);
        }
        let mut items = listing::commit(objects, id).map_err(|_| {
            Error(format!(
                "this partial clone lacks the folders of commit {id}, and kcheck does not use the \
                 network. Fetch them with `git ls-tree -r {id} >/dev/null`."
            ))
        })?;
        listing::mark_absent(objects, id, &mut items)?;
        Ok(items)
    }
}

/// Where one side's folder lies inside the other's, it is no part of the other.
fn leave_out(items: &mut Vec<Item>, own: &Path, other: &Path) {
    let inner = other.strip_prefix(own).map(relative_text).unwrap_or_default();
    if !inner.is_empty() {
        items.retain(|item| !path::is_within(&item.path, &inner));
    }
}

/// An unchanged file that is absent is merely not checked. A changed one would hide the change.
fn require_changed_blobs(old: &[Item], new: &[Item], base: &str, head: &Head) -> Result<(), Error> {
    let absent = absent_and_changed(old, new);
    let Some(first) = absent.first() else { return Ok(()) };
    let head = match head {
        Head::WorkingTree => String::new(),
        Head::Index => " --cached".into(),
        Head::Commit(id) => format!(" {id}"),
    };
    Err(Error(format!(
        "this partial clone lacks {} of the change, such as {}, and kcheck does not use the \
         network. Fetch them with `git diff --stat --no-renames {base}{head}`.",
        count(absent.len(), "file"),
        first.path,
    )))
}

fn absent_and_changed<'a>(old: &'a [Item], new: &'a [Item]) -> Vec<&'a Item> {
    let only_in = |side: &'a [Item], other: &'a [Item]| {
        let ids: HashMap<_, _> = other.iter().map(|item| (&item.path, item.id())).collect();
        let absent = side.iter().filter(|item| matches!(item.source, Source::Absent { .. }));
        absent.filter(move |item| ids.get(&item.path) != Some(&item.id()))
    };
    only_in(old, new).chain(only_in(new, old)).collect()
}
