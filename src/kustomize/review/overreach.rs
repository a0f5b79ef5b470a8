//! A merge patch that names one object, under a target that selects others of its kind too.

use crate::kube::ObjectId;
use crate::kustomize::config::Selector;
use crate::kustomize::object::Resource;
use crate::repo::Origin;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Overreach {
    pub target: Origin,
    /// Where the patch has the name.
    pub name: Origin,
    pub named: ObjectId,
    pub others: Vec<ObjectId>,
}

impl Overreach {
    /// A target with a pattern or with labels says that it is for many, whatever the patch's name.
    pub(in crate::kustomize) fn of(
        patch: &Node,
        target: &Selector,
        selected: &[&Resource],
    ) -> Option<Self> {
        if selected.len() < 2 || !target.name.is_empty() || target.has_metadata() {
            return None;
        }
        let (kind, name) = (patch.text_at(&["kind"]), patch.get("metadata")?.entry("name")?);
        let is_named = |object: &&&Resource| {
            object.ids().any(|id| id.kind == kind && id.name == name.value.written())
        };
        let named = ObjectId::of(selected.iter().find(is_named)?.node());
        let others = selected.iter().filter(|object| !is_named(object));
        let others = others.map(|object| ObjectId::of(object.node())).collect();
        Some(Self { target: target.origin, name: name.origin(), named, others })
    }
}
