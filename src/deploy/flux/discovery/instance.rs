//! Clusters run by the Flux Operator, whose root Kustomization is made from a FluxInstance.

use serde_json::json;

use super::evidence::Evidence;
use super::root::{Root, root_kustomization};
use crate::deploy::Side;
use crate::deploy::flux::{Kustomization, SOURCE_GROUP, versions};
use crate::kube::ObjectId;
use crate::kustomize;
use crate::repo::File;
use crate::yaml::{self, Dialect, Node, Value};

pub fn entry_points<'a>(side: Side<'a>, evidence: &'a Evidence) -> impl Iterator<Item = Root> + 'a {
    let mut entries = Vec::new();
    for file in &evidence.instance_files {
        let mut instances = Vec::new();
        for document in yaml::load(file, Dialect::Config).unwrap_or_default() {
            collect(&document, true, &mut instances);
        }
        entries.extend(instances.iter().filter_map(|instance| instance.entry_point(side, file)));
    }
    // Where a bootstrap script repeats the values, the copy that Flux itself applies is the fuller.
    entries.sort_by_key(|entry| {
        std::cmp::Reverse(
            entry.kustomization.node().at(&["spec"]).map_or(0, |spec| spec.entries().len()),
        )
    });
    entries.into_iter()
}

struct Instance {
    spec: Node,
    namespace: Option<Node>,
}

/// Finds instances at any depth: in a HelmRelease, a ResourceSet, a values file or a ConfigMap.
fn collect(node: &Node, may_be_text: bool, found: &mut Vec<Instance>) {
    let is_instance = node.text_at(&["kind"]) == "FluxInstance";
    let spec = node.get(if is_instance { "spec" } else { "instance" });
    if let Some(spec) =
        spec.filter(|spec| spec.at(&["sync", "path"]).or(spec.at(&["sync", "url"])).is_some())
    {
        let namespace = node.at(&["metadata", "namespace"]).filter(|_| is_instance).cloned();
        return found.push(Instance { spec: spec.clone(), namespace });
    }
    match &node.value {
        Value::Scalar(scalar) if may_be_text && scalar.text.contains("sync:") => {
            let documents = yaml::load_text(&scalar.text, node.origin, Dialect::Config);
            documents.iter().flatten().for_each(|document| collect(document, false, found));
        }
        Value::Scalar(_) => {}
        Value::List(items) => items.iter().for_each(|item| collect(item, may_be_text, found)),
        Value::Map(map) => {
            map.entries.iter().for_each(|entry| collect(&entry.value, may_be_text, found))
        }
    }
}

impl Instance {
    fn entry_point(&self, side: Side, file: &File) -> Option<Root> {
        let sync = self.spec.get("sync")?;
        let text = |key, default| {
            Some(sync.text_at(&[key])).filter(|text| !text.is_empty()).unwrap_or(default)
        };
        let namespace = self.namespace.as_ref().and_then(Node::as_str).unwrap_or("flux-system");
        let id = ObjectId::new(
            SOURCE_GROUP,
            text("kind", "GitRepository"),
            namespace,
            text("name", namespace),
        );
        let origin = sync.entry("path").or(sync.entry("url"))?.origin();
        let source = json!({
            "apiVersion": format!("{SOURCE_GROUP}/v1"),
            "kind": id.kind,
            "metadata": {"name": id.name, "namespace": id.namespace},
            "spec": {"url": text("url", ""), "ref": {"name": text("ref", "main")}},
        });
        let made = vec![
            root_kustomization(&id.name, &id, text("path", ""), origin),
            Node::from_json(&source, origin),
        ];
        let patches = self.spec.at(&["kustomize", "patches"]).map_or(&[][..], Node::items);
        let patched =
            kustomize::patch_objects(side.snapshot, made.clone(), patches).unwrap_or(made);
        let root = patched.iter().find_map(Kustomization::new)?;
        Some(Root {
            source: patched.into_iter().find(|object| ObjectId::of(object) == id),
            flux: self.spec.text_at(&["distribution", "version"]).parse().ok(),
            strict_gate: versions::strict_gate(file.text()),
            ..Root::declared(side, root, &file.path)?
        })
    }
}
