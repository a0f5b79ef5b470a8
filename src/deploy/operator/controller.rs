//! The operator as a deployer.

use std::sync::{Arc, LazyLock};

use super::set::ResourceSet;
use super::{GROUP, Instance, inputs, marks, render};
use crate::deploy::{Deployer, Job, Lookups, Side, described};
use crate::fleet::{Catalog, Definition, Object};
use crate::kube::{Crds, ObjectId};
use crate::repo::Tree;

static KINDS: LazyLock<Arc<Crds>> = LazyLock::new(|| {
    let kinds = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"];
    described::crds(
        "the Flux Operator",
        &format!("{GROUP}/v1"),
        &kinds,
        include_str!("fields.yaml"),
    )
});

pub struct Controller<'a>(pub Side<'a>);

impl<'a> Deployer<'a> for Controller<'a> {
    /// A FluxInstance is a unit only where a cluster starts from it.
    fn defines(&self, Object { id, .. }: &Object) -> bool {
        id.is(GROUP, "ResourceSet") && !id.namespace.is_empty()
    }

    fn define(&mut self, definition: &Definition, lookups: &mut Lookups) -> Option<Job<'a>> {
        let snapshot = self.0.snapshot;
        if definition.id.is(GROUP, "FluxInstance") {
            let instance = as_applied(Instance::new(&definition.node), lookups);
            let job = Job::new(instance.unit(), instance, |instance| instance.render(snapshot));
            return Some(job.within(Vec::new()));
        }
        let set =
            definition.id.is(GROUP, "ResourceSet").then(|| ResourceSet(definition.clone()))?;
        let (unit, providers) = (set.unit(), inputs::providers(&set, lookups));
        let render =
            |(set, providers): &(_, Vec<_>)| render::render(set, providers, snapshot.files());
        Some(Job::new(unit, (set, providers), render).within(Vec::new()))
    }

    fn catalogue(&self, Object { id, node, .. }: &Object, catalog: &mut Catalog) {
        if id.group == GROUP {
            catalog.describe(&KINDS);
        }
        if id.is(GROUP, "FluxInstance") {
            catalog.insert(id.clone(), node);
        } else if id.is(GROUP, inputs::PROVIDER) {
            catalog.insert(id.clone(), node);
            catalog.append(inputs::all_providers_in(&id.namespace), node);
        } else if id.group.is_empty() && marks::is_filled_in(node) {
            // What the operator fills in is known only if it comes from an object that is.
            let (namespace, name) = marks::copied_from(node).unwrap_or_default();
            match catalog.get(&ObjectId::new("", &id.kind, namespace, name)).cloned() {
                Some(original) => catalog.insert(id.clone(), &original),
                None => catalog.remove(id),
            }
        }
    }
}

/// An instance that the cluster applies runs with its patches and variables from then on.
fn as_applied(declared: Instance, lookups: &mut Lookups) -> Instance {
    let applied = lookups.get(&declared.id).map(|node| Instance::new(&node));
    applied.filter(|applied| applied.path() == declared.path()).unwrap_or(declared)
}
