//! Paths from the command line and the config file, as paths of the repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::CommandFactory;

use super::{Cli, Error};
use crate::repo::{Comparison, File, Located, ReadError, Snapshot, Tree, path};
use crate::repo::{read_regular, relative_text};
use crate::text::{Text, nearest};

pub struct Paths<'a> {
    pub root: &'a Path,
    pub comparison: &'a Comparison,
}

impl Paths<'_> {
    /// What `given` names in the head or the base, as seen from the current folder or the root.
    fn find(&self, given: &Path) -> Option<Text> {
        let sides = || [&self.comparison.head].into_iter().chain(&self.comparison.base);
        let from_root = given.is_relative().then(|| path::join("", &relative_text(given)));
        self.below_root(given).into_iter().chain(from_root).find_map(|path| {
            sides().find_map(|side| match side.locate(&path) {
                Ok(Located::File(path) | Located::Folder(path)) => Some(path),
                Err(ReadError::Unavailable(_)) => Some(path.clone()),
                Err(_) => None,
            })
        })
    }

    fn below_root(&self, given: &Path) -> Option<Text> {
        let absolute = std::path::absolute(given).ok()?;
        // The end of the path may be gone from the disk, and be in the base alone.
        let real = absolute.ancestors().find_map(|start| {
            Some(start.canonicalize().ok()?.join(absolute.strip_prefix(start).ok()?))
        })?;
        Some(path::join("", &relative_text(real.strip_prefix(self.root).ok()?)))
    }

    /// A PATH argument. One that names nothing would select nothing, and so pass.
    pub fn selection(&self, given: &Path) -> Result<Text, Error> {
        self.find(given).ok_or_else(|| {
            let cli = Cli::command();
            let commands = cli.get_subcommands().filter(|command| !command.is_hide_set());
            let given = given.to_string_lossy();
            let hint = nearest(&given, commands.map(|command| command.get_name()))
                .map(|command| format!(" Did you mean `kcheck {command}`?"));
            let root = self.root.display();
            let hint = hint.unwrap_or_default();
            Error(format!("{given} is not in the repository at {root}, or git ignores it.{hint}"))
        })
    }

    /// An entry point need not exist: that is for the analysis to report.
    pub fn entry_point(&self, given: &Path) -> Text {
        self.find(given).unwrap_or_else(|| path::join("", &given.to_string_lossy()))
    }

    /// What `given` names in the head, unless it is something else on the disk.
    fn in_head(&self, given: &Path) -> Option<Located> {
        let inside = if given.exists() { self.below_root(given) } else { self.find(given) };
        self.comparison.head.locate(&inside?).ok()
    }

    pub fn folder_in_head(&self, given: &Path) -> Option<Text> {
        match self.in_head(given)? {
            Located::Folder(path) => Some(path),
            Located::File(_) => None,
        }
    }

    /// The manifests that `--crds` names, which may lie outside the root.
    pub fn crds(&self, given: &Path) -> Result<Vec<Arc<File>>, Error> {
        let head = &self.comparison.head;
        if let Some(Located::File(path) | Located::Folder(path)) = self.in_head(given) {
            return manifests(head, &path).map_err(|Error(why)| Error(format!("--crds: {why}")));
        }
        let failed = |reason: String| Error(format!("--crds: {} {reason}", given.display()));
        let mut found: Vec<PathBuf> = Vec::new();
        let mut walk = ignore::WalkBuilder::new(given);
        for entry in walk.standard_filters(false).sort_by_file_path(Path::cmp).build() {
            let entry = entry.map_err(|error| match error.io_error() {
                Some(error) => failed(format!("cannot be read: {}", error.kind())),
                None => failed(format!("cannot be read: {error}")),
            })?;
            let is_wanted =
                entry.depth() == 0 || path::is_yaml_or_json(&entry.path().to_string_lossy());
            found.extend((is_wanted && !entry.path().is_dir()).then(|| entry.into_path()));
        }
        if found.is_empty() {
            return Err(failed(NO_MANIFESTS.into()));
        }
        let read = |file: PathBuf| {
            let bytes = read_regular(&file.canonicalize()?)
                .map_err(|error| Error(format!("--crds: {} {error}", file.display())))?;
            Ok(head.files().add(file.to_string_lossy(), bytes))
        };
        found.into_iter().map(read).collect()
    }
}

const NO_MANIFESTS: &str = "holds no .yaml, .yml or .json file";

/// The file at `path`, or the manifests below it.
pub fn manifests(head: &Snapshot, path: &str) -> Result<Vec<Arc<File>>, Error> {
    let read = |path: &str| head.read(path).map_err(|error| Error(format!("{path} {error}")));
    let Ok(Located::Folder(folder)) = head.locate(path) else { return Ok(vec![read(path)?]) };
    let below = head.paths_under(&folder).iter().filter(|path| path::is_yaml_or_json(path));
    match below.map(|path| read(path)).collect::<Result<Vec<_>, _>>()? {
        files if files.is_empty() => Err(Error(format!("{} {NO_MANIFESTS}", path::display(path)))),
        files => Ok(files),
    }
}
