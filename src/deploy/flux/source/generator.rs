//! The artifacts that an ArtifactGenerator copies together from other sources.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobMatcher};

use super::artifact::{Artifact, ArtifactTree, Layout};
use crate::repo::{Located, Tree, path};
use crate::text::{HashMap, Text};
use crate::yaml::Node;

/// One entry of `spec.artifacts`. `sources` has the aliases that stand for this repository.
pub fn assemble(output: &Node, sources: &HashMap<&str, ArtifactTree>) -> Artifact {
    let mut copies = BTreeMap::new();
    let mut foreign = Vec::new();
    for operation in output.get("copy").map_or(&[][..], Node::items) {
        let (alias, from) = split_alias(operation.text_at(&["from"]));
        let (_, to) = split_alias(operation.text_at(&["to"]));
        let is_plain_copy = matches!(operation.text_at(&["strategy"]), "" | "Overwrite");
        let Some(source) = sources.get(alias).filter(|_| is_plain_copy) else {
            copies.remove(&path::join("", to));
            foreign.push(path::join("", to));
            continue;
        };
        let excluded = operation.get("exclude").map_or(&[][..], Node::items).iter();
        let excluded: Vec<_> = excluded.filter_map(|pattern| glob(pattern.as_str()?)).collect();
        for Copy { inside, destination } in select(source, from, to) {
            let forms = [&inside, &destination]
                .map(Text::as_str)
                .into_iter()
                .chain([path::file_name(&inside)]);
            if !forms.into_iter().any(|form| excluded.iter().any(|pattern| pattern.is_match(form)))
            {
                copies.extend(source.repository_path(&inside).map(|file| (destination, file)));
            }
        }
    }
    Artifact { layout: Layout::Copies(copies), foreign }
}

struct Copy {
    inside: Text,
    destination: Text,
}

/// As with `cp`: a folder lands below the destination under its own name, and the matches of a
/// pattern keep their paths from its first wildcard on.
fn select(source: &ArtifactTree, from: &str, to: &str) -> Vec<Copy> {
    let from = path::join("", from);
    let place = |inside: &str, below: &str| {
        let destination = path::join(to, path::below(inside, below)?);
        Some(Copy { inside: inside.into(), destination })
    };
    if let Some(wildcard) = from.find(['*', '?', '[', '{']) {
        let fixed = path::parent(&from[..=wildcard]);
        let pattern = (path::below(&from, fixed) != Some("**")).then(|| glob(&from));
        let matches = |inside: &&str| match &pattern {
            Some(pattern) => pattern.as_ref().is_some_and(|pattern| pattern.is_match(inside)),
            None => true,
        };
        let files = source.files_under(fixed).map(|(inside, _)| inside).filter(matches);
        return files.filter_map(|inside| place(inside, fixed)).collect();
    }
    match source.locate(&from) {
        Ok(Located::Folder(_)) => source
            .files_under(&from)
            .filter_map(|(inside, _)| place(inside, path::parent(&from)))
            .collect(),
        Ok(Located::File(_)) if to.is_empty() || to.ends_with('/') => {
            Vec::from_iter(place(&from, path::parent(&from)))
        }
        Ok(Located::File(_)) => vec![Copy { inside: from, destination: path::join("", to) }],
        Err(_) => Vec::new(),
    }
}

/// `@alias/path` as its two parts.
fn split_alias(reference: &str) -> (&str, &str) {
    let reference = reference.trim_start_matches('@');
    reference.split_once('/').unwrap_or((reference, ""))
}

fn glob(pattern: &str) -> Option<GlobMatcher> {
    Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
}
