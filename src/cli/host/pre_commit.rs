//! The pre-commit framework, which tells a hook what to check through its environment.

use super::variable;

pub enum Hook {
    /// A commit is being made.
    Commit,
    /// `pre-commit run` without a range, perhaps with `--all-files`.
    ByHand,
    /// A push, or `pre-commit run --from-ref A --to-ref B`. The push of a whole history has no
    /// `from`.
    Range { from: Option<String>, to: String, is_push: bool },
}

pub fn detect() -> Option<Hook> {
    variable("PRE_COMMIT")?;
    Some(match variable("PRE_COMMIT_TO_REF").or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH")) {
        Some(to) => Hook::Range {
            from: variable("PRE_COMMIT_FROM_REF"),
            to,
            is_push: variable("PRE_COMMIT_REMOTE_URL").is_some(),
        },
        // Git names the index to every hook of a commit.
        None if variable("GIT_INDEX_FILE").is_some() => Hook::Commit,
        None => Hook::ByHand,
    })
}
