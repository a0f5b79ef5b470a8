//! Remote bases through the user's `git`, and remote files through `curl`.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use super::url::GitUrl;
use crate::program::{Hosts, Once, RunError, cached, download, run_for, without_credentials};
use crate::repo::{Disk, File, Files, is_object_id};
use crate::text::Text;

/// Each address is fetched once per run, so that the base and the head see one version of it.
#[derive(Default)]
pub struct Fetched {
    files: Once<Text, Result<Arc<File>, RunError>>,
    checkouts: Once<(String, String, bool), Result<Text, RunError>>,
}

impl Fetched {
    pub fn file(&self, url: &str, hosts: &Hosts, files: &Files) -> Result<Arc<File>, RunError> {
        self.files
            .get_or(url.into(), || Ok(files.add(without_credentials(url), download(url, hosts)?)))
    }

    /// The folder on disk that holds the repository.
    pub fn checkout(&self, url: &GitUrl, hosts: &Hosts) -> Result<Text, RunError> {
        hosts.permit(&url.repository)?;
        self.checkouts.get_or(
            (url.repository.clone(), url.reference.clone(), url.submodules),
            || {
                let reference = if url.reference.is_empty() { "HEAD" } else { &url.reference };
                // A branch or a tag may have moved since it was cached. A commit cannot.
                let commit = match is_object_id(reference) {
                    true => Vec::new(),
                    false => git(
                        tempfile::tempdir()?.path(),
                        url,
                        &["ls-remote", "--", &url.repository, reference],
                    )?,
                };
                let key = [
                    &url.repository,
                    reference,
                    &String::from_utf8_lossy(&commit),
                    &url.submodules.to_string(),
                ];
                cached(&key, |folder| clone(url, reference, folder))
                    .map(|folder| Disk::path_of(&folder))
            },
        )
    }
}

fn clone(url: &GitUrl, reference: &str, folder: &Path) -> Result<(), RunError> {
    git(folder, url, &["init", "--template="])?;
    git(folder, url, &["remote", "add", "--", "origin", &url.repository])?;
    git(folder, url, &["fetch", "--depth=1", "--", "origin", reference])?;
    git(folder, url, &["checkout", "FETCH_HEAD", "--"])?;
    if url.submodules {
        git(folder, url, &["submodule", "update", "--init", "--recursive"])?;
    }
    Ok(())
}

fn git(folder: &Path, url: &GitUrl, words: &[&str]) -> Result<Vec<u8>, RunError> {
    let mut git = Command::new("git");
    // A hook inherits these from the commit under way, whose repository must not be touched.
    for name in
        ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"]
    {
        git.env_remove(name);
    }
    for setting in [
        "protocol.allow=never",
        "protocol.https.allow=always",
        "protocol.http.allow=always",
        "protocol.ssh.allow=always",
        "protocol.file.allow=user",
        "core.hooksPath=/dev/null",
    ] {
        git.args(["-c", setting]);
    }
    run_for(git.current_dir(folder).env("GIT_TERMINAL_PROMPT", "0").args(words), url.time_limit)
}
