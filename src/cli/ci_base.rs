//! `kcheck ci-base`, for the Action: the ids that the CI event needs and this clone lacks, one on
//! each line. It prints nothing when nothing is missing, or outside CI. kcheck fetches nothing.
//!
//! Fetch each id with `git fetch --no-tags --depth=1 origin ID`, then **ask again, until no new id
//! is printed**, because one commit can lead to another:
//!
//! - the base: the test merge's first parent, the merge queue's base, or what a push replaced;
//! - the commits of a pull request or a merge queue, one for each round, for the `Kcheck-Allow`
//!   lines in their messages. `git fetch --depth=N origin TIP` gets a pull request's N at once;
//! - in a blobless clone, once the base is there, the blobs of the changed files.
//!
//! A line `refs/heads/NAME` asks for more history of that branch and of the head, to find where
//! they part.
//!
//! A fetch may fail, as for the commit that a force push replaced. Go on without it: `kcheck check`
//! then decides whether it can do its job, and never passes for want of a base.
//!
//! A squash or a rebase drops the pull request's description, and a squash may drop its commit
//! messages too. On `merge_group` and `push`, write both into one file for each pull request that
//! is being merged, and name the file in `KCHECK_PULL_REQUEST_BODY_FILE`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::host::{Event, Host};
use super::range::{Range, Wanted};
use super::{Error, Status, output};
use crate::repo::{Head, Repository};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The repository's root [default: git's top level]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let repository = Repository::open(args.root.as_deref())?;
    let history = repository.history()?;
    let host = Host::detect(Some(history))?;
    let (Some(event), Some(range)) =
        (&host.event, Range::up_to(history, &host, &Head::WorkingTree)?)
    else {
        return Ok(Status::Passed);
    };
    let mut absent = BTreeSet::new();
    let base = match range.wanted_base(event)? {
        Wanted::Commit(id) => Some(id),
        Wanted::ForkFrom(branch) => {
            absent.insert(format!("refs/heads/{branch}").into());
            None
        }
        Wanted::Nothing(_) => None,
    };
    let mut commits = Vec::from_iter(base.clone());
    if let Event::Push { before, .. } = event {
        // A workflow may pass it as `--base`.
        commits.extend(before.clone());
    }
    for id in commits {
        if !range.has(&id)? {
            absent.insert(id);
        }
    }
    if let Some(base) = base {
        if !absent.contains(&base) {
            absent.extend(repository.absent_blobs(&base)?);
        }
        absent.extend(range.event_commits(&base)?.1);
    }
    output::print(absent.iter().map(|id| format!("{id}\n")).collect::<String>())?;
    Ok(Status::Passed)
}
