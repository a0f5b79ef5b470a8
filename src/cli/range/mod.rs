//! Which two states to compare, by the options, the hook or the CI event, in that order.
//!
//! A base that was asked for and cannot be found is an error. Where none was asked for and none
//! can be found, the report says so and everything is checked. It never compares the head with itself for
//! want of a base.

mod event;
mod followed;

use std::slice;

pub use event::Wanted;

use super::Error;
use super::host::pre_commit::{self, Hook};
use super::host::{Event, Host};
use super::options::{BaseOptions, HeadOptions};
use crate::repo::{Base, Commit, Head, History, Repository};
use crate::text::Text;

const FETCH_HISTORY: &str =
    "Fetch more with `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout.";

pub fn choose_head(repository: &Repository, options: &HeadOptions) -> Result<Head, Error> {
    let commit = |revision| Ok(Head::Commit(require(repository.history()?, revision)?.id));
    match (&options.head, options.staged, pre_commit::detect()) {
        (Some(revision), ..) => commit(revision),
        (_, true, _) | (.., Some(Hook::Commit)) => Ok(Head::Index),
        (.., Some(Hook::Range { to, .. })) => commit(&to),
        (.., Some(Hook::ByHand)) => head_by_hand(repository),
        (.., None) => Ok(Head::WorkingTree),
    }
}

/// pre-commit does not tell a hook of `--all-files`, but only then leaves unstaged edits in place.
fn head_by_hand(repository: &Repository) -> Result<Head, Error> {
    if repository.has_unstaged_edits()? {
        return Ok(Head::WorkingTree);
    }
    let history = repository.history()?;
    Ok(match history.commit("HEAD")? {
        Some(last) if !history.has_staged_edits()? => Head::Commit(last.id),
        _ => Head::Index,
    })
}

/// The commits that lead up to the head.
pub struct Range<'a> {
    history: &'a History,
    host: &'a Host,
    /// The head, or the commit that it builds on.
    tip: Commit,
    /// The id of `tip`, and of whatever a merge in progress brings in.
    tips: Vec<Text>,
}

pub fn choose_base(
    repository: &Repository,
    host: &Host,
    head: &Head,
    options: &BaseOptions,
    staged: bool,
) -> Result<Base, Error> {
    if options.all {
        return Ok(Base::None);
    }
    if let Some(folder) = &options.base_dir {
        return Ok(Base::Folder(folder.clone()));
    }
    let hook = pre_commit::detect().filter(|_| !staged && options.base.is_none());
    let revision = match &hook {
        Some(Hook::Range { from: Some(from), .. }) => Some(from),
        Some(Hook::Range { from: None, .. }) => return Ok(Base::Missing("This is a first push")),
        Some(Hook::Commit | Hook::ByHand) | None => options.base.as_ref(),
    };
    if revision.is_none() && host.event.is_none() && !repository.is_in_git() {
        return Ok(Base::Missing("There is no git repository here"));
    }
    let history = repository.history()?;
    let Some(range) = Range::up_to(history, host, head)? else {
        return match revision {
            Some(revision) => Err(Error(format!(
                "cannot compare with `{revision}`: this branch has no commits yet. \
                 Use --all to check everything."
            ))),
            None => Ok(Base::Missing("There are no commits yet")),
        };
    };
    let base = match (revision, &host.event) {
        (Some(revision), _) => range.fork_point(revision)?,
        (None, Some(event)) if !staged => return range.base_of(event),
        _ if *head == Head::Index => range.tip.id.clone(),
        _ => match range.off_default_branch()? {
            Some(fork) if fork == range.tip.id && host.is_job() => {
                return Ok(Base::Missing("This job was started by no change"));
            }
            Some(fork) => fork,
            None => return Ok(Base::Missing("This clone shares no history with a default branch")),
        },
    };
    let may_bring_merged_work = match hook {
        Some(Hook::Commit | Hook::ByHand) => range.tips.len() > 1,
        Some(Hook::Range { is_push, .. }) => is_push,
        None => false,
    };
    Ok(Base::Commit(if may_bring_merged_work { range.past_merged_work(base)? } else { base }))
}

impl<'a> Range<'a> {
    /// `None` before the first commit.
    pub fn up_to(history: &'a History, host: &'a Host, head: &Head) -> Result<Option<Self>, Error> {
        let (revision, merging) = match head {
            Head::Commit(id) => (id.as_str(), Vec::new()),
            Head::WorkingTree | Head::Index => ("HEAD", history.merging()),
        };
        Ok(history.commit(revision)?.map(|tip| {
            let tips = [tip.id.clone()].into_iter().chain(merging).collect();
            Self { history, host, tip, tips }
        }))
    }

    pub fn tip(&self) -> &Text {
        &self.tip.id
    }

    /// The merge base of a revision and the head.
    fn fork_point(&self, revision: &str) -> Result<Text, Error> {
        let other = require(self.history, revision)?.id;
        if self.tips.contains(&other) || self.tip.parents.contains(&other) {
            return Ok(other);
        }
        if let Some(found) = self.history.merge_base(&other, &self.tips)? {
            return Ok(found);
        }
        let is_shallow = self.history.is_shallow()?;
        let is_event_base = match &self.host.event {
            Some(Event::Merge { base }) => *base == other,
            Some(Event::PullRequest { base, .. } | Event::Push { before: base, .. }) => {
                base.as_ref() == Some(&other)
            }
            None => false,
        };
        match (is_shallow, is_event_base) {
            (true, true) => Ok(other),
            (true, false) => Err(Error(format!(
                "this clone is too shallow to tell where the head left `{revision}`. {FETCH_HISTORY}"
            ))),
            (false, _) => {
                Err(Error(format!("`{revision}` and the head have no history in common.")))
            }
        }
    }

    /// What a merge or a rebase brings in from the default branch was approved there, perhaps in a
    /// pull request's description, and must not stop a hook.
    fn past_merged_work(&self, base: Text) -> Result<Text, Error> {
        let Some(fork) = self.off_default_branch()?.filter(|fork| *fork != self.tip.id) else {
            return Ok(base);
        };
        let common = self.history.merge_base(&base, slice::from_ref(&fork))?;
        Ok(if common.as_ref() == Some(&fork) { base } else { fork })
    }

    fn off_default_branch(&self) -> Result<Option<Text>, Error> {
        self.off_branch(self.host.default_branch.as_deref())
    }

    fn off_branch(&self, name: Option<&str>) -> Result<Option<Text>, Error> {
        let Some(branch) = self.history.default_branch(name)? else { return Ok(None) };
        Ok(self.history.merge_base(&branch, &self.tips)?)
    }

    pub fn has(&self, id: &str) -> Result<bool, Error> {
        Ok(self.history.commit(id)?.is_some())
    }
}

fn require(history: &History, revision: &str) -> Result<Commit, Error> {
    if let Some(commit) = history.commit(revision)? {
        return Ok(commit);
    }
    let advice = match history.is_shallow()? {
        true => format!("The clone is shallow. {FETCH_HISTORY}"),
        false => "Check the name, or fetch it with `git fetch`.".into(),
    };
    Err(Error(format!("`{revision}` is not a commit in this clone. {advice}")))
}
