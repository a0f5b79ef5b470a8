//! The base of a CI event, and the commits that it brings.

use super::{FETCH_HISTORY, Range, followed};
use crate::cli::host::Event;
use crate::cli::{Error, output};
use crate::limits;
use crate::repo::{Base, Commit};
use crate::text::Text;

/// The best base for an event, which this clone may still have to fetch.
pub enum Wanted<'a> {
    Commit(Text),
    /// Where the head left this branch, of which the clone has too little to tell.
    ForkFrom(&'a str),
    /// Nothing came before, for this reason.
    Nothing(&'static str),
}

impl<'a> Range<'a> {
    pub(super) fn base_of(&self, event: &Event) -> Result<Base, Error> {
        if let Event::PullRequest { target_checkout: Some(checkout), .. } = event
            && *checkout == self.tip.id
        {
            return Err(Error(
                "pull_request_target has checked out the target branch, not the pull request. \
                 Run kcheck on pull_request instead."
                    .into(),
            ));
        }
        let id = match self.wanted_base(event)? {
            Wanted::Commit(id) if self.has(&id)? => id,
            Wanted::Commit(id) => {
                return Err(Error(format!(
                    "this clone lacks {id}, the base of the CI event. Fetch it with \
                     `git fetch --depth=1 origin {id}`. If a force push has lost it, name the \
                     last commit that was deployed with --base."
                )));
            }
            Wanted::ForkFrom(branch) => {
                return Err(Error(format!(
                    "this clone cannot tell where the pushed branch left `{branch}`. Fetch both \
                     with their history: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab."
                )));
            }
            Wanted::Nothing(reason) => return Ok(Base::Missing(reason)),
        };
        if matches!(event, Event::PullRequest { .. })
            && !self.tip.parents.contains(&id)
            && self.history.merge_base(&id, &self.tips)?.is_none()
        {
            output::notice(&format!(
                "This clone is too shallow to tell where the pull request began, so what its \
                 target has gained since then looks deleted. {FETCH_HISTORY}"
            ));
        }
        Ok(Base::Commit(id))
    }

    pub fn wanted_base(&self, event: &Event) -> Result<Wanted<'a>, Error> {
        match event {
            Event::Merge { base } => Ok(Wanted::Commit(base.clone())),
            Event::PullRequest { tip, test_merge, target, base, .. } => {
                // The event's own base lags behind, and would bring other people's commits in.
                if let [first, second] = &self.tip.parents[..]
                    && tip.as_ref() != Some(&self.tip.id)
                    && (tip.as_ref() == Some(second) || test_merge.as_ref() == Some(&self.tip.id))
                {
                    return Ok(Wanted::Commit(first.clone()));
                }
                let fork = target.as_deref().map(|name| self.off_branch(Some(name))).transpose()?;
                // Once the pull request is merged, its target holds the tip.
                let found = match (fork.flatten().filter(|fork| *fork != self.tip.id), base) {
                    (None, Some(base)) if self.has(base)? => {
                        self.history.merge_base(base, &self.tips)?.or(Some(base.clone()))
                    }
                    (fork, base) => fork.or(base.clone()),
                };
                let missing = || Error("the CI event names no base. Pass --base.".into());
                found.map(Wanted::Commit).ok_or_else(missing)
            }
            Event::Push { before, branch } => self.base_of_push(before.as_ref(), branch.as_deref()),
        }
    }

    /// A push to a branch that is deployed changes what that held. Any other branch is yet to be
    /// merged, and answers for all its commits: its last check is the one that gates the merge.
    fn base_of_push(
        &self,
        before: Option<&Text>,
        branch: Option<&str>,
    ) -> Result<Wanted<'a>, Error> {
        let default_branch = self.host.default_branch.as_deref();
        let previous_push = || match before {
            Some(before) => Wanted::Commit(before.clone()),
            None => Wanted::Nothing("Nothing is known to come before this push"),
        };
        let is_deployed = match branch {
            Some(_) if branch == default_branch => true,
            Some(branch) => before.is_some() && followed::by_a_source(self, branch),
            None => before.is_some(),
        };
        if is_deployed {
            return Ok(previous_push());
        }
        Ok(match (self.off_default_branch()?, default_branch) {
            (Some(fork), _) if fork != self.tip.id => Wanted::Commit(fork),
            (None, Some(name))
                if branch.is_some()
                    && (self.history.is_shallow()?
                        || self.history.default_branch(Some(name))?.is_none()) =>
            {
                Wanted::ForkFrom(name)
            }
            // It is merged already, or has a history of its own.
            _ => previous_push(),
        })
    }

    /// The messages of the change's commits, as far as this clone has them.
    pub fn messages(&self, base: &str) -> Result<Vec<String>, Error> {
        let is_pull_request = matches!(self.host.event, Some(Event::PullRequest { .. }));
        let (commits, _) = self.event_commits(base)?;
        let mut messages: Vec<_> = commits.into_iter().map(|commit| commit.message).collect();
        // Where the base's history is cut short, git takes old commits for part of the change.
        if !(is_pull_request && !messages.is_empty() && self.history.is_shallow()?) {
            messages.extend(self.history.messages(base, &self.tips)?);
        }
        Ok(messages)
    }

    /// The commits of a pull request or a merge queue, and the first that this clone lacks. Unlike
    /// git's own walk, this one goes on past commits that were fetched one by one.
    pub fn event_commits(&self, base: &str) -> Result<(Vec<Commit>, Option<Text>), Error> {
        let (mut next, count) = match &self.host.event {
            Some(Event::PullRequest { tip, commits, .. }) => (tip.clone(), commits.unwrap_or(1)),
            Some(Event::Merge { base: known }) if known == base && self.history.is_shallow()? => {
                (Some(self.tip.id.clone()), limits::EVENT_COMMITS)
            }
            _ => (None, 0),
        };
        let mut commits = Vec::new();
        while commits.len() < count.min(limits::EVENT_COMMITS)
            && let Some(id) = next.filter(|id| id != base)
        {
            let Some(commit) = self.history.commit(&id)? else { return Ok((commits, Some(id))) };
            next =
                commit.parents.first().filter(|_| !commit.parents.contains(&base.into())).cloned();
            commits.push(commit);
        }
        Ok((commits, None))
    }
}
