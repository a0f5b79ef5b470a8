//! The labels and annotations that Flux sets on each object after the build.

use super::{GROUP, Kustomization};
use crate::repo::Origin;
use crate::yaml::{Entry, Node};

pub fn set_common_metadata(object: &mut Node, common: Option<&Node>) {
    for key in ["labels", "annotations"] {
        set_metadata(
            object,
            key,
            common.and_then(|common| common.get(key)).map_or(&[], Node::entries),
        );
    }
}

impl Kustomization {
    pub fn with_owner_labels(&self, object: &Node) -> Node {
        let label = |key, value: &str| {
            Entry::new(format!("{GROUP}/{key}"), Node::string(value, Origin::NONE))
        };
        let mut object = object.clone();
        set_metadata(
            &mut object,
            "labels",
            &[label("name", &self.id.name), label("namespace", &self.id.namespace)],
        );
        object
    }
}

/// `key` is `labels` or `annotations`.
pub fn set_metadata(object: &mut Node, key: &str, entries: &[Entry]) {
    let Some(first) = entries.first() else { return };
    let Some(metadata) = object.get_mut("metadata").and_then(Node::as_map_mut) else { return };
    let own = metadata.entry(key).map(|entry| &entry.value).filter(|own| own.as_map().is_some());
    let mut merged = own.cloned().unwrap_or_else(|| Node::map(Vec::new(), first.key_origin));
    if let Some(map) = merged.as_map_mut() {
        entries.iter().for_each(|entry| map.set(&entry.key, entry.value.clone()));
    }
    metadata.set(key, merged);
}
