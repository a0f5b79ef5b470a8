//! Writing to the terminal, or to whatever stands in for it.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::ProgressBar;

use super::Error;
use crate::chart::Helm;
use crate::kustomize::BuildError;
use crate::repo::Files;
use crate::report;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(700);
const WIDTHS: RangeInclusive<usize> = 60..=120;

/// Writes to stdout. A reader that has left, as `head` does, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes an error to stderr.
pub fn complain(message: &str) {
    to_stderr("error", message);
}

/// Draws a failed build on stderr, with the entries that led to it.
pub fn diagnose(error: &BuildError, files: &Files) {
    let chain = error.included_from.iter().map(|entry| (*entry, "included from here".to_owned()));
    let related: Vec<_> = error.related.iter().cloned().chain(chain).collect();
    let diagnostic = report::Diagnostic {
        message: &error.message,
        origin: error.origin,
        help: error.help.as_deref(),
        related: &related,
    };
    let fitted = for_stdout(report::Options::default());
    let options = report::Options { colour: fitted.colour && io::stderr().is_terminal(), ..fitted };
    // If stderr is closed there is nowhere left to say so.
    let _ = io::stderr().write_all(report::diagnostic(&diagnostic, files, &options).as_bytes());
}

/// Tells the user something about the run itself, which belongs in no report.
pub fn notice(message: &str) {
    to_stderr("note", message);
}

fn to_stderr(label: &str, message: &str) {
    // If stderr is closed there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{label}: {}", report::inert(message));
}

/// Shows on a terminal that long work is going on, and leaves no trace of it.
pub fn with_progress<T>(helm: &Helm, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let spinner = ProgressBar::new_spinner();
            let mut wait = PATIENCE;
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let activity = helm
                    .activity()
                    .map_or("Rendering".into(), |text| report::inert(&text).to_string());
                spinner.set_message(format!("{activity} ({} s)", spinner.elapsed().as_secs()));
                spinner.tick();
                wait = Duration::from_millis(100);
            }
            spinner.finish_and_clear();
        });
        work()
    })
}

/// Fits a report to the terminal, if stdout is one.
pub fn for_stdout(mut options: report::Options) -> report::Options {
    options.colour = colour();
    if let Some((width, _)) = terminal_size::terminal_size_of(io::stdout()) {
        options.width = usize::from(width.0).clamp(*WIDTHS.start(), *WIDTHS.end());
    }
    options
}

/// Whether stdout may carry colour.
pub fn colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}
