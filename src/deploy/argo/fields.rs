//! Argo CD's own kinds as CRDs.

use std::sync::{Arc, LazyLock};

use crate::deploy::described;
use crate::kube::Crds;
use crate::repo::Origin;
use crate::yaml::Node;

pub static KINDS: LazyLock<Arc<Crds>> = LazyLock::new(|| {
    let kinds = ["Application", "ApplicationSet", "AppProject"];
    described::crds("Argo CD", "argoproj.io/v1alpha1", &kinds, include_str!("fields.yaml"))
});

/// A set's template as the API server stores it: without the fields that it does not have.
pub fn stored_template(template: &Node) -> Node {
    static TYPES: LazyLock<Node> = LazyLock::new(|| described::types(include_str!("fields.yaml")));
    described::pruned(template, &Node::string("template", Origin::NONE), &TYPES)
}
