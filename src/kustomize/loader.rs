//! The paths and URLs that a kustomization names, to files and folders.

use std::sync::Arc;

use super::GapCause;
use super::config::Setting;
use super::context::{Context, Folder, Missing};
use super::error::{BuildError, Result, fail};
use super::external::url::{GitUrl, is_http, is_remote};
use super::{FILE_NAMES, Read};
use crate::repo::{File, Located, Origin, ReadError, Tree, path};
use crate::text::{Text, nearest};

pub enum Found {
    File(Arc<File>),
    Folder(Folder),
}

/// A kustomization file, and which of the [`FILE_NAMES`] it has.
pub type Named = (Arc<File>, &'static str);

impl<'a> Context<'a> {
    /// A file of settings or a patch. `None` is a gap.
    pub fn file(&mut self, entry: &Setting) -> Result<Option<Arc<File>>> {
        self.file_or(entry, Missing::Edits)
    }

    pub fn file_or(&mut self, entry: &Setting, missing: Missing) -> Result<Option<Arc<File>>> {
        match self.find(entry, missing)? {
            Some(Found::File(file)) => Ok(Some(file)),
            Some(Found::Folder(_)) => {
                fail(entry.origin, format!("`{entry}` is a folder, where a file is needed"))
            }
            None => Ok(None),
        }
    }

    /// What an entry of the running kustomization names. `None` is a gap, with `missing` lost.
    pub fn find(&mut self, entry: &Setting, missing: Missing) -> Result<Option<Found>> {
        let gap = |message: String| BuildError::new(entry.origin, message);
        let path = path::join(&self.running.folder.path, entry);
        let gap = if entry.is_empty() {
            return fail(entry.origin, "a path in this kustomization is empty");
        } else if entry.unknown {
            gap(format!("the path `{entry}` depends on a value in the cluster"))
        } else if is_remote(entry)
            && (is_http(entry) || !matches!(self.locate(&path), Ok(Located::File(_))))
        {
            match self.fetch(entry)? {
                Ok(found) => return Ok(Some(found)),
                Err(gap) => {
                    return self
                        .gap(gap, missing, GapCause::Remote(entry.text.clone()))
                        .map(|()| None);
                }
            }
        } else {
            self.note_read(path.clone(), entry.origin)?;
            match self.open(entry, &path)? {
                Ok(found) => return Ok(Some(found)),
                Err(cause @ ReadError::Unavailable(_)) => {
                    let gap = gap(format!("`{entry}` {cause}"));
                    return self.gap(gap, missing, GapCause::Unavailable(path)).map(|()| None);
                }
                Err(cause) => return Err(self.unreadable(entry, &path, &cause)),
            }
        };
        self.gap(gap, missing, GapCause::Other).map(|()| None)
    }

    /// The inner error is no fault of the repository's.
    fn fetch(&self, entry: &Setting) -> Result<Result<Found, BuildError>> {
        let error = |message: String| BuildError::new(entry.origin, message);
        if !self.shared.options.fetch {
            return Ok(Err(error("this entry is remote, and was not fetched".into())
                .help("Pass --fetch to fetch it.")));
        }
        let (fetched, url) = (&self.shared.documents.fetched, GitUrl::parse(entry));
        if url.as_ref().is_some_and(GitUrl::smuggles_option) {
            return fail(entry.origin, "a host or a ref cannot start with `-`");
        }
        let hosts = &self.shared.options.hosts;
        // An HTTP address is a file if that gives anything but a web page, and else a repository.
        let file = is_http(entry).then(|| fetched.file(entry, hosts, self.files()));
        let is_page = |file: &File| {
            let start = file.text().trim_start().get(..9).unwrap_or_default().to_ascii_lowercase();
            url.is_some() && (start == "<!doctype" || start.starts_with("<html"))
        };
        let failure = match (file, &url) {
            (Some(Ok(file)), _) if !is_page(&file) => return Ok(Ok(Found::File(file))),
            (file, Some(url)) => match (fetched.checkout(url, hosts), file) {
                (Ok(checkout), _) => return self.folder_of(url, checkout, entry).map(Ok),
                (Err(as_base), Some(Err(as_file))) => {
                    format!("as a file, {as_file}; as a repository, {as_base}")
                }
                (Err(failure), _) => failure.to_string(),
            },
            (file, None) => {
                file.and_then(Result::err).map(|failure| failure.to_string()).unwrap_or_default()
            }
        };
        Ok(Err(error(format!("this entry could not be fetched: {failure}"))))
    }

    fn folder_of(&self, url: &GitUrl, checkout: Text, entry: &Setting) -> Result<Found> {
        let root = Folder { path: checkout.clone(), checkout: Some(checkout) };
        match self.locate_from(&root, &path::join(&root.path, &url.folder)) {
            Ok(Located::Folder(path)) => Ok(Found::Folder(Folder { path, ..root })),
            _ => fail(entry.origin, format!("the repository has no folder `{}`", url.folder)),
        }
    }

    fn open(&mut self, entry: &Setting, path: &Text) -> Result<Result<Found, ReadError>> {
        let located = match self.locate(path) {
            Ok(located) => located,
            Err(cause) => return Ok(Err(cause)),
        };
        let (Located::File(resolved) | Located::Folder(resolved)) = &located;
        if resolved != path {
            self.note_read(resolved.clone(), entry.origin)?;
        }
        match located {
            Located::Folder(_) if entry.starts_with('/') => {
                fail(entry.origin, "the path of a folder must be relative")
            }
            Located::Folder(path) => Ok(Ok(Found::Folder(Folder {
                path,
                checkout: self.running.folder.checkout.clone(),
            }))),
            Located::File(path) if self.may_read(&self.running.folder, &path) => {
                Ok(self.tree().read(&path).map(Found::File))
            }
            Located::File(_) => {
                let message =
                    format!("the file `{entry}` is not in or below the kustomization's folder");
                Err(BuildError::new(entry.origin, message)
                    .help("Move it there, name its folder as a base, or pass `--load-restrictor LoadRestrictionsNone`."))
            }
        }
    }

    fn may_read(&self, from: &Folder, file: &str) -> bool {
        let is_restricted = self.shared.options.restrict_loads || from.checkout.is_some();
        !is_restricted || path::is_within(file, &from.path)
    }

    pub fn tree(&self) -> &'a dyn Tree {
        self.tree_of(&self.running.folder)
    }

    fn tree_of(&self, folder: &Folder) -> &'a dyn Tree {
        if folder.checkout.is_some() { &self.shared.disk } else { self.shared.tree }
    }

    pub fn locate(&self, path: &str) -> Result<Located, ReadError> {
        self.locate_from(&self.running.folder, path)
    }

    /// Nothing in a fetched repository can lead out of it.
    fn locate_from(&self, folder: &Folder, path: &str) -> Result<Located, ReadError> {
        let located = self.tree_of(folder).locate(path)?;
        let (Located::File(resolved) | Located::Folder(resolved)) = &located;
        let is_inside = folder.checkout.as_ref().is_none_or(|root| path::is_within(resolved, root));
        if is_inside { Ok(located) } else { Err(ReadError::OutsideRoot) }
    }

    pub fn note_read(&mut self, path: Text, by: Origin) -> Result<()> {
        if self.running.folder.checkout.is_none() {
            self.trace.reads.push(Read { path, by });
        }
        self.budget.read(by)
    }

    /// The one kustomization file in `folder`. The inner error is [`ReadError::NotFound`] if there
    /// is none.
    pub fn kustomization_in(
        &mut self,
        folder: &Folder,
        by: Origin,
    ) -> Result<Result<Named, ReadError>> {
        let mut found: Result<Named, _> = Err(ReadError::NotFound);
        for name in FILE_NAMES {
            let path = path::join(&folder.path, name);
            let located = self.locate_from(folder, &path);
            if folder.checkout.is_none() {
                let linked = located.iter().filter_map(|located| match located {
                    Located::File(target) if *target != path => Some(target.clone()),
                    _ => None,
                });
                [path.clone()]
                    .into_iter()
                    .chain(linked)
                    .try_for_each(|path| self.note_read(path, by))?;
            }
            let read = match located {
                Ok(Located::File(path)) if self.may_read(folder, &path) => {
                    self.tree_of(folder).read(&path)
                }
                Ok(_) | Err(ReadError::NotFound) => continue,
                Err(cause) => Err(cause),
            };
            found = match (found, read) {
                (Ok((first, first_name)), Ok(second)) => {
                    let error = BuildError::new(
                        second.origin(0..0),
                        format!("the folder has both `{first_name}` and `{name}`"),
                    );
                    return Err(error
                        .relate(first.origin(0..0), "the other one")
                        .help("Keep one."));
                }
                (Ok(first), Err(_)) => Ok(first),
                (Err(_), read) => read.map(|file| (file, name)),
            };
        }
        Ok(found)
    }

    /// Explains the inner error of [`Context::kustomization_in`].
    pub fn no_kustomization(
        &self,
        folder: &Folder,
        entry: &Setting,
        cause: &ReadError,
    ) -> BuildError {
        if *cause != ReadError::NotFound {
            return BuildError::new(
                entry.origin,
                format!("the kustomization in `{entry}` {cause}"),
            );
        }
        let error = BuildError::new(
            entry.origin,
            format!("the folder `{entry}` has no kustomization.yaml"),
        );
        match nearest(
            FILE_NAMES[0],
            self.tree_of(folder).names(&folder.path).iter().map(Text::as_str),
        ) {
            Some(near) => error.help(format!("Rename `{near}` to `kustomization.yaml`.")),
            None => error,
        }
    }

    fn unreadable(&self, entry: &Setting, path: &str, cause: &ReadError) -> BuildError {
        let error = BuildError::new(entry.origin, format!("`{entry}` {cause}"));
        match cause {
            ReadError::NotFound if entry.contains('*') => {
                error.help("There are no wildcards: list each file.")
            }
            ReadError::NotFound => error.suggest(self.near_path(entry, path)),
            _ => error,
        }
    }

    /// `entry` with its first segment that does not exist replaced by a close one that does.
    fn near_path(&self, entry: &str, path: &str) -> Option<String> {
        fn stem(name: &str) -> &str {
            name.rsplit_once('.').map_or(name, |(stem, _)| stem)
        }
        let mut absent = path;
        for _ in 0..crate::limits::NESTING {
            if self.locate(path::parent(absent)).is_ok() {
                break;
            }
            absent = path::parent(absent);
        }
        let (folder, name) = (path::parent(absent), path::file_name(absent));
        let list = || Arc::new(self.tree().names(folder).into_iter().collect());
        let names = self.shared.folder_names.get_or(folder.into(), list);
        let has_its_stem = |other: &&str| *other != name && stem(other) == stem(name);
        let near = names.nearest(name).or_else(|| names.neighbours(name).find(has_its_stem))?;
        let rest = &path[absent.len()..];
        let before = entry.trim_end_matches('/').strip_suffix(rest)?.strip_suffix(name)?;
        Some(format!("{before}{near}{rest}"))
    }
}
