//! A folder of plain manifests.

use super::{Source, failed, nothing};
use crate::deploy::argo::glob::{Glob, Syntax};
use crate::deploy::argo::is_true;
use crate::deploy::sops;
use crate::fleet::{Render, State};
use crate::kustomize::{BuildError, Built};
use crate::limits;
use crate::repo::{File, ReadError, path};
use crate::text::Text;
use crate::yaml::{self, Dialect, Node};

/// The files that the options under `directory` take.
pub struct Selection {
    recurses: bool,
    include: Option<Glob>,
    exclude: Option<Glob>,
}

impl Selection {
    pub fn new(options: Option<&Node>) -> Self {
        let glob = |key| {
            let pattern = options?.get(key)?.text().filter(|pattern| !pattern.is_empty())?;
            Some(Glob::new(pattern, Syntax::Loose))
        };
        let recurses = options.is_some_and(|options| is_true(options, &["recurse"]));
        Self { recurses, include: glob("include"), exclude: glob("exclude") }
    }

    /// Whether every option is at its zero value, so that Argo CD drops them all.
    pub fn is_default(options: &Node) -> bool {
        !options.any_scalar(&|scalar| !matches!(scalar.text.as_str(), "" | "false" | "null"))
    }

    /// Whether a path below the folder is looked at.
    pub fn reaches(&self, below: &str) -> bool {
        self.recurses || !below.contains('/')
    }

    pub fn takes(&self, below: &str) -> bool {
        self.reaches(below)
            && (path::is_yaml_or_json(below) || below.ends_with(".jsonnet"))
            && !self.exclude.as_ref().is_some_and(|glob| glob.matches(below))
            && self.include.as_ref().is_none_or(|glob| glob.matches(below))
    }
}

impl Source<'_> {
    pub(super) fn directory(&self, folder: &Text) -> Render {
        let selection = Selection::new(self.node.get("directory"));
        let files = self.renderer.side.snapshot.paths_under(folder).iter();
        let files: Vec<&Text> = files
            .filter(|file| path::below(file, folder).is_some_and(|at| selection.takes(at)))
            .collect();
        let mut render = self.read_all(&files, folder).unwrap_or_else(failed);
        render.reads.extend(files.into_iter().cloned());
        render.scans.push(folder.clone());
        render
    }

    fn read_all(&self, files: &[&Text], folder: &Text) -> Result<Render, BuildError> {
        let mut render = nothing();
        for &path in files {
            let file = match self.tree().read(path) {
                Ok(file) => file,
                Err(ReadError::IsFolder | ReadError::NotFound) => continue,
                Err(why) => {
                    return Err(BuildError::new(self.origin_of("path"), format!("`{path}` {why}")));
                }
            };
            if file.text().contains("+argocd:skip-file-rendering") {
                continue;
            }
            if !path.ends_with(".jsonnet") {
                render.objects.extend(
                    manifests(&file)?.into_iter().map(|node| sops::open(Built::from(node))),
                );
            } else if render.is_complete() {
                let libraries =
                    self.node.at(&["directory", "jsonnet", "libs"]).map_or(&[][..], Node::items);
                let paths =
                    libraries.iter().map(|at| path::join("", at.written())).chain([folder.clone()]);
                let reason = "This source has jsonnet, which kcheck does not run.";
                render.omissions.push(self.omission("path", reason.into(), paths.collect()));
                render.state = State::Partial;
            }
            // A link stands for the file that it leads to.
            render.reads.extend((file.path != *path).then(|| file.path.clone()));
            if render.objects.len() > limits::BUILD_OBJECTS {
                let message = format!(
                    "the folder has more than the limit of {} objects",
                    limits::BUILD_OBJECTS
                );
                return Err(BuildError::new(self.origin_of("path"), message));
            }
        }
        Ok(render)
    }
}

/// The objects in a file. YAML whose first document is no object is passed over, as a values file
/// must be, unless its text looks like a manifest.
pub fn manifests(file: &File) -> Result<Vec<Node>, BuildError> {
    let is_object = |document: &Node| !document.text_at(&["kind"]).is_empty();
    let looks_like_one = file.path.ends_with(".json")
        || ["apiVersion:", "kind:", "metadata:"].iter().all(|word| file.text().contains(word));
    let mut documents = match yaml::load(file, Dialect::Config) {
        Ok(documents) => documents,
        Err(error) => {
            let first = yaml::Source::file(file).and_then(|source| source.first(Dialect::Config));
            let starts_well = first.is_ok_and(|first| first.documents.iter().any(is_object));
            return if looks_like_one || starts_well { Err(error.into()) } else { Ok(Vec::new()) };
        }
    };
    documents.retain(|document| !document.is_null());
    match documents.iter().position(|document| !is_object(document)) {
        Some(0) if !looks_like_one => return Ok(Vec::new()),
        Some(index) => {
            let document = &documents[index];
            let origin =
                document.entries().first().map_or(document.origin, |entry| entry.key_origin);
            let help = "Give it a `kind`, or leave the file out with `directory.exclude`.";
            return Err(BuildError::new(origin, "this document has no `kind`").help(help));
        }
        None => {}
    }
    Ok(documents.into_iter().flat_map(unwrapped).collect())
}

/// The objects that a document is, or lists.
pub fn unwrapped(document: Node) -> Vec<Node> {
    match document.get("items") {
        Some(items) if items.as_list().is_some() || items.is_null() => items.items().to_vec(),
        _ => vec![document],
    }
}
