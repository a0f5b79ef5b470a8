//! Which revision a source follows.

use crate::text::Text;
use crate::yaml::Node;

/// The keys of `spec.ref`, the strongest first. A GitRepository and an OCIRepository each have some.
const RANKED: [&str; 6] = ["commit", "digest", "name", "semver", "tag", "branch"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Revision {
    Branch(Text),
    /// A commit, a digest, a tag or a range of tags.
    Pinned(Text),
}

impl Revision {
    /// `None` where the source does not say, or a variable does.
    pub fn of(source: &Node) -> Option<Self> {
        let written =
            |key| source.at(&["spec", "ref", key])?.text().filter(|text| !text.is_empty());
        let (key, value) = RANKED.into_iter().find_map(|key| Some((key, written(key)?)))?;
        Some(match (key, value.strip_prefix("refs/")) {
            _ if value.contains("${") => return None,
            ("branch", _) | ("name", None) => Self::Branch(value.clone()),
            ("name", Some(name)) => match name.split_once('/') {
                Some(("heads", branch)) => Self::Branch(branch.into()),
                Some(("tags", tag)) => Self::Pinned(tag.into()),
                _ => Self::Pinned(value.clone()),
            },
            _ => Self::Pinned(value.clone()),
        })
    }

    /// The tag of an artifact says nothing of the branch that it is made from.
    pub fn of_git(source: &Node) -> Option<Self> {
        Self::of(source).filter(|_| source.text_at(&["kind"]) == "GitRepository")
    }

    pub fn is_usual_default(&self) -> bool {
        matches!(self, Self::Branch(branch) if branch == "main" || branch == "master")
    }
}
