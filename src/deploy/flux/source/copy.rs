//! Carries out the copies of one artifact of an ArtifactGenerator. They are like `cp`, but for what
//! is marked as a quirk.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobMatcher};

use super::artifact::{Artifact, ArtifactTree, Layout, copies_under};
use super::generator::{Output, split_alias};
use crate::go::NamePattern;
use crate::kustomize::BuildError;
use crate::repo::{Located, ReadError, Tree, path};
use crate::text::{HashMap, Text};
use crate::yaml::Node;

const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// `sources` has the aliases that stand for this repository.
pub fn assemble(
    output: &Output,
    sources: &HashMap<&str, ArtifactTree>,
) -> Result<Artifact, BuildError> {
    let mut staged = Staged::default();
    for step in output.copies {
        let [from, to] = ["from", "to"].map(|key| output.fill(step.text_at(&[key])));
        let ((alias, from), (_, to)) = (split_alias(&from), split_alias(&to));
        let is_known =
            step.text_at(&["strategy"]) != "Extract" && !step.any_scalar(&|at| at.unknown);
        match sources.get(alias).filter(|_| is_known) {
            Some(tree) => Copy::new(step, tree, from)
                .run(to, &mut staged)
                .map_err(|fault| fault.at(step, from))?,
            None => staged.hide(path::join("", to)),
        }
    }
    Ok(Artifact { layout: Layout::Copies(staged.files), foreign: staged.foreign })
}

#[derive(Default)]
struct Staged {
    files: BTreeMap<Text, Text>,
    foreign: Vec<Text>,
}

impl Staged {
    fn hide(&mut self, path: Text) {
        self.files.remove(&path);
        self.foreign.push(path);
    }
}

enum Fault {
    Missing(ReadError),
    NoMatch,
    AllExcluded,
}

impl Fault {
    fn at(self, step: &Node, from: &str) -> BuildError {
        let what = match self {
            Self::Missing(why) => why.to_string(),
            Self::NoMatch => "matches nothing".into(),
            Self::AllExcluded => "matches only what is excluded".into(),
        };
        let message = format!(
            "`{from}` {what}, so the ArtifactGenerator fails, and its artifact stays as it was"
        );
        let help = "Correct the path, or remove this copy. In a pattern, `**` goes down more than one \
                    folder only at the end.";
        BuildError::new(step.origin_at(&["from"]).unwrap_or(step.origin), message).help(help)
    }
}

struct Copy<'a> {
    tree: &'a ArtifactTree<'a>,
    from: Text,
    /// Each pattern of `exclude`, and whether it has no slash.
    excluded: Vec<(GlobMatcher, bool)>,
    merges: bool,
}

impl<'a> Copy<'a> {
    fn new(step: &Node, tree: &'a ArtifactTree<'a>, from: &str) -> Self {
        let glob = |pattern: &str| {
            let glob = GlobBuilder::new(pattern).literal_separator(true).build().ok()?;
            Some((glob.compile_matcher(), !pattern.contains('/')))
        };
        let patterns =
            step.get("exclude").map_or(&[][..], Node::items).iter().filter_map(Node::as_str);
        // To Flux, `dir/**` matches the folder too.
        let forms = |at: &'_ str| {
            [glob(at), at.strip_suffix("/**").and_then(glob).map(|(folder, _)| (folder, false))]
        };
        let excluded = patterns.flat_map(forms).flatten().collect();
        Self {
            tree,
            from: path::join("", from),
            excluded,
            merges: step.text_at(&["strategy"]) == "Merge",
        }
    }

    fn run(&self, to: &str, staged: &mut Staged) -> Result<(), Fault> {
        let (from, folder) = (&self.from, path::join("", to));
        if let Some(wildcard) = from.find(WILDCARDS) {
            return self.run_pattern(path::parent(&from[..=wildcard]), &folder, staged);
        }
        let inside = path::join(&folder, path::file_name(from));
        match self.tree.locate(from) {
            Ok(Located::Folder(_)) => self.stage(from, inside, from, staged),
            Ok(Located::File(_)) if self.is_excluded(from, "") => {}
            Ok(Located::File(_)) => {
                let is_folder = to.is_empty()
                    || to.ends_with('/')
                    || copies_under(&staged.files, &folder).next().is_some();
                self.stage(from, if is_folder { inside } else { folder }, "", staged);
            }
            Err(ReadError::Unavailable(_)) => staged.hide(folder),
            Err(why) => return Err(Fault::Missing(why)),
        }
        Ok(())
    }

    fn run_pattern(&self, fixed: &str, to: &Text, staged: &mut Staged) -> Result<(), Fault> {
        if let Err(ReadError::Unavailable(_)) = self.tree.locate(fixed) {
            staged.hide(to.clone());
            return Ok(());
        }
        let mut matches = self.matches();
        if matches.is_empty() {
            return Err(Fault::NoMatch);
        }
        matches.retain(|found| !self.is_excluded(found, fixed));
        // Quirk of `calculateGlobDestination`: only a pattern that ends in `/**` loses its prefix.
        let prefix = self.from.strip_suffix("/**").unwrap_or_default();
        for found in &matches {
            self.stage(
                found,
                path::join(to, path::below(found, prefix).unwrap_or(found)),
                fixed,
                staged,
            );
        }
        if matches.is_empty() { Err(Fault::AllExcluded) } else { Ok(()) }
    }

    /// Quirk of `fs.Glob`: `**` is one level, like `*`. A folder that matches is copied whole.
    fn matches(&self) -> Vec<Text> {
        let mut found = self.from.split('/').fold(vec![Text::default()], |parents, part| {
            if !part.contains(WILDCARDS) {
                return parents.iter().map(|parent| path::join(parent, part)).collect();
            }
            let Some(pattern) = NamePattern::parse(part) else { return Vec::new() };
            let children = parents.iter().flat_map(|parent| {
                let names =
                    self.tree.names(parent).into_iter().filter(|name| pattern.matches(name));
                names.map(move |name| path::join(parent, &name))
            });
            children.collect()
        });
        found.retain(|at| matches!(self.tree.locate(at), Ok(_) | Err(ReadError::Unavailable(_))));
        found
    }

    fn stage(&self, from: &Text, to: Text, fixed: &str, staged: &mut Staged) {
        // Only a file that the step names itself is merged.
        if self.merges && staged.files.contains_key(&to) {
            return staged.hide(to);
        }
        let mut pending = vec![(from.clone(), to)];
        while let Some((from, to)) = pending.pop() {
            match self.tree.locate(&from) {
                Ok(Located::File(_)) => {
                    staged.files.extend(self.tree.repository_path(&from).map(|file| (to, file)))
                }
                Ok(Located::Folder(_)) => {
                    let names = self.tree.names(&from).into_iter();
                    let children =
                        names.map(|name| (path::join(&from, &name), path::join(&to, &name)));
                    pending.extend(children.filter(|(child, _)| !self.is_excluded(child, fixed)));
                }
                Err(_) => staged.hide(to),
            }
        }
    }

    /// A pattern may give the path from the source's root or from `fixed`, or just the name.
    fn is_excluded(&self, path: &str, fixed: &str) -> bool {
        self.excluded.iter().any(|(glob, is_name)| {
            glob.is_match(path)
                || path::below(path, fixed).is_some_and(|below| glob.is_match(below))
                || *is_name && glob.is_match(path::file_name(path))
        })
    }
}
