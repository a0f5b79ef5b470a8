//! The `git` command, set up to only read: no write to the repository, no network, and no program
//! that the repository's configuration or attributes name.

use std::env;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::Error;

/// The variables by which git tells a hook where its repository is.
const LOCATION: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
/// The first with `--config-env`.
const LEAST_VERSION: (u32, u32) = (2, 31);
const EMPTY_VARIABLE: &str = "KCHECK_EMPTY";

/// A repository, seen from one of its folders.
#[derive(Clone, Debug)]
pub(super) struct Git {
    /// Free of links. Git lists only what is below it, and relative to it.
    pub folder: PathBuf,
    pub top_level: PathBuf,
    pub git_dir: PathBuf,
    index: Option<PathBuf>,
}

/// The settings that change how a repository must be read.
#[derive(Debug, Default)]
pub(super) struct Settings {
    /// Whether objects may be absent, as in a blobless clone.
    pub is_partial: bool,
    /// Options that turn off each content filter, which comparing a file with its blob would run.
    pub without_filters: Vec<OsString>,
}

impl Git {
    /// The repository that `folder` lies in, if any.
    #[expect(clippy::disallowed_methods, reason = "git tells a hook where its repository is")]
    pub fn find(folder: &Path) -> Result<Option<Self>, Error> {
        let found = Self::probe(folder, &LOCATION);
        if LOCATION.iter().all(|name| env::var_os(name).is_none()) {
            return found;
        }
        // A hook's variables are about the repository of the current folder, and no other.
        let Ok(Some(hook)) = Self::probe(Path::new("."), &[]) else { return found };
        let index = |git: &Self| env::var_os("GIT_INDEX_FILE").map(|file| git.top_level.join(file));
        Ok(match found? {
            Some(git) if git.git_dir == hook.git_dir => Some(Self { index: index(&git), ..git }),
            None if folder.starts_with(&hook.top_level) => {
                Some(Self { folder: folder.into(), index: index(&hook), ..hook })
            }
            other => other,
        })
    }

    fn probe(folder: &Path, unset: &[&str]) -> Result<Option<Self>, Error> {
        let mut command = read_only(folder);
        for name in unset {
            command.env_remove(name);
        }
        let output =
            match command.args(["rev-parse", "--show-toplevel", "--absolute-git-dir"]).output() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                output => output.map_err(cannot_run)?,
            };
        if output.stderr.starts_with(b"fatal: not a git repository (or any") {
            return Ok(None);
        }
        let answer = succeeded(output)?;
        let mut lines =
            answer.split(|&byte| byte == b'\n').map(|line| os_path(line).canonicalize());
        Ok(match (lines.next(), lines.next()) {
            (Some(Ok(top_level)), Some(Ok(git_dir))) => {
                Some(Self { folder: folder.into(), top_level, git_dir, index: None })
            }
            _ => None,
        })
    }

    pub fn command(&self) -> Command {
        let mut command = read_only(&self.folder);
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.top_level);
        match &self.index {
            Some(index) => command.env("GIT_INDEX_FILE", index),
            None => command.env_remove("GIT_INDEX_FILE"),
        };
        command
    }

    pub fn run(&self, words: &[&str]) -> Result<Vec<u8>, Error> {
        self.run_with(&[], words)
    }

    /// Like [`Self::run`], with options for git itself.
    pub fn run_with(&self, options: &[OsString], words: &[&str]) -> Result<Vec<u8>, Error> {
        succeeded(self.command().args(options).args(words).output().map_err(cannot_run)?)
    }

    /// For commands that exit with 1 when they find nothing.
    pub fn query(&self, words: &[&str]) -> Result<Option<Vec<u8>>, Error> {
        let output = self.command().args(words).output().map_err(cannot_run)?;
        if output.status.code() == Some(1) { Ok(None) } else { succeeded(output).map(Some) }
    }

    pub fn settings(&self) -> Result<Settings, Error> {
        const KEYS: &str = r"^(filter\.|extensions\.partialclone$)|\.promisor$";
        let answer =
            self.query(&["config", "-z", "--name-only", "--get-regexp", KEYS])?.unwrap_or_default();
        let mut settings = Settings::default();
        for key in records(&answer) {
            if key.starts_with(b"filter.") {
                let option = [b"--config-env=", key, b"=", EMPTY_VARIABLE.as_bytes()].concat();
                settings.without_filters.push(os_path(&option).into());
            } else {
                settings.is_partial = true;
            }
        }
        Ok(settings)
    }

    /// Whether `git add` would turn this file's CRLF into LF (`crlf_to_git` in git's convert.c).
    pub fn stores_lf(&self, file: &Path) -> bool {
        let mut command = self.command();
        command.args(["--literal-pathspecs", "ls-files", "--eol", "--cached", "--others", "--"]);
        let Ok(output) = command.arg(file).output() else { return false };
        let answer = String::from_utf8_lossy(&output.stdout);
        let (facts, _) = answer.split_once('\t').unwrap_or_default();
        let says = |fact| facts.split(' ').any(|word| word == fact);
        let is_automatic = || {
            let setting = || self.query(&["config", "core.autocrlf"]).ok().flatten();
            let is_on = |value: Vec<u8>| {
                !matches!(value.to_ascii_lowercase().trim_ascii(), b"false" | b"no" | b"off" | b"0")
            };
            says("attr/text=auto") || (says("attr/") && setting().is_some_and(is_on))
        };
        says("attr/text")
            || (!["w/-text", "i/crlf", "i/mixed"].into_iter().any(says) && is_automatic())
    }
}

fn read_only(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null()).args(["-c", "core.fsmonitor="]).envs([
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("GIT_NO_LAZY_FETCH", "1"),
        // For a git that is too old to know the variable above.
        ("GIT_ALLOW_PROTOCOL", ""),
        ("LC_ALL", "C"),
        (EMPTY_VARIABLE, ""),
    ]);
    command
}

fn succeeded(output: Output) -> Result<Vec<u8>, Error> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    if let Some(version) = outdated_version() {
        let (major, minor) = LEAST_VERSION;
        return Err(Error(format!(
            "kcheck needs git {major}.{minor} or later, and found {version}."
        )));
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(Error(format!("git failed: {}", complaint.trim().trim_start_matches("fatal: "))))
}

/// Asked only after a failure, which spares every other run a process.
fn outdated_version() -> Option<String> {
    let answer = read_only(Path::new(".")).arg("version").output().ok()?.stdout;
    let version = str::from_utf8(&answer).ok()?.split_whitespace().nth(2)?;
    let mut numbers = version.split('.').map(str::parse);
    ((numbers.next()?.ok()?, numbers.next()?.ok()?) < LEAST_VERSION).then(|| version.to_owned())
}

pub(super) fn cannot_run(error: std::io::Error) -> Error {
    Error(format!("cannot run git: {error}"))
}

/// The records of output asked for with `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// A path as git prints it.
pub(super) fn os_path(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
