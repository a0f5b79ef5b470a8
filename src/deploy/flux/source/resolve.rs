//! Decides whether a source is this repository. Nothing in git says so outright, but the root's
//! source is, and so is any other with the same address and branch.

use std::sync::Arc;

use super::artifact::{Artifact, ArtifactTree, Checkout, Layout};
use super::generator::{Generator, is_generator};
use super::ignore::IgnoreFiles;
use super::{Revision, SOURCE_GROUP, copy};
use crate::deploy::flux::{Kustomization, Root};
use crate::deploy::options::Stated;
use crate::deploy::{Lookups, Side};
use crate::fleet::{Catalog, Object};
use crate::kube::ObjectId;
use crate::kustomize::BuildError;
use crate::limits;
use crate::repo::{Origin, Tree, path};
use crate::text::{HashMap, Text};
use crate::yaml::Node;

type Resolved = Result<Arc<Artifact>, Unavailable>;

/// Why a Kustomization has no files to build.
#[derive(Clone, PartialEq)]
pub enum Unavailable {
    /// They are not known, for a reason given in whole sentences.
    Unknown(String),
    /// The source lists a folder under `sparseCheckout` that does not exist.
    NoSparseFolder(Text, Origin),
    /// The cluster's folder has moved here, and only the root that was in it could have said so.
    Moved(Text),
    GeneratorFails(Box<BuildError>),
}

pub struct Sources<'a> {
    side: Side<'a>,
    entry: &'a Root,
    ignore_files: &'a IgnoreFiles,
    resolved: HashMap<ObjectId, Resolved>,
    /// The artifacts of each generator, by name.
    generated: HashMap<ObjectId, Result<HashMap<Text, Resolved>, Unavailable>>,
    /// How many generators are waiting for one another's artifacts.
    depth: usize,
}

impl<'a> Sources<'a> {
    pub(in crate::deploy::flux) fn new(
        side: Side<'a>,
        entry: &'a Root,
        ignore_files: &'a IgnoreFiles,
    ) -> Self {
        let (resolved, generated) = Default::default();
        Self { side, entry, ignore_files, resolved, generated, depth: 0 }
    }

    /// Enters a source, or a generator under the name of each source that it makes.
    pub(in crate::deploy::flux) fn catalogue(
        &self,
        Object { id, node, .. }: &Object,
        catalog: &mut Catalog,
    ) {
        if id.group == SOURCE_GROUP {
            catalog.insert(id.clone(), node);
        } else if is_generator(id) {
            // Which source a pattern looks in is not settled yet, so the root's stands in.
            let generator = Generator(node);
            let looks_in = generator.path_pattern().map(|(alias, _)| alias);
            let tree = looks_in.and_then(|_| self.checkout(&self.entry.source_root, None).ok());
            let tree = tree.map(|artifact| ArtifactTree::new(self.side.snapshot, artifact));
            for name in generator.names(tree.as_ref().map(|tree| tree as &dyn Tree)) {
                catalog.insert(
                    ObjectId::new(SOURCE_GROUP, "ExternalArtifact", &id.namespace, &name),
                    node,
                );
            }
            catalog.hides_units |= generator
                .sources()
                .any(|(alias, source)| Some(alias) == looks_in && source != self.entry.source_id);
        }
    }

    /// The files that a Kustomization builds from.
    pub(in crate::deploy::flux) fn artifact_of(
        &mut self,
        kustomization: &Kustomization,
        lookups: &mut Lookups,
    ) -> Resolved {
        let Root { moved_to, folder, kustomization: root, .. } = self.entry;
        if let Some(new) = moved_to
            && kustomization.id == root.id
            && self.side.snapshot.entry(folder).is_none()
        {
            return Err(Unavailable::Moved(new.clone()));
        }
        let source = kustomization
            .source()
            .ok_or_else(|| Unavailable::Unknown("The Kustomization names no source.".into()))?;
        self.resolve(&source.id, lookups)
    }

    pub(super) fn resolve(&mut self, id: &ObjectId, lookups: &mut Lookups) -> Resolved {
        if let Some(known) = self.resolved.get(id) {
            return known.clone();
        }
        let object = self.definition(id, lookups);
        let resolved = match (self.side.options.source(id), &object) {
            (Stated::Folder(root), _) => self.checkout(root, object.as_ref()),
            (Stated::AnotherRepository, _) => {
                Err(Unavailable::Unknown(format!("`{id}` is another repository.")))
            }
            (Stated::Nothing, Some(generator)) if is_generator(&ObjectId::of(generator)) => {
                self.generated(id, generator, lookups)
            }
            (Stated::Nothing, _) if self.is_this_repository(id, object.as_ref(), lookups) => {
                self.checkout(&self.entry.source_root, object.as_ref())
            }
            (Stated::Nothing, Some(_)) => {
                Err(elsewhere(id, "is another repository, or another revision of this one"))
            }
            (Stated::Nothing, None) => Err(elsewhere(id, "is not defined in this repository")),
        };
        // A source that fails stays in the cluster, even if it stops the unit that applied it.
        if let (Err(Unavailable::NoSparseFolder(..)), Some(object)) = (&resolved, &object) {
            lookups.current.insert(id.clone(), object);
        }
        self.resolved.insert(id.clone(), resolved.clone());
        resolved
    }

    fn definition(&self, id: &ObjectId, lookups: &mut Lookups) -> Option<Node> {
        let declared = self.entry.source.as_ref().filter(|_| *id == self.entry.source_id);
        lookups.get(id).or_else(|| declared.cloned())
    }

    fn is_this_repository(
        &self,
        id: &ObjectId,
        object: Option<&Node>,
        lookups: &mut Lookups,
    ) -> bool {
        let root = &self.entry.source_id;
        let Some(object) = object.filter(|_| id != root) else {
            // A copy of the root's source in another namespace is as good a guess as there is.
            return (&id.kind, &id.name) == (&root.kind, &root.name);
        };
        let Some(root) = self.definition(root, lookups) else { return false };
        let [theirs, ours] =
            [object, &root].map(|source| address(source.text_at(&["spec", "url"])));
        !ours.is_empty() && theirs == ours && follows_same_revision(object, &root)
    }

    fn checkout(&self, root: &Text, source: Option<&Node>) -> Resolved {
        let field = |key| source.and_then(|source| source.at(&["spec", key]));
        let items = |key| field(key).map_or(&[][..], Node::items).iter();
        let ignore = match field("ignore").and_then(Node::as_str) {
            Some(patterns) => self.ignore_files.and(root, patterns),
            None => self.ignore_files.clone(),
        };
        let inside = |folder: &str| path::join("", folder.trim_start_matches('/'));
        let mut only = Vec::new();
        let is_known = !items("sparseCheckout").any(Node::is_unknown);
        for listed in items("sparseCheckout").filter(|_| is_known) {
            let folder = inside(listed.written());
            if self.side.snapshot.entry(&path::join(root, &folder)).is_none() {
                return Err(Unavailable::NoSparseFolder(folder, listed.origin));
            }
            only.push(folder);
        }
        let foreign = items("include").map(|include| match include.text_at(&["toPath"]) {
            "" => inside(include.text_at(&["repository", "name"])),
            folder => inside(folder),
        });
        let is_git = source.is_some_and(|source| source.text_at(&["kind"]) == "GitRepository");
        let recurses = field("recurseSubmodules").is_some_and(|at| at.as_bool() != Some(false));
        let checkout =
            Checkout { root: root.clone(), ignore, only, has_submodules: recurses || !is_git };
        Ok(Arc::new(Artifact { layout: Layout::Checkout(checkout), foreign: foreign.collect() }))
    }

    fn generated(&mut self, id: &ObjectId, generator: &Node, lookups: &mut Lookups) -> Resolved {
        let key = ObjectId::of(generator);
        if !self.generated.contains_key(&key) {
            // What leads back here, or through too many others, counts as another repository.
            self.generated.insert(key.clone(), Ok(HashMap::default()));
            if self.depth < limits::UNIT_DEPTH {
                self.depth += 1;
                let artifacts = self.run(Generator(generator), lookups);
                self.depth -= 1;
                self.generated.insert(key.clone(), artifacts);
            }
        }
        let artifacts = self.generated[&key].as_ref().map_err(Clone::clone)?;
        artifacts
            .get(&id.name)
            .cloned()
            .unwrap_or_else(|| Err(elsewhere(id, "is made from another repository")))
    }

    /// A generator stops at the first artifact that fails, and leaves the later ones as they were.
    fn run(
        &mut self,
        generator: Generator,
        lookups: &mut Lookups,
    ) -> Result<HashMap<Text, Resolved>, Unavailable> {
        let mut trees = HashMap::default();
        for (alias, source) in generator.sources() {
            match self.resolve(&source, lookups) {
                Ok(artifact) => {
                    drop(trees.insert(alias, ArtifactTree::new(self.side.snapshot, artifact)))
                }
                Err(Unavailable::Unknown(_)) => {}
                Err(fault) => return Err(fault),
            }
        }
        let fails = |error| Unavailable::GeneratorFails(Box::new(error));
        let matched = generator.path_pattern().and_then(|(alias, _)| trees.get(alias));
        let mut artifacts = HashMap::default();
        let mut last: Option<Resolved> = None;
        for output in generator.outputs(matched.map(|tree| tree as &dyn Tree)).map_err(fails)? {
            let fault = last.filter(Result::is_err);
            let made = fault
                .unwrap_or_else(|| copy::assemble(&output, &trees).map(Arc::new).map_err(fails));
            last = Some(made.clone());
            artifacts.insert(output.name, made);
        }
        Ok(artifacts)
    }
}

fn elsewhere(id: &ObjectId, what: &str) -> Unavailable {
    Unavailable::Unknown(format!(
        "`{id}` {what}, so what is applied from it is not known. If it holds these files, name its \
         folder under `sources` in .kcheck.yaml."
    ))
}

/// A repository's address without what differs between its SSH and HTTPS forms.
fn address(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let rest = rest.split_once('@').map_or(rest, |(_, rest)| rest);
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = host.split(':').next().unwrap_or(host);
    let path = path.trim_end_matches('/').trim_end_matches(".git");
    [host, path].join("/").trim_matches('/').to_lowercase()
}

/// A source that is pinned, or follows another branch, does not see this change.
fn follows_same_revision(source: &Node, root: &Node) -> bool {
    match (Revision::of(source), Revision::of(root)) {
        (Some(theirs), Some(ours)) => theirs == ours,
        (Some(theirs), None) => theirs.is_usual_default(),
        (None, _) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn transports_do_not_change_the_address() {
        let https = address("https://git.example.com/Acme/fleet.git/");
        assert_eq!(address("ssh://git@git.example.com:22/acme/fleet"), https);
        assert_ne!(address("https://git.example.com/acme/fleet-apps"), https);
    }
}
