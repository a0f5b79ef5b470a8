//! An artifact as a tree: the files that a Kustomization can see, at the paths it sees them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ignore::{Ignore, IgnoreFiles};
use crate::repo::{EntryKind, File, Files, Located, ReadError, Snapshot, Tree, path};
use crate::text::Text;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Artifact {
    pub layout: Layout,
    /// Folders that are filled from somewhere other than this repository.
    pub foreign: Vec<Text>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// A folder of the repository, less what is ignored. If `only` names subfolders, just those.
    Folder { root: Text, ignore: IgnoreFiles, only: Vec<Text> },
    /// Single files: the repository's path for each path in the artifact.
    Copies(BTreeMap<Text, Text>),
}

pub struct ArtifactTree<'a> {
    snapshot: &'a Snapshot,
    artifact: Arc<Artifact>,
    ignore: Ignore,
}

const LINK: ReadError = ReadError::Excluded("is behind a symbolic link, which Flux leaves out");
const IGNORED: ReadError =
    ReadError::Excluded("is left out of Flux's artifact by `.sourceignore` or the source's spec");
const NOT_COPIED: ReadError =
    ReadError::Excluded("is not among the files that the ArtifactGenerator copies");

impl<'a> ArtifactTree<'a> {
    pub fn new(snapshot: &'a Snapshot, artifact: Arc<Artifact>) -> Self {
        let ignore = match &artifact.layout {
            Layout::Folder { ignore, .. } => Ignore::new(ignore),
            Layout::Copies(_) => Ignore::new(&IgnoreFiles::default()),
        };
        Self { snapshot, artifact, ignore }
    }

    /// Where a path of the artifact is, or would be, in the repository.
    pub fn repository_path(&self, path: &Text) -> Option<Text> {
        match &self.artifact.layout {
            Layout::Folder { root, .. } if root.is_empty() => Some(path.clone()),
            Layout::Folder { root, .. } => Some(path::join(root, path)),
            Layout::Copies(copies) => copies.get(path).cloned(),
        }
    }

    /// The repository paths that everything in a folder of the artifact comes from.
    pub fn repository_folders(&self, folder: &Text) -> Vec<Text> {
        match &self.artifact.layout {
            Layout::Folder { .. } => Vec::from_iter(self.repository_path(folder)),
            Layout::Copies(_) => {
                self.files_under(folder).map(|(_, source)| source.clone()).collect()
            }
        }
    }

    /// Each file below a folder, by its path in the artifact and in the repository.
    pub fn files_under(&self, folder: &str) -> Box<dyn Iterator<Item = (&str, &Text)> + '_> {
        match &self.artifact.layout {
            Layout::Folder { root, .. } => {
                let files = self.snapshot.paths_under(&path::join(root, folder)).iter();
                let files = files.filter_map(|file| Some((path::below(file, root)?, file)));
                Box::new(files.filter(|(inside, file)| {
                    self.snapshot.entry(file) == Some(EntryKind::File) && self.keeps(inside, file)
                }))
            }
            Layout::Copies(copies) => {
                let prefix =
                    if folder.is_empty() { Text::default() } else { format!("{folder}/").into() };
                let files = copies.range(prefix.clone()..);
                let files =
                    files.take_while(move |(inside, _)| inside.starts_with(prefix.as_str()));
                Box::new(files.map(|(inside, file)| (inside.as_str(), file)))
            }
        }
    }

    fn keeps(&self, inside: &str, file: &str) -> bool {
        let Layout::Folder { only, .. } = &self.artifact.layout else { return true };
        let is_checked_out = only.is_empty() || only.iter().any(|at| path::is_within(inside, at));
        is_checked_out && !self.ignore.excludes(file)
    }

    fn locate_here(&self, path: &Text) -> Result<Located, ReadError> {
        let source = self.repository_path(path);
        let entry = source.as_ref().and_then(|source| self.snapshot.entry(source));
        match (entry, source) {
            (Some(EntryKind::File), Some(file)) if self.keeps(path, &file) => {
                Ok(Located::File(path.clone()))
            }
            (Some(EntryKind::File), _) => Err(IGNORED),
            (Some(EntryKind::Folder), _) | (_, None)
                if path.is_empty() || self.files_under(path).next().is_some() =>
            {
                Ok(Located::Folder(path.clone()))
            }
            (Some(EntryKind::Folder), _) => Err(IGNORED),
            (_, Some(source)) => self.snapshot.locate(&source).and(Err(LINK)),
            (_, None) if self.snapshot.entry(path).is_some() => Err(NOT_COPIED),
            (_, None) => Err(ReadError::NotFound),
        }
    }
}

impl Tree for ArtifactTree<'_> {
    fn locate(&self, path: &str) -> Result<Located, ReadError> {
        if path::escapes(path) {
            return Err(ReadError::OutsideRoot);
        }
        self.locate_here(&path.into()).map_err(|error| {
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
        let foreign = self.artifact.foreign.iter().map(Text::as_str);
        let paths = self.files_under(folder).map(|(inside, _)| inside).chain(foreign);
        let names = paths.filter_map(|inside| path::below(inside, folder)?.split('/').next());
        let names: BTreeSet<&str> = names.filter(|name| !name.is_empty()).collect();
        names.into_iter().map(Text::from).collect()
    }

    fn files(&self) -> &Files {
        self.snapshot.files()
    }
}
