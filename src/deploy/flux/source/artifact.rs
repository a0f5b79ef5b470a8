//! An artifact as a tree: the files that a Kustomization can see, at the paths it sees them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::ignore::{Ignore, IgnoreFiles};
use crate::repo::{EntryKind, File, Files, Located, ReadError, Snapshot, Tree, path};
use crate::text::{Dictionary, HashMap, Text};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Artifact {
    pub layout: Layout,
    /// Folders that are filled from somewhere other than this repository.
    pub foreign: Vec<Text>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Checkout(Checkout),
    /// Single files: the repository's path for each path in the artifact.
    Copies(BTreeMap<Text, Text>),
}

/// A folder of the repository, less what is ignored.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Checkout {
    pub root: Text,
    pub ignore: IgnoreFiles,
    /// The subfolders that are checked out. All if empty.
    pub only: Vec<Text>,
    pub has_submodules: bool,
}

pub struct ArtifactTree<'a> {
    snapshot: &'a Snapshot,
    artifact: Arc<Artifact>,
    ignore: Ignore,
    /// The names in each folder that a missing path has led to.
    dictionaries: Mutex<HashMap<Text, Arc<Dictionary>>>,
}

const LINK: ReadError = ReadError::Excluded("is behind a symbolic link, which Flux leaves out");
const IGNORED: ReadError =
    ReadError::Excluded("is left out of Flux's artifact by `.sourceignore` or the source's spec");
const IN_SUBMODULE: ReadError =
    ReadError::Excluded("is in a submodule, and its source does not set `recurseSubmodules`");
const NOT_COPIED: ReadError =
    ReadError::Excluded("is not among the files that the ArtifactGenerator copies");

impl Artifact {
    /// The outermost folders of the repository that fill a folder of the artifact.
    pub fn folders_behind(&self, folder: &str) -> Vec<Text> {
        match &self.layout {
            Layout::Checkout(checkout) => vec![path::join(&checkout.root, folder)],
            Layout::Copies(copies) => {
                let all: BTreeSet<&str> =
                    copies_under(copies, folder).map(|(_, file)| path::parent(file)).collect();
                let is_outermost =
                    |at: &&&str| !path::folders_above(at).any(|outer| all.contains(outer));
                all.iter().filter(is_outermost).map(|at| Text::from(*at)).collect()
            }
        }
    }
}

impl<'a> ArtifactTree<'a> {
    pub fn new(snapshot: &'a Snapshot, artifact: Arc<Artifact>) -> Self {
        let ignore = match &artifact.layout {
            Layout::Checkout(checkout) => Ignore::new(&checkout.ignore),
            Layout::Copies(_) => Ignore::default(),
        };
        Self { snapshot, artifact, ignore, dictionaries: Mutex::default() }
    }

    /// Where a path of the artifact is, or would be, in the repository.
    pub fn repository_path(&self, path: &Text) -> Option<Text> {
        match &self.artifact.layout {
            Layout::Checkout(Checkout { root, .. }) if root.is_empty() => Some(path.clone()),
            Layout::Checkout(Checkout { root, .. }) => Some(path::join(root, path)),
            Layout::Copies(copies) => copies.get(path).cloned(),
        }
    }

    /// The repository paths that everything in a folder of the artifact comes from.
    pub fn repository_folders(&self, folder: &Text) -> Vec<Text> {
        match &self.artifact.layout {
            Layout::Checkout(_) => Vec::from_iter(self.repository_path(folder)),
            Layout::Copies(copies) => {
                copies_under(copies, folder).map(|(_, file)| file.clone()).collect()
            }
        }
    }

    /// The existing folder that `missing` is a misspelling of.
    pub fn near_folder(&self, missing: &str) -> Option<Text> {
        let is_folder = |path: &str| matches!(self.locate(path), Ok(Located::Folder(_)));
        missing.split('/').try_fold(Text::default(), |found, name| {
            let exact = Some(path::join(&found, name)).filter(|exact| is_folder(exact));
            let near = || Some(path::join(&found, self.dictionary(&found).nearest(name)?));
            exact.or_else(|| near().filter(|near| is_folder(near)))
        })
    }

    fn dictionary(&self, folder: &Text) -> Arc<Dictionary> {
        let mut known = self.dictionaries.lock().unwrap_or_else(PoisonError::into_inner);
        let list = || Arc::new(self.names(folder).into_iter().collect());
        Arc::clone(known.entry(folder.clone()).or_insert_with(list))
    }

    fn locate_in(&self, checkout: &Checkout, path: &str) -> Result<Located, ReadError> {
        let source =
            if checkout.root.is_empty() { path.into() } else { path::join(&checkout.root, path) };
        let submodule =
            if checkout.has_submodules { None } else { self.snapshot.submodule_of(&source) };
        let is_checked_out =
            |only: &Text| path::is_within(path, only) || path::is_within(only, path);
        match (self.snapshot.entry(&source), submodule) {
            (_, Some(submodule)) if submodule != source => Err(IN_SUBMODULE),
            (Some(_), _)
                if !checkout.only.is_empty() && !checkout.only.iter().any(is_checked_out) =>
            {
                Err(IGNORED)
            }
            (_, Some(_)) => Ok(Located::Folder(path.into())),
            (Some(EntryKind::File), _) if self.ignore.excludes(&source, EntryKind::File) => {
                Err(IGNORED)
            }
            (Some(EntryKind::File), _) => Ok(Located::File(path.into())),
            (Some(EntryKind::Folder), _) if path.is_empty() || self.keeps_folder(&source) => {
                Ok(Located::Folder(path.into()))
            }
            (Some(EntryKind::Folder), _) => Err(IGNORED),
            _ => self.snapshot.locate(&source).and(Err(LINK)),
        }
    }

    /// The archive has every folder that is not itself ignored, even if it is left empty.
    fn keeps_folder(&self, folder: &str) -> bool {
        let mut files = self.snapshot.paths_under(folder).iter();
        !self.ignore.excludes(folder, EntryKind::Folder)
            || files.any(|file| !self.ignore.excludes(file, EntryKind::File))
    }

    fn locate_among(
        &self,
        copies: &BTreeMap<Text, Text>,
        path: &str,
    ) -> Result<Located, ReadError> {
        match copies.contains_key(path) {
            true if self.ignore.excludes(path, EntryKind::File) => Err(IGNORED),
            true => Ok(Located::File(path.into())),
            false if path.is_empty() || copies_under(copies, path).next().is_some() => {
                Ok(Located::Folder(path.into()))
            }
            false if self.snapshot.entry(path).is_some() => Err(NOT_COPIED),
            false => Err(ReadError::NotFound),
        }
    }
}

pub fn copies_under<'c>(
    copies: &'c BTreeMap<Text, Text>,
    folder: &str,
) -> impl Iterator<Item = (&'c Text, &'c Text)> + use<'c> {
    let prefix: Text =
        if folder.is_empty() { Text::default() } else { format!("{folder}/").into() };
    copies
        .range(prefix.clone()..)
        .take_while(move |(inside, _)| inside.starts_with(prefix.as_str()))
}

impl Tree for ArtifactTree<'_> {
    fn locate(&self, path: &str) -> Result<Located, ReadError> {
        if path::escapes(path) {
            return Err(ReadError::OutsideRoot);
        }
        let located = match &self.artifact.layout {
            Layout::Checkout(checkout) => self.locate_in(checkout, path),
            Layout::Copies(copies) => self.locate_among(copies, path),
        };
        located.map_err(|error| {
            let mut foreign = self.artifact.foreign.iter();
            if foreign.any(|at| path::is_within(path, at) || path::is_within(at, path)) {
                ReadError::Unavailable("is copied in from another source")
            } else {
                error
            }
        })
    }

    fn read(&self, path: &str) -> Result<Arc<File>, ReadError> {
        match self.locate(path)? {
            Located::File(path) => {
                self.snapshot.read(&self.repository_path(&path).ok_or(ReadError::NotFound)?)
            }
            Located::Folder(_) => Err(ReadError::IsFolder),
        }
    }

    fn names(&self, folder: &str) -> Vec<Text> {
        let first_name = |inside: &Text| {
            let name = path::below(inside, folder)?.split('/').next()?;
            (!name.is_empty()).then(|| Text::from(name))
        };
        let mut names: BTreeSet<Text> = match &self.artifact.layout {
            Layout::Checkout(at) => {
                self.snapshot.names(&path::join(&at.root, folder)).into_iter().collect()
            }
            Layout::Copies(copies) => {
                copies_under(copies, folder).filter_map(|(at, _)| first_name(at)).collect()
            }
        };
        // What is there but cannot be read stays, so that a build says so.
        names.retain(|name| {
            matches!(self.locate(&path::join(folder, name)), Ok(_) | Err(ReadError::Unavailable(_)))
        });
        names.extend(self.artifact.foreign.iter().filter_map(first_name));
        names.into_iter().collect()
    }

    fn files(&self) -> &Files {
        self.snapshot.files()
    }
}
