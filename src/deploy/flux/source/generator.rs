//! The artifacts that an ArtifactGenerator asks for: those it lists, or those for each folder that
//! its `pathPattern` matches.

use regex::Regex;

use super::SOURCE_GROUP;
use crate::kube::ObjectId;
use crate::kustomize::BuildError;
use crate::limits;
use crate::repo::{Located, Origin, Tree, path};
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

pub fn is_generator(id: &ObjectId) -> bool {
    id.is("source.extensions.fluxcd.io", "ArtifactGenerator")
}

#[derive(Clone, Copy)]
pub struct Generator<'a>(pub &'a Node);

/// One artifact to make.
pub struct Output<'a> {
    pub name: Text,
    origin: Origin,
    pub copies: &'a [Node],
    /// Each `{name}` of the pattern, with the part of the folder's path that it stands for.
    captures: Vec<(String, String)>,
}

impl<'a> Generator<'a> {
    fn items(self, key: &str) -> &'a [Node] {
        self.0.at(&["spec", key]).map_or(&[], Node::items)
    }

    /// Each alias, with the source that it stands for.
    pub fn sources(self) -> impl Iterator<Item = (&'a str, ObjectId)> {
        self.items("sources").iter().map(move |source| {
            let namespaces =
                [source.text_at(&["namespace"]), self.0.text_at(&["metadata", "namespace"])];
            let namespace =
                namespaces.into_iter().find(|at| !at.is_empty()).unwrap_or("flux-system");
            let (kind, name) = (source.text_at(&["kind"]), source.text_at(&["name"]));
            (source.text_at(&["alias"]), ObjectId::new(SOURCE_GROUP, kind, namespace, name))
        })
    }

    /// The alias of the source in which `pathPattern` looks, and the pattern.
    pub fn path_pattern(self) -> Option<(&'a str, &'a str)> {
        Some(self.0.text_at(&["spec", "pathPattern"]))
            .filter(|text| !text.is_empty())
            .map(split_alias)
    }

    /// `tree` is that of the pattern's source, if it is this repository.
    pub fn outputs(self, tree: Option<&dyn Tree>) -> Result<Vec<Output<'a>>, BuildError> {
        let outputs: Vec<Output> = self.unchecked_outputs(tree).collect();
        let mut names = HashSet::default();
        for Output { name, origin, captures, .. } in &outputs {
            if name.contains('{') && !name.contains("${") && !captures.is_empty() {
                let message = "this name has a capture that `pathPattern` does not define";
                return Err(BuildError::new(*origin, message).help("Correct the name in braces."));
            }
            if !names.insert(name) {
                let message = format!("the ArtifactGenerator makes two artifacts named `{name}`");
                return Err(BuildError::new(*origin, message).help("Give each a name of its own."));
            }
        }
        Ok(outputs)
    }

    pub fn names(self, tree: Option<&dyn Tree>) -> impl Iterator<Item = Text> + use<'a> {
        self.unchecked_outputs(tree).map(|output| output.name)
    }

    fn unchecked_outputs(
        self,
        tree: Option<&dyn Tree>,
    ) -> impl Iterator<Item = Output<'a>> + use<'a> {
        let matches = match (self.path_pattern(), tree) {
            (None, _) => vec![Vec::new()],
            (Some((_, pattern)), Some(tree)) => matching_folders(tree, pattern),
            (Some(_), None) => Vec::new(),
        };
        let outputs = matches.into_iter().flat_map(move |captures| {
            self.items("artifacts").iter().map(move |artifact| Output {
                name: fill(artifact.text_at(&["name"]), &captures).to_lowercase().into(),
                origin: artifact.origin_at(&["name"]).unwrap_or(artifact.origin),
                copies: artifact.get("copy").map_or(&[], Node::items),
                captures: captures.clone(),
            })
        });
        outputs.take(limits::CLUSTER_UNITS)
    }
}

impl Output<'_> {
    pub fn fill(&self, text: &str) -> String {
        fill(text, &self.captures)
    }
}

fn fill(text: &str, captures: &[(String, String)]) -> String {
    captures.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
}

/// The sources that a generator reads, each with a path that it copies, perhaps with wildcards.
pub fn copied_paths(generator: &Node) -> impl Iterator<Item = (ObjectId, Text)> {
    let sources: HashMap<_, _> = Generator(generator).sources().collect();
    let artifacts = Generator(generator).items("artifacts").iter();
    let copies = artifacts.flat_map(|artifact| artifact.get("copy").map_or(&[][..], Node::items));
    copies.filter_map(move |copy| {
        let (alias, from) = split_alias(copy.text_at(&["from"]));
        Some((sources.get(alias)?.clone(), path::join("", from.trim_end_matches("**"))))
    })
}

/// `@alias/path` as its two parts.
pub fn split_alias(reference: &str) -> (&str, &str) {
    let reference = reference.trim_start_matches('@');
    reference.split_once('/').unwrap_or((reference, ""))
}

/// The captures of each folder that matches, in the order of the folders.
fn matching_folders(tree: &dyn Tree, pattern: &str) -> Vec<Vec<(String, String)>> {
    let mut found = vec![(Text::default(), Vec::new())];
    for part in pattern.split('/') {
        let Some((names, regex)) = capturing(part) else { return Vec::new() };
        let mut next = Vec::new();
        for (parent, earlier) in found {
            for name in if names.is_empty() { vec![part.into()] } else { tree.names(&parent) } {
                let folder = path::join(&parent, &name);
                if let (Some(values), Ok(Located::Folder(_))) =
                    (regex.captures(&name), tree.locate(&folder))
                {
                    let values =
                        values.iter().skip(1).flatten().map(|value| value.as_str().to_owned());
                    let own = names.iter().cloned().zip(values);
                    next.push((folder, earlier.iter().cloned().chain(own).collect()));
                }
            }
        }
        found = next;
    }
    found.into_iter().map(|(_, captures)| captures).collect()
}

/// The `{name}`s in one part of a pattern, and an expression that captures their values.
fn capturing(part: &str) -> Option<(Vec<String>, Regex)> {
    let (mut names, mut expression, mut rest) = (Vec::new(), String::from("^"), part);
    while let Some((before, after)) = rest.split_once('{') {
        let (name, after) = after.split_once('}')?;
        names.push(format!("{{{name}}}"));
        expression += &(regex::escape(before) + "(.+)");
        rest = after;
    }
    Some((names, Regex::new(&format!("{expression}{}$", regex::escape(rest))).ok()?))
}
