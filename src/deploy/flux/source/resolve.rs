//! Decides whether a source is this repository. Nothing in git says so outright, but the root's
//! source is, and so is any other with the same address and branch.

use std::sync::Arc;

use super::artifact::{Artifact, ArtifactTree, Layout};
use super::ignore::IgnoreFiles;
use super::{SOURCE_GROUP, generator};
use crate::deploy::flux::{Kustomization, Root};
use crate::deploy::options::Stated;
use crate::deploy::{Lookups, Side};
use crate::kube::ObjectId;
use crate::text::{HashMap, Text};
use crate::yaml::Node;

type Resolved = Result<Arc<Artifact>, Unavailable>;

/// Why the files of a source are not known, in whole sentences.
#[derive(Clone, PartialEq)]
pub struct Unavailable(pub String);

pub struct Sources<'a> {
    side: Side<'a>,
    entry: &'a Root,
    ignore_files: &'a IgnoreFiles,
    resolved: HashMap<ObjectId, Resolved>,
}

impl<'a> Sources<'a> {
    pub(in crate::deploy::flux) fn new(
        side: Side<'a>,
        entry: &'a Root,
        ignore_files: &'a IgnoreFiles,
    ) -> Self {
        Self { side, entry, ignore_files, resolved: HashMap::default() }
    }

    /// The files that a Kustomization builds from.
    pub(in crate::deploy::flux) fn artifact_of(
        &mut self,
        kustomization: &Kustomization,
        lookups: &mut Lookups,
    ) -> Resolved {
        let source = kustomization
            .source()
            .ok_or_else(|| Unavailable("The Kustomization names no source.".into()))?;
        self.resolve(&source.id, lookups, true)
    }

    fn resolve(&mut self, id: &ObjectId, lookups: &mut Lookups, may_generate: bool) -> Resolved {
        if let Some(known) = self.resolved.get(id) {
            return known.clone();
        }
        let object = self.definition(id, lookups);
        let resolved = match (self.side.options.source(id), &object) {
            (Stated::Folder(root), _) => Ok(self.folder(root, object.as_ref())),
            (Stated::AnotherRepository, _) => {
                Err(Unavailable(format!("`{id}` is another repository.")))
            }
            (Stated::Nothing, _) if self.is_this_repository(id, object.as_ref(), lookups) => {
                Ok(self.folder(&self.entry.source_root, object.as_ref()))
            }
            (Stated::Nothing, Some(generator))
                if may_generate && generator.text_at(&["kind"]) == "ArtifactGenerator" =>
            {
                Ok(Arc::new(self.generated(id, generator, lookups)))
            }
            (Stated::Nothing, found) => {
                let what = match found {
                    Some(_) => "is another repository, or another revision of this one",
                    None => "is not defined in this repository",
                };
                Err(Unavailable(format!(
                    "`{id}` {what}, so what is applied from it is not known. If it holds these \
                     files, name its folder under `sources` in .kcheck.yaml."
                )))
            }
        };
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

    fn folder(&self, root: &Text, source: Option<&Node>) -> Arc<Artifact> {
        let field = |key| source.and_then(|source| source.at(&["spec", key]));
        let items = |key| field(key).map_or(&[][..], Node::items).iter();
        let ignore = match field("ignore").and_then(Node::as_str) {
            Some(patterns) => self.ignore_files.and(root, patterns),
            None => self.ignore_files.clone(),
        };
        let inside = |folder: &str| crate::repo::path::join("", folder);
        let only = items("sparseCheckout").filter_map(Node::as_str).map(inside).collect();
        let foreign = items("include").map(|include| match include.text_at(&["toPath"]) {
            "" => inside(include.text_at(&["repository", "name"])),
            folder => inside(folder),
        });
        let layout = Layout::Folder { root: root.clone(), ignore, only };
        Arc::new(Artifact { layout, foreign: foreign.collect() })
    }

    fn generated(&mut self, id: &ObjectId, generator: &Node, lookups: &mut Lookups) -> Artifact {
        let items = |key| generator.at(&["spec", key]).map_or(&[][..], Node::items).iter();
        let open = |source: &'_ Node| {
            let namespace = match source.text_at(&["namespace"]) {
                "" => &id.namespace,
                namespace => namespace,
            };
            let (kind, name) = (source.text_at(&["kind"]), source.text_at(&["name"]));
            let source = ObjectId::new(SOURCE_GROUP, kind, namespace, name);
            let artifact = self.resolve(&source, lookups, false).ok()?;
            Some(ArtifactTree::new(self.side.snapshot, artifact))
        };
        let aliases = items("sources").map(|source| source.text_at(&["alias"]));
        let trees = aliases.zip(items("sources").map(open));
        let sources = trees.filter_map(|(alias, tree)| Some((alias, tree?))).collect();
        let output = items("artifacts").find(|output| output.text_at(&["name"]) == id.name);
        generator::assemble(output.unwrap_or(generator), &sources)
    }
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
    let revision = |source: &Node| {
        let fields = source.at(&["spec", "ref"]).map_or(&[][..], Node::entries).iter();
        let mut values = fields.filter_map(|field| field.value.text());
        values.next_back().map(|value| Text::from(value.trim_start_matches("refs/heads/")))
    };
    match (revision(source), revision(root)) {
        (Some(theirs), Some(ours)) => theirs == ours,
        (Some(theirs), None) => matches!(theirs.as_str(), "main" | "master"),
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
