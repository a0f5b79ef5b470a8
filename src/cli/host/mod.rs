//! What the program that started kcheck says about the change: GitHub, GitLab or pre-commit.
//! Nothing below the command line reads the environment.

mod github;
mod gitlab;
pub mod pre_commit;

use std::{env, fs};

use super::{Error, output};
use crate::repo::{History, is_object_id};
use crate::text::Text;

/// Names a file with what the event leaves out: the descriptions of the pull requests that it
/// merges, and the messages of their commits. The Action looks these up.
const BODY_FILE: &str = "KCHECK_PULL_REQUEST_BODY_FILE";

/// What started a CI job.
#[derive(Clone, Debug)]
pub enum Event {
    PullRequest {
        /// The tip of its branch.
        tip: Option<Text>,
        /// The commit that tries the merge out.
        test_merge: Option<Text>,
        /// The target branch, and its tip as of some earlier time.
        target: Option<String>,
        base: Option<Text>,
        /// How many commits it has.
        commits: Option<usize>,
        /// What `pull_request_target` checks out unless told otherwise: none of the change.
        target_checkout: Option<Text>,
    },
    /// The host knows the exact base, as in a merge queue or a GitLab merge request.
    Merge { base: Text },
    Push {
        /// `None` for a new branch or tag.
        before: Option<Text>,
        /// `None` for a tag.
        branch: Option<String>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Host {
    pub event: Option<Event>,
    /// The commits that the job is about. A clone that has none of them is another repository.
    subjects: Vec<Text>,
    /// `owner/name`, as the host has it.
    pub repository: Option<String>,
    pub default_branch: Option<String>,
    /// The messages that the event carries, which a shallow clone may lack.
    pub commit_messages: Vec<String>,
    pub descriptions: Vec<String>,
    /// The address that shows the repository's files once a commit's id is appended.
    pub web_files: Option<String>,
}

impl Host {
    /// The CI job that this run is part of, if the job is about the repository under check.
    pub fn detect(history: Option<&History>) -> Result<Self, Error> {
        let mut host = github::detect()?.or_else(gitlab::detect).unwrap_or_default();
        if let Some(history) = history {
            let is_absent = |id: &Text| matches!(history.commit(id), Ok(None));
            if host.is_job() && host.subjects.iter().all(is_absent) {
                if host.event.is_some() {
                    output::notice(
                        "The CI event does not count: this clone has none of its commits.",
                    );
                }
                host = Self::default();
            }
        }
        if let Some(file) = variable(BODY_FILE) {
            let body = fs::read(&file)
                .map_err(|error| Error(format!("cannot read {file} ({BODY_FILE}): {error}")))?;
            // A byte order mark decides the encoding, and is dropped.
            host.descriptions.push(encoding_rs::UTF_8.decode(&body).0.into());
        }
        Ok(host)
    }

    pub fn names(&self) -> crate::repo::Names {
        let site = self
            .web_files
            .as_deref()
            .map(|link| link.trim_end_matches("blob/").trim_end_matches("-/"));
        let target = match &self.event {
            Some(Event::PullRequest { target, .. }) => target.as_deref().map(Text::from),
            _ => None,
        };
        let default = self.default_branch.as_deref().map(Text::from);
        crate::repo::Names { addresses: Vec::from_iter(site.map(Text::from)), target, default }
    }

    /// Also where it has no event, as on a schedule.
    pub fn is_job(&self) -> bool {
        !self.subjects.is_empty()
    }
}

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Event text goes on to git, so nothing but an id is taken for one.
fn commit_id(text: Option<impl AsRef<str>>) -> Option<Text> {
    text.filter(|text| is_object_id(text.as_ref())).map(Text::new)
}
