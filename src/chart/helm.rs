//! The `helm` program, and what one run of kcheck has had from it.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::{Address, Chart, Printed};
use crate::program::{Hosts, Once, RunError, run};

/// What the command line says of charts.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The program, if it is not `helm`.
    pub command: Option<PathBuf>,
    /// `PATH`, which is all that a render keeps of the environment.
    pub search_path: Option<OsString>,
    /// Folders of `NAME-VERSION.tgz`.
    pub folders: Vec<PathBuf>,
    /// Charts that are not at hand may be pulled.
    pub fetch: bool,
    pub hosts: Hosts,
}

/// Clones share their results, so a chart is obtained once and a job is run once, whichever
/// cluster, side or thread asks.
#[derive(Clone, Default)]
pub struct Helm {
    pub(super) options: Options,
    pub(super) shared: Arc<Shared>,
}

#[derive(Default)]
pub(super) struct Shared {
    pub charts: Once<(Address, bool), Result<Arc<Chart>, RunError>>,
    pub renders: Once<String, Result<Arc<Printed>, RunError>>,
    pub stalled_hosts: boxcar::Vec<(Option<String>, RunError)>,
    /// The program behind a version manager's shim, once that has been needed.
    real_program: OnceLock<Option<PathBuf>>,
    under_way: Mutex<Vec<String>>,
}

impl Helm {
    pub fn new(options: Options) -> Self {
        Self { options, shared: Arc::default() }
    }

    /// The same, for a caller whose own permission to run `helm` covers pulling.
    pub fn fetching(&self) -> Self {
        Self { options: Options { fetch: true, ..self.options.clone() }, ..self.clone() }
    }

    /// What has been going on for longest, such as "Pulling podinfo 6.1.0".
    pub fn activity(&self) -> Option<String> {
        self.under_way().first().cloned()
    }

    pub(super) fn during<T>(&self, activity: String, work: impl FnOnce() -> T) -> T {
        self.under_way().push(activity.clone());
        let result = work();
        let mut under_way = self.under_way();
        let at = under_way.iter().position(|other| *other == activity);
        at.map(|at| under_way.remove(at));
        result
    }

    /// `helm`, to be run in `scratch` and without plugins.
    pub(super) fn command(&self, scratch: &Path) -> Command {
        let real = self.shared.real_program.get().and_then(Option::as_deref);
        let program = real.or(self.options.command.as_deref()).unwrap_or(Path::new("helm"));
        let is_path = program.components().count() > 1;
        let absolute = std::path::absolute(program).ok().filter(|_| is_path);
        let mut helm = Command::new(absolute.as_deref().unwrap_or(program));
        helm.current_dir(scratch).env("HELM_PLUGINS", scratch.join("no-plugins"));
        helm
    }

    /// A shim such as asdf's does not work in an empty environment. Says whether there is another
    /// program behind it, which is then run from here on.
    pub(super) fn finds_real_program(&self) -> bool {
        let ask = || {
            let scratch = tempfile::tempdir().ok()?;
            let printed = run(self.command(scratch.path()).args(["env", "HELM_BIN"])).ok()?;
            let path = PathBuf::from(String::from_utf8(printed).ok()?.trim_end());
            path.is_absolute().then_some(path)
        };
        self.shared.real_program.get_or_init(ask).is_some()
    }

    fn under_way(&self) -> MutexGuard<'_, Vec<String>> {
        self.shared.under_way.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Helm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.options.fmt(f)
    }
}
