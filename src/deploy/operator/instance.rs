//! A FluxInstance, and the source and root Kustomization that the operator makes from it.

use serde_json::json;

use super::GROUP;
use crate::deploy::flux::{self, Kustomization, Release, SOURCE_GROUP};
use crate::deploy::unknown;
use crate::kube::{ObjectId, Version};
use crate::kustomize;
use crate::repo::{Origin, Tree};
use crate::yaml::{self, Dialect, Entry, Node, Value};

const DEFAULT_NAMESPACE: &str = "flux-system";

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub id: ObjectId,
    /// Values for the flux-instance chart are given the shape of the object that they make.
    pub node: Node,
}

impl Instance {
    /// Finds instances at any depth: in a HelmRelease, a ResourceSet, a values file or a ConfigMap.
    pub fn all_in(document: &Node) -> Vec<Self> {
        let mut found = Vec::new();
        collect(document, &mut found, &|text, origin| {
            let documents = yaml::load_text(text, origin, Dialect::Config).unwrap_or_default();
            let mut inner = Vec::new();
            documents.iter().for_each(|document| collect(document, &mut inner, &|_, _| Vec::new()));
            inner
        });
        found
    }

    pub fn new(node: &Node) -> Self {
        let mut id = ObjectId { group: GROUP.into(), ..ObjectId::of(node) };
        if id.namespace.is_empty() {
            id.namespace = DEFAULT_NAMESPACE.into();
        }
        Self { id, node: node.clone() }
    }

    fn of_values(values: &Entry) -> Self {
        let head = json!({
            "apiVersion": format!("{GROUP}/v1"),
            "kind": "FluxInstance",
            "metadata": {"name": "flux", "namespace": DEFAULT_NAMESPACE},
        });
        Self::new(&Node::from_json(&head, values.key_origin).with("spec", values.value.clone()))
    }

    pub fn origin(&self) -> Origin {
        self.node.origin_at(&["metadata", "name"]).unwrap_or(self.node.origin)
    }

    fn sync(&self, key: &str) -> Option<&Node> {
        self.node
            .at(&["spec", "sync", key])
            .filter(|value| !value.written().is_empty() && !value.is_null())
    }

    /// Whether it makes a root.
    pub fn syncs(&self) -> bool {
        self.sync("path").or(self.sync("url")).is_some()
    }

    pub fn with_path(&self, path: &str) -> Self {
        let mut own = self.clone();
        if let Some(written) =
            own.node.get_mut("spec").and_then(|at| at.get_mut("sync")?.get_mut("path"))
        {
            *written = Node::string(path, written.origin);
        }
        own
    }

    /// The newest release that its range admits.
    pub fn flux_version(&self) -> Option<Release> {
        Release::newest_in(self.node.text_at(&["spec", "distribution", "version"]))
    }

    pub fn strict_gate(&self) -> Option<bool> {
        self.patches().iter().find_map(|entry| flux::strict_gate(entry.text_at(&["patch"])))
    }

    fn patches(&self) -> &[Node] {
        self.node.at(&["spec", "kustomize", "patches"]).map_or(&[], Node::items)
    }

    /// The root and its source. Most patches are for the controllers and fail here, so each is
    /// applied alone.
    pub fn objects(&self, tree: &dyn Tree) -> Vec<Node> {
        self.patches().iter().fold(self.unpatched(), |objects, entry| {
            kustomize::patch_objects(tree, objects.clone(), std::slice::from_ref(entry))
                .unwrap_or(objects)
        })
    }

    fn unpatched(&self) -> Vec<Node> {
        let written = |key| self.node.origin_at(&["spec", "sync", key]);
        let Some(origin) = written("path").or(written("url")).filter(|_| self.syncs()) else {
            return Vec::new();
        };
        let text = |key, default| self.sync(key).map_or(default, Node::written);
        let namespace = self.id.namespace.as_str();
        let id = ObjectId::new(
            SOURCE_GROUP,
            text("kind", "GitRepository"),
            namespace,
            text("name", namespace),
        );
        vec![Kustomization::root(&id.name, &id, text("path", ""), origin), self.source(&id, origin)]
    }

    fn source(&self, id: &ObjectId, origin: Origin) -> Node {
        // An installer may fill in what the file leaves out.
        let field = |key: &str| {
            let missing = || Node::string(format!("${{{key}}}"), origin);
            let mut value = self.sync(key).cloned().unwrap_or_else(missing);
            unknown::mark(&mut value, &unknown::is_placeholder);
            value
        };
        let revision = |key| Node::map(vec![Entry::new(key, field("ref"))], field("ref").origin);
        let (fields, stable_from) = match id.kind.as_str() {
            "Bucket" => ([("endpoint", field("url")), ("bucketName", field("ref"))], Version(2, 4)),
            "OCIRepository" => ([("url", field("url")), ("ref", revision("tag"))], Version(2, 6)),
            _ => ([("url", field("url")), ("ref", revision("name"))], Version(2, 0)),
        };
        let version = if self.flux_version().is_some_and(|at| at.line < stable_from) {
            "v1beta2"
        } else {
            "v1"
        };
        let head = json!({
            "apiVersion": format!("{SOURCE_GROUP}/{version}"),
            "kind": id.kind,
            "metadata": {"name": id.name, "namespace": id.namespace},
        });
        let fields = fields.into_iter().chain([("interval", Node::string("1m", origin))]);
        let spec = Node::map(fields.map(|(key, value)| Entry::new(key, value)).collect(), origin);
        Node::from_json(&head, origin).with("spec", spec)
    }
}

fn collect(
    node: &Node,
    found: &mut Vec<Instance>,
    in_text: &dyn Fn(&str, Origin) -> Vec<Instance>,
) {
    if node.text_at(&["kind"]) == "FluxInstance" && node.get("spec").is_some() {
        return found.push(Instance::new(node));
    }
    let is_instance = |values: &&Entry| {
        ["sync", "distribution"].iter().any(|key| values.value.get(key).is_some())
    };
    if let Some(values) = node.entry("instance").filter(is_instance) {
        return found.push(Instance::of_values(values));
    }
    match &node.value {
        Value::Scalar(scalar) if scalar.text.contains("nstance") && scalar.text.contains('\n') => {
            found.extend(in_text(&scalar.text, node.origin));
        }
        Value::Scalar(_) => {}
        Value::List(items) => items.iter().for_each(|item| collect(item, found, in_text)),
        Value::Map(map) => {
            map.entries.iter().for_each(|entry| collect(&entry.value, found, in_text))
        }
    }
}
