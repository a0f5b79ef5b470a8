//! A FluxInstance, wherever the repository has it.

use serde_json::json;

use super::GROUP;
use crate::deploy::flux::{self, Release};
use crate::kube::ObjectId;
use crate::repo::{Origin, path};
use crate::text::{Text, nearest};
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

    pub(super) fn sync(&self, key: &str) -> Option<&Node> {
        self.node
            .at(&["spec", "sync", key])
            .filter(|value| !value.written().is_empty() && !value.is_null())
    }

    pub(super) fn path(&self) -> Option<Text> {
        Some(path::join("", self.node.at(&["spec", "sync", "path"])?.written()))
    }

    /// Whether it makes no root, and not for a slip that the server would refuse.
    pub fn lacks_sync(&self) -> bool {
        let keys =
            || self.node.get("spec").into_iter().flat_map(Node::entries).map(|at| at.key.as_str());
        self.node.at(&["spec", "sync"]).is_none_or(Node::is_null)
            && nearest("sync", keys()).is_none()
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

    /// Where it is told to refuse a source in another namespace.
    pub fn multitenant(&self) -> Option<Origin> {
        const KEYS: &[&str] = &["spec", "cluster", "multitenant"];
        self.node
            .origin_at(KEYS)
            .filter(|_| self.node.at(KEYS).and_then(Node::as_bool) == Some(true))
    }

    pub(super) fn patches(&self) -> &[Node] {
        self.node.at(&["spec", "kustomize", "patches"]).map_or(&[], Node::items)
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
