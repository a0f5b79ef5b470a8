//! The forms in which a kustomization names a folder of a git repository.

use std::time::Duration;

use percent_encoding::percent_decode_str;

use crate::repo::path;
use crate::{go, limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitUrl {
    /// What git is given. It starts with a scheme, a user or GitHub's host.
    pub repository: String,
    pub folder: String,
    /// Empty for the default branch.
    pub reference: String,
    pub submodules: bool,
    pub time_limit: Duration,
}

pub fn is_http(entry: &str) -> bool {
    strip(entry, "https://").or_else(|| strip(entry, "http://")).is_some()
}

pub fn is_remote(entry: &str) -> bool {
    is_http(entry) || GitUrl::parse(entry).is_some()
}

impl GitUrl {
    pub fn parse(entry: &str) -> Option<Self> {
        let (address, query) = entry.split_once('?').unwrap_or((entry, ""));
        let (host, rest) = split_host(strip(address, "git::").unwrap_or(address))?;
        let (repository, folder) = split_folder(rest, host == "file://")?;
        let folder = folder.trim_start_matches('/');
        if repository.is_empty() || path::escapes(&path::join("", folder)) {
            return None;
        }
        let value = |key| {
            let written = query
                .split('&')
                .find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))?
                .replace('+', " ");
            Some(percent_decode_str(&written).decode_utf8_lossy().into_owned())
                .filter(|value| !value.is_empty())
        };
        let most = Duration::from_secs(limits::PROGRAM_SECONDS);
        Some(Self {
            repository: host + repository,
            folder: folder.into(),
            reference: value("ref").or_else(|| value("version")).unwrap_or_default(),
            submodules: !matches!(
                value("submodules").as_deref(),
                Some("0" | "f" | "F" | "false" | "False" | "FALSE")
            ),
            time_limit: value("timeout")
                .and_then(|text| duration(&text))
                .map_or(most, |limit| limit.min(most)),
        })
    }

    /// Whether git, or the ssh that it runs, could take a part for an option.
    pub fn smuggles_option(&self) -> bool {
        self.reference.starts_with('-')
            || self.repository.contains("://-")
            || self.repository.contains("@-")
    }
}

fn strip<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

/// Everything before the repository's path, with the separator, and the rest.
fn split_host(address: &str) -> Option<(String, &str)> {
    let schemes = ["ssh://", "https://", "http://", "file://"];
    let (scheme, rest) = schemes
        .into_iter()
        .find_map(|scheme| Some((scheme, strip(address, scheme)?)))
        .unwrap_or(("", address));
    if scheme == "file://" {
        return Some((scheme.into(), rest));
    }
    let is_user = |user: &str| {
        user.starts_with(|c: char| c.is_ascii_alphabetic())
            && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let (user, rest) =
        rest.split_at(rest.find('@').filter(|at| is_user(&rest[..*at])).map_or(0, |at| at + 1));
    let is_github = strip(rest, "github.com").is_some_and(|rest| rest.starts_with(['/', ':']));
    if scheme.is_empty() && user.is_empty() && !is_github {
        return None;
    }
    let (host, rest) =
        rest.split_at(rest.find(|c| c == '/' || (c == ':' && scheme.is_empty()))? + 1);
    let host = match is_github {
        true if scheme == "ssh://" || !user.is_empty() => format!("{user}github.com:"),
        true => "https://github.com/".into(),
        false => [scheme, user, host].concat(),
    };
    Some((host, rest))
}

/// The repository ends after `_git/NAME`, at `//`, after `.git`, or else after two segments.
fn split_folder(rest: &str, is_local: bool) -> Option<(&str, &str)> {
    let after_segment = |from: usize| rest[from..].find('/').map_or(rest.len(), |at| from + at);
    let end = (rest.find("_git/").map(|at| after_segment(at + "_git/".len())))
        .or_else(|| rest.find("//"))
        .or_else(|| rest.find(".git").map(|at| at + ".git".len()))
        .or_else(|| is_local.then_some(rest.len()))
        .or_else(|| rest.find('/').map(|at| after_segment(at + 1)))?;
    Some(rest.split_at(end))
}

/// Seconds, or a duration such as `1m30s`.
fn duration(text: &str) -> Option<Duration> {
    let seconds = text.parse().ok().map(Duration::from_secs);
    seconds.or_else(|| go::duration(text)?.try_into().ok()).filter(|duration| !duration.is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_each_form() {
        for (entry, repository, folder, reference) in [
            ("github.com/o/r/a/b?ref=v1", "https://github.com/o/r", "a/b", "v1"),
            (
                "https://example.com/g/s/r//a?version=v1%2Bx",
                "https://example.com/g/s/r",
                "a",
                "v1+x",
            ),
            ("git::https://example.com/g/s/r.git/a", "https://example.com/g/s/r.git", "a", ""),
            ("git@example.com:o/r/a?timeout=9&ref=x/y", "git@example.com:o/r", "a", "x/y"),
            ("ssh://git@github.com/o/r", "git@github.com:o/r", "", ""),
            ("ssh://git@example.com:22/o/r//a", "ssh://git@example.com:22/o/r", "a", ""),
            ("https://example.com/o/p/_git/r/a", "https://example.com/o/p/_git/r", "a", ""),
            ("file:///srv/r//a", "file:///srv/r", "a", ""),
        ] {
            let url = GitUrl::parse(entry).unwrap();
            assert_eq!(
                (&*url.repository, &*url.folder, &*url.reference),
                (repository, folder, reference)
            );
        }
        assert_eq!(GitUrl::parse("github.com/o/r?timeout=1m30s").unwrap().time_limit.as_secs(), 90);
    }

    #[test]
    fn nothing_else_is_a_url() {
        for entry in [
            "../base",
            "a/b/c",
            "ext::sh -c x/y/z",
            "git::ext::x/y",
            "--upload-pack=x/y",
            "github.com/o/r/../..",
        ] {
            assert_eq!(GitUrl::parse(entry), None, "{entry}");
        }
        for entry in
            ["ssh://-oProxyCommand=x/o/r", "git@-x:o/r", "github.com/o/r?ref=--upload-pack=x"]
        {
            assert!(GitUrl::parse(entry).unwrap().smuggles_option(), "{entry}");
        }
    }
}
