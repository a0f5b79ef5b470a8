//! Commits, and how they are related.

use std::sync::Arc;
use std::{env, fs};

use super::git::records;
use super::objects::Objects;
use super::{Error, ReadError};
use crate::text::Text;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Text,
    /// As the commit records them, even where a shallow clone lacks them.
    pub parents: Vec<Text>,
    pub message: String,
}

pub struct History(pub(super) Arc<Objects>);

impl History {
    /// The commit that a revision names, if this clone has it.
    pub fn commit(&self, revision: &str) -> Result<Option<Commit>, Error> {
        let object = match self.0.read(&format!("{revision}^{{commit}}")) {
            Ok(object) => object,
            Err(ReadError::NotFound) => return Ok(None),
            Err(error) => return Err(Error(format!("the commit {revision} {error}"))),
        };
        let content = String::from_utf8_lossy(&object.content);
        let (header, message) = content.split_once("\n\n").unwrap_or((&content, ""));
        let parents = header.lines().skip(1).map_while(|line| line.strip_prefix("parent "));
        let parents = parents.map(Text::from).collect();
        Ok(Some(Commit { id: object.id, parents, message: message.into() }))
    }

    /// The best common ancestor of `other` and a merge of `tips`, as far as this clone can tell.
    pub fn merge_base(&self, other: &str, tips: &[Text]) -> Result<Option<Text>, Error> {
        let words: Vec<_> = ["merge-base", other].into_iter().chain(ids(tips)).collect();
        Ok(self.0.git.query(&words)?.map(|id| String::from_utf8_lossy(&id).trim().into()))
    }

    /// The messages of the commits that lead from `base` to `tips`.
    pub fn messages(&self, base: &str, tips: &[Text]) -> Result<Vec<String>, Error> {
        let words =
            ["rev-list", "--encoding=UTF-8", "--format=%x00%B"].into_iter().chain(ids(tips));
        let answer = self.0.git.run(&words.chain(["--not", base, "--"]).collect::<Vec<_>>())?;
        Ok(records(&answer).skip(1).map(|text| String::from_utf8_lossy(text).into()).collect())
    }

    /// The commits that a merge in progress brings in.
    pub fn merging(&self) -> Vec<Text> {
        let heads = fs::read_to_string(self.0.git.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        // The hook of a merge without conflicts runs before that file is written.
        let variables = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let for_hook = variables.filter_map(|name| name.strip_prefix("GITHEAD_").map(Text::from));
        let for_hook = for_hook.filter(|id| matches!(self.commit(id), Ok(Some(_))));
        heads.lines().map(Text::from).chain(for_hook).filter(|id| is_object_id(id)).collect()
    }

    /// The full name of the branch that changes are merged into; `named` if a host has said so.
    pub fn default_branch(&self, named: Option<&str>) -> Result<Option<String>, Error> {
        let names = named.map_or(vec!["HEAD", "main", "master", "trunk"], |name| vec![name]);
        let places = ["refs/remotes/origin", "refs/remotes/*", "refs/heads"];
        let patterns =
            places.iter().flat_map(|place| names.iter().map(move |name| format!("{place}/{name}")));
        let patterns: Vec<_> = patterns.collect();
        let words = ["for-each-ref", "--format=%(refname)"].into_iter();
        let answer = self
            .0
            .git
            .run(&words.chain(patterns.iter().map(String::as_str)).collect::<Vec<_>>())?;
        let answer = String::from_utf8_lossy(&answer);
        let matching = |pattern: &String| {
            answer.lines().find(|found| match pattern.split_once('*') {
                Some((start, end)) => found.starts_with(start) && found.ends_with(end),
                None => found == pattern,
            })
        };
        Ok(patterns.iter().find_map(matching).map(String::from))
    }

    /// Whether the index differs from `HEAD`.
    pub fn has_staged_edits(&self) -> Result<bool, Error> {
        Ok(!self.0.git.run(&["diff-index", "--cached", "--name-only", "HEAD", "--"])?.is_empty())
    }

    /// The contents of a commit's YAML files that hold `word`, as far as they can be read.
    pub fn manifests_with(&self, commit: &str, word: &str) -> impl Iterator<Item = Vec<u8>> {
        let words = ["grep", "-lzF", "--no-color", "--full-name", "-e", word, commit, "--"];
        let answer = self.0.git.query(&[&words[..], &["*.yaml", "*.yml"]].concat());
        let answer = answer.ok().flatten().unwrap_or_default();
        let names: Vec<String> =
            records(&answer).map(|name| String::from_utf8_lossy(name).into()).collect();
        names.into_iter().filter_map(|name| Some(self.0.read(&name).ok()?.content))
    }

    pub fn is_shallow(&self) -> Result<bool, Error> {
        Ok(self.0.git.run(&["rev-parse", "--is-shallow-repository"])?.starts_with(b"true"))
    }
}

/// Whether `text` is a whole SHA-1 or SHA-256 id, other than the zeros that stand for none.
pub fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64)
        && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        && text.bytes().any(|byte| byte != b'0')
}

fn ids(commits: &[Text]) -> impl Iterator<Item = &str> {
    commits.iter().map(Text::as_str)
}
