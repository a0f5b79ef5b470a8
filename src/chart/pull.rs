//! `helm pull`, with the user's logins and without the user's plugins.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{Address, Helm};
use crate::limits;
use crate::program::{RunError, host_of, run_for, without_credentials};

const TIME_LIMIT: Duration = Duration::from_secs(limits::PULL_SECONDS);

/// A line of `helm repo list`.
#[derive(Deserialize)]
struct Added {
    name: String,
    url: String,
}

impl Helm {
    /// The archive, somewhere in `scratch`.
    pub(super) fn pull(&self, address: &Address, scratch: &Path) -> Result<PathBuf, RunError> {
        let Address { repository, name, version, is_plain_http } = address;
        let (url, into) = (repository.trim_end_matches('/'), scratch.join("pulled"));
        fs::create_dir(&into)?;
        let helm = |words: &[&str]| {
            let host = host_of(url);
            let mut stalled = self.shared.stalled_hosts.iter().map(|(_, stalled)| stalled);
            if let Some((_, failure)) = stalled.find(|(other, _)| *other == host) {
                return Err(failure.clone());
            }
            let mut helm = self.command(scratch);
            helm.env("HELM_REPOSITORY_CACHE", scratch.join("indexes")).args(words);
            let started = Instant::now();
            run_for(&mut helm, TIME_LIMIT).inspect_err(|failure| {
                if started.elapsed() >= TIME_LIMIT {
                    self.shared.stalled_hosts.push((host, failure.clone()));
                }
            })
        };
        let version = format!("--version={version}");
        let pull =
            |words: &[&str]| helm(&[&["pull", "--destination=pulled", &version], words].concat());
        let pulled = match url.split_once("://") {
            Some(("oci", _)) if *is_plain_http => {
                pull(&["--plain-http", "--", &format!("{url}/{name}")])
            }
            Some(("oci", _)) => pull(&["--", &format!("{url}/{name}")]),
            Some(("http" | "https", _)) => {
                // The login of `helm repo add` counts only under the name that it was given.
                pull(&[&format!("--repo={url}"), "--", name]).or_else(|failure| {
                    let RunError::Refused(_) = failure else { return Err(failure) };
                    let listed = helm(&["repo", "list", "--output=json"]).unwrap_or_default();
                    let added: Vec<Added> = serde_json::from_slice(&listed).unwrap_or_default();
                    let own = added.iter().find(|added| added.url.trim_end_matches('/') == url);
                    let own = &own.ok_or(failure)?.name;
                    helm(&["repo", "update", "--", own])?;
                    pull(&["--", &format!("{own}/{name}")])
                })
            }
            _ => Err(RunError::NotRun("its repository is neither HTTP nor OCI".into())),
        };
        pulled.map_err(|failure| {
            RunError::NotRun(failure.to_string().replace(url, &without_credentials(url)))
        })?;
        let archive = fs::read_dir(&into)?.next().transpose()?;
        Ok(archive.ok_or_else(|| RunError::NotRun("`helm` pulled nothing".into()))?.path())
    }
}
