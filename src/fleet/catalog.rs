//! The objects of a cluster that deployers look up while they reconcile.

use crate::kube::ObjectId;
use crate::text::HashMap;
use crate::yaml::Node;

/// Sources, ConfigMaps and Secrets by id.
#[derive(Clone, Default)]
pub struct Catalog {
    objects: HashMap<ObjectId, Node>,
    /// A deployer's description of its own kinds, for where their CRDs are not in git.
    pub described: Vec<std::sync::Arc<crate::kube::Crds>>,
    /// Something in the cluster makes further units, which are not known.
    pub hides_units: bool,
}

impl Catalog {
    pub fn insert(&mut self, id: ObjectId, object: &Node) {
        self.objects.insert(id, object.clone());
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Node> {
        self.objects.get(id)
    }

    /// In no particular order.
    pub fn sources(&self) -> impl Iterator<Item = &ObjectId> {
        self.objects.keys().filter(|id| !id.group.is_empty())
    }
}
