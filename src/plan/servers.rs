//! The API servers that one cluster's units apply to.

use crate::fleet::{Cluster, Object, Unit};
use crate::kube::Server;
use crate::text::{HashMap, Text};
use crate::yaml::Node;

pub struct Servers {
    with_own_crds: HashMap<Text, Server<'static>>,
    local: Server<'static>,
    remote: Server<'static>,
}

pub(super) fn is_crd(object: &Object) -> bool {
    object.id.is("apiextensions.k8s.io", "CustomResourceDefinition")
}

pub(super) fn crds(unit: &Unit) -> impl Iterator<Item = &Node> {
    unit.render.objects.iter().filter(|object| is_crd(object)).map(|object| &object.node)
}

impl Servers {
    pub(super) fn new(cluster: &Cluster, given: &[Node]) -> Self {
        let server = |is_local: bool, own: Vec<Node>| {
            let versions = if is_local { cluster.versions } else { Default::default() };
            Server::with_crds(versions.kube, versions.flux, given.iter().cloned().chain(own).collect())
        };
        let mut own: HashMap<&Text, (bool, Vec<Node>)> = HashMap::default();
        for unit in &cluster.units {
            for crd in crds(unit) {
                own.entry(unit.destination())
                    .or_insert((unit.target.is_empty(), Vec::new()))
                    .1
                    .push(crd.clone());
            }
        }
        let own =
            own.into_iter().map(|(key, (is_local, crds))| (key.clone(), server(is_local, crds)));
        Self {
            with_own_crds: own.collect(),
            local: server(true, Vec::new()),
            remote: server(false, Vec::new()),
        }
    }

    pub fn of(&self, unit: &Unit) -> &Server<'static> {
        let plain = if unit.target.is_empty() { &self.local } else { &self.remote };
        self.with_own_crds.get(unit.destination()).unwrap_or(plain)
    }
}
