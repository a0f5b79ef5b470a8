//! The API servers that one cluster's units apply to.

use std::sync::Arc;

use crate::fleet::{Cluster, Object, Unit};
use crate::kube::{Crds, FindSchema, Precedents, SchemaSource, Server};
use crate::text::{HashMap, Text};
use crate::yaml::Node;

/// What is known of custom resources from outside the cluster's own units.
#[derive(Clone, Copy)]
pub struct Schemas<'a> {
    /// CRDs that the user gives.
    pub given: &'a Arc<Crds>,
    pub catalog: Option<&'a dyn FindSchema>,
    /// The objects of the base, which count for more than the catalogue.
    pub precedents: Option<&'a Precedents>,
}

pub struct Servers<'a> {
    with_own_crds: HashMap<Text, Server<'a>>,
    local: Server<'a>,
    remote: Server<'a>,
}

pub(super) fn is_crd(object: &Object) -> bool {
    object.id.is("apiextensions.k8s.io", "CustomResourceDefinition")
}

pub(super) fn crds(unit: &Unit) -> impl Iterator<Item = &Node> {
    unit.render
        .objects
        .iter()
        .filter(|object| {
            is_crd(object) && !(object.marks.is_unlisted && object.marks.skip.is_some())
        })
        .map(|object| &object.node)
}

impl<'a> Servers<'a> {
    pub(super) fn new(cluster: &Cluster, schemas: Schemas<'a>) -> Self {
        let server = |is_local: bool, own: Vec<&Node>| {
            let versions = if is_local { cluster.versions } else { Default::default() };
            let mut sources = vec![
                SchemaSource::Crds(Crds::installed(own).into()),
                SchemaSource::Crds(Arc::clone(schemas.given)),
                SchemaSource::Bundled(versions.flux),
            ];
            sources.extend(cluster.catalog.described.iter().cloned().map(SchemaSource::Crds));
            sources.extend(schemas.catalog.map(SchemaSource::Catalog));
            Server::new(versions.kube, sources).having_accepted(schemas.precedents)
        };
        let mut own: HashMap<&Text, (bool, Vec<&Node>)> = HashMap::default();
        let local = Text::default();
        if !cluster.carried_crds.is_empty() {
            own.insert(&local, (true, cluster.carried_crds.iter().collect()));
        }
        for unit in &cluster.units {
            for crd in crds(unit) {
                own.entry(unit.destination())
                    .or_insert((unit.target.is_empty(), Vec::new()))
                    .1
                    .push(crd);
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

    pub fn of(&self, unit: &Unit) -> &Server<'a> {
        let plain = if unit.target.is_empty() { &self.local } else { &self.remote };
        self.with_own_crds.get(unit.destination()).unwrap_or(plain)
    }
}
