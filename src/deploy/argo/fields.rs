//! Argo CD's own kinds as CRDs, made from the short description in `fields.yaml`.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value as Json, json};

use super::GROUP;
use crate::kube::Crds;
use crate::repo::Origin;
use crate::yaml::{self, Dialect, Node};

pub fn described() -> Arc<Crds> {
    static CRDS: LazyLock<Arc<Crds>> = LazyLock::new(|| {
        let types = yaml::load_text(include_str!("fields.yaml"), Origin::NONE, Dialect::Config);
        let types = types.expect("the description is YAML").remove(0);
        let crds = ["Application", "ApplicationSet", "AppProject"].map(|kind| {
            let schema = schema(&Node::string(kind, Origin::NONE), &types);
            let versions = json!([{"name": "v1alpha1", "served": true, "schema": {"openAPIV3Schema": schema}}]);
            let spec = json!({"group": GROUP, "names": {"kind": kind}, "scope": "Namespaced", "versions": versions});
            Node::from_json(&json!({"apiVersion": "apiextensions.k8s.io/v1", "spec": spec}), Origin::NONE)
        });
        Arc::new(Crds::described("Argo CD", &crds))
    });
    Arc::clone(&CRDS)
}

fn schema(described: &Node, types: &Node) -> Json {
    match (described.written(), described.items()) {
        ("", [item]) => json!({"type": "array", "items": schema(item, types)}),
        ("", _) => {
            let fields = described.entries().iter();
            let fields: Map<_, _> =
                fields.map(|field| (field.key.to_string(), schema(&field.value, types))).collect();
            json!({"type": "object", "properties": fields})
        }
        ("any", _) => json!({"x-kubernetes-preserve-unknown-fields": true}),
        ("strings", _) => json!({"type": "object", "additionalProperties": {"type": "string"}}),
        (name, _) => {
            types.get(name).map_or_else(|| json!({"type": name}), |named| schema(named, types))
        }
    }
}
