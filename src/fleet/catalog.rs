//! The objects of a cluster that deployers look up while they reconcile.

use std::sync::Arc;

use crate::kube::{Crds, ObjectId};
use crate::text::HashMap;
use crate::yaml::Node;

/// Sources, ConfigMaps and Secrets by id.
#[derive(Clone, Default)]
pub struct Catalog {
    objects: HashMap<ObjectId, Node>,
    /// A deployer's description of its own kinds, for where their CRDs are not in git.
    pub described: Vec<Arc<Crds>>,
    /// Something in the cluster makes further units, which are not known.
    pub hides_units: bool,
}

impl Catalog {
    pub fn insert(&mut self, id: ObjectId, object: &Node) {
        self.objects.insert(id, object.clone());
    }

    pub fn describe(&mut self, kinds: &Arc<Crds>) {
        if !self.described.iter().any(|known| Arc::ptr_eq(known, kinds)) {
            self.described.push(Arc::clone(kinds));
        }
    }

    pub fn remove(&mut self, id: &ObjectId) {
        self.objects.remove(id);
    }

    /// Adds an object to the list under `id`.
    pub fn append(&mut self, id: ObjectId, object: &Node) {
        let list = self.objects.entry(id).or_insert_with(|| Node::list(Vec::new(), object.origin));
        list.as_list_mut().into_iter().for_each(|items| items.push(object.clone()));
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Node> {
        self.objects.get(id)
    }

    /// In no particular order.
    pub fn sources(&self) -> impl Iterator<Item = &ObjectId> {
        self.objects.keys().filter(|id| !id.group.is_empty())
    }
}
