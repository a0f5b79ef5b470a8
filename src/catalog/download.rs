//! Schemas from the web, kept in the download cache for a day.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io};

use crate::limits::{SCHEMA_BYTES, SCHEMA_DOWNLOADS, SCHEMA_SECONDS};
use crate::program::{Hosts, RunError, cache_folder, download_within, host_of};
use crate::text::HashMap;

const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub struct Downloads {
    started: AtomicUsize,
    /// Hosts that did not answer. A run waits for each but once.
    silent: Mutex<HashMap<Option<String>, RunError>>,
}

impl Downloads {
    /// `None` if the server has no such file. An old copy stands in where it cannot be asked.
    pub fn get(&self, address: &str, hosts: &Hosts) -> Result<Option<Vec<u8>>, RunError> {
        hosts.permit(address)?;
        let copy = cache_folder(&["schema", address])?.join("schema.json");
        let age = fs::metadata(&copy).and_then(|file| file.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age < FRESH_FOR) {
            return Ok(Some(fs::read(&copy)?));
        }
        match self.ask(address, hosts) {
            Ok(bytes) => {
                // A cache that cannot be written costs only the next run's time.
                let _ = keep(&bytes, &copy);
                Ok(Some(bytes))
            }
            Err(failure) if says(&failure, "error: 404") => Ok(None),
            Err(failure) => fs::read(&copy).map(Some).map_err(|_| failure),
        }
    }

    fn ask(&self, address: &str, hosts: &Hosts) -> Result<Vec<u8>, RunError> {
        let silent = || self.silent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(failure) = silent().get(&host_of(address)) {
            return Err(failure.clone());
        }
        if self.started.fetch_add(1, Ordering::Relaxed) >= SCHEMA_DOWNLOADS {
            return Err(RunError::NotRun(format!(
                "one run downloads at most {SCHEMA_DOWNLOADS} schemas"
            )));
        }
        let time = Duration::from_secs(SCHEMA_SECONDS);
        download_within(address, hosts, time, SCHEMA_BYTES).inspect_err(|failure| {
            // The host has answered if curl tells of an HTTP error, or of a file that is too large.
            if !says(failure, "returned error") && !says(failure, "(63)") {
                silent().insert(host_of(address), failure.clone());
            }
        })
    }
}

fn says(failure: &RunError, words: &str) -> bool {
    matches!(failure, RunError::Refused(complaint) if complaint.text.contains(words))
}

/// The file appears whole or not at all.
fn keep(bytes: &[u8], file: &Path) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}
