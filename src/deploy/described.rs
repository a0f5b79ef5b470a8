//! A deployer's own kinds as CRDs, made from a short description of their fields.
//!
//! In a description, a word is a type: a name from the same file, `string`, `boolean`, `integer`,
//! `strings` (a map of them) or `any`. A list of one type is a list of that.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use crate::kube::{Crds, split_api_version};
use crate::repo::Origin;
use crate::yaml::{self, Dialect, Node};

pub fn crds(
    product: &'static str,
    api_version: &str,
    kinds: &[&str],
    description: &str,
) -> Arc<Crds> {
    let types = yaml::load_text(description, Origin::NONE, Dialect::Config);
    let types = types.expect("the description is YAML").remove(0);
    let (group, version) = split_api_version(api_version);
    let crd = |kind: &&str| {
        let schema = json!({"openAPIV3Schema": schema(&Node::string(*kind, Origin::NONE), &types)});
        let versions = json!([{"name": version, "served": true, "schema": schema}]);
        let spec = json!({"group": group, "names": {"kind": kind}, "scope": "Namespaced", "versions": versions});
        Node::from_json(
            &json!({"apiVersion": "apiextensions.k8s.io/v1", "spec": spec}),
            Origin::NONE,
        )
    };
    Arc::new(Crds::described(product, &kinds.iter().map(crd).collect::<Vec<_>>()))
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
