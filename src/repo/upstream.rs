//! What this repository is called elsewhere, and which of its branches a change goes into.

use std::sync::{Arc, OnceLock};

use super::git::{Git, records};
use crate::text::Text;

/// Asks git only when it is first needed, which in most runs is never.
#[derive(Clone, Debug, Default)]
pub struct Upstream {
    git: Option<Git>,
    /// What a CI host has said.
    told: Names,
    names: Arc<OnceLock<Names>>,
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Those of its remotes. They may hold credentials.
    pub addresses: Vec<Text>,
    /// The branch that the change is merged into.
    pub target: Option<Text>,
    pub default: Option<Text>,
}

impl Upstream {
    pub(super) fn new(git: Option<Git>, told: Names) -> Self {
        Self { git, told, names: Arc::default() }
    }

    pub fn get(&self) -> &Names {
        self.names.get_or_init(|| {
            let ask = |words: &[&str]| self.git.as_ref()?.query(words).ok()?;
            let mut names = self.told.clone();
            let remotes =
                ask(&["config", "-z", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
            let address =
                |record| Some(Text::from(str::from_utf8(record).ok()?.split_once('\n')?.1));
            names.addresses.extend(records(&remotes).filter_map(address));
            if names.default.is_none() && !remotes.is_empty() {
                let head = ask(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])
                    .unwrap_or_default();
                let head = String::from_utf8_lossy(&head);
                names.default = head.trim().strip_prefix("refs/remotes/origin/").map(Text::from);
            }
            names
        })
    }
}
