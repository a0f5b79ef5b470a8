//! From a cluster's roots down: renders each unit, then those that it defines, whoever deploys them.

use std::sync::Arc;

use rayon::prelude::*;

use super::clusters::Start;
use super::{Deployer, Lookups, Side, flux};
use crate::fleet::{Catalog, Cluster, Definition, Failure, Object, Render, Unit, Versions};
use crate::kube::ObjectId;
use crate::kustomize::BuildError;
use crate::limits;
use crate::text::HashSet;

type Deployers<'a> = Vec<Box<dyn Deployer<'a> + 'a>>;

/// Walks until the roots' own specs, the sources and the variables stop changing.
pub fn settle<'a>(side: Side, start: &Start, deployers: &dyn Fn() -> Deployers<'a>) -> Cluster {
    let mut roots = start.roots.clone();
    let mut catalog = Catalog::default();
    let mut rounds = 1..limits::CLUSTER_WALKS;
    let (mut units, mut walk) = loop {
        let lookups = Lookups::after(catalog);
        let mut walk = Walk { side, start, deployers: deployers(), lookups };
        let mut units = walk.run(&mut roots);
        match (walk.lookups.unsettled(), rounds.next()) {
            (None, _) => break (units, walk),
            (Some(_), Some(_)) => catalog = walk.lookups.current,
            (Some(id), None) => {
                units[0].render = Arc::new(never_settles(&units[0], id));
                break (units, walk);
            }
        }
    };
    walk.deployers.iter().for_each(|at| at.review(&mut units, &mut walk.lookups.current));
    let mut versions = Versions {
        argo: None,
        kube: side.options.kube_version.or_else(|| flux::kube_in(&units)),
        flux: side.options.flux_version,
        kustomize: side.options.kustomize_version,
    };
    walk.deployers.iter().for_each(|deployer| deployer.declare(&mut versions));
    let holdovers = walk.render_all(without_parents(&start.holdovers));
    let mut cluster =
        Cluster::new(Some(start.entry.clone()), units, versions, walk.lookups.current);
    cluster.holdovers = holdovers.into_iter().map(|unit| (unit.name.clone(), unit)).collect();
    cluster
}

struct Walk<'w, 'a> {
    side: Side<'w>,
    start: &'w Start,
    deployers: Deployers<'a>,
    lookups: Lookups,
}

/// A definition that is yet to be rendered, and the index of the unit that applies it.
type Pending = (Definition, Option<usize>);

impl Walk<'_, '_> {
    fn run(&mut self, roots: &mut [Definition]) -> Vec<Unit> {
        let mut units = self.render_roots(roots);
        let by_hand = self.deployers.iter().filter_map(|deployer| deployer.by_hand());
        units.extend(by_hand.map(|job| self.side.run(Some(&self.start.entry.folder), job)));
        let mut seen: HashSet<ObjectId> = units.iter().filter_map(Unit::id).cloned().collect();
        let mut generation = 0..units.len();
        for depth in 1.. {
            let mut pending = Vec::new();
            for index in generation.clone().filter(|&index| units[index].target.is_empty()) {
                for object in &units[index].render.objects {
                    self.catalogue(object);
                    if self.is_definition(object) && seen.insert(object.id.clone()) {
                        pending.push((definition(object), Some(index)));
                    }
                }
            }
            let Some(&(_, Some(parent))) = pending.first() else { break };
            if depth > limits::UNIT_DEPTH || seen.len() > limits::CLUSTER_UNITS {
                units[parent].render = Arc::new(too_many(&units[parent]));
                break;
            }
            let first = units.len();
            units.extend(self.render_all(pending));
            generation = first..units.len();
        }
        // One that no longer builds does no more harm, and git has nothing left of it to mend.
        let survivors = self.render_all(without_parents(&self.start.survivors)).into_iter();
        units.extend(survivors.filter(|unit| unit.render.is_built()));
        units
    }

    /// A root that applies itself runs with its own patches from then on.
    fn render_roots(&mut self, roots: &mut [Definition]) -> Vec<Unit> {
        let units = self.render_all(without_parents(roots));
        let mut is_patched = false;
        for (root, unit) in roots.iter_mut().zip(&units) {
            let own = unit.render.objects.iter().find(|object| object.id == root.id);
            if let Some(own) = own.filter(|own| own.node != root.node) {
                (*root, is_patched) = (definition(own), true);
            }
        }
        if is_patched { self.render_all(without_parents(roots)) } else { units }
    }

    fn render_all(&mut self, pending: Vec<Pending>) -> Vec<Unit> {
        let define = |(definition, parent): Pending| {
            let mut deployers = self.deployers.iter_mut();
            let mut job = deployers.find_map(|at| at.define(&definition, &mut self.lookups))?;
            (job.unit.parent, job.unit.definition) = (parent, Some(definition));
            Some(job)
        };
        let jobs: Vec<_> = pending.into_iter().filter_map(define).collect();
        let (side, cluster) = (self.side, &self.start.entry.folder);
        jobs.into_par_iter().map(|job| side.run(Some(cluster), job)).collect()
    }

    fn catalogue(&mut self, object: &Object) {
        let catalog = &mut self.lookups.current;
        if object.id.is("", "ConfigMap") || object.id.is("", "Secret") {
            catalog.insert(object.id.clone(), &object.node);
        }
        self.deployers.iter().for_each(|deployer| deployer.catalogue(object, catalog));
    }

    fn is_definition(&self, object: &Object) -> bool {
        self.deployers.iter().any(|deployer| deployer.defines(object))
    }
}

fn definition(object: &Object) -> Definition {
    Definition { id: object.id.clone(), node: object.node.clone() }
}

fn without_parents(definitions: &[Definition]) -> Vec<Pending> {
    definitions.iter().map(|definition| (definition.clone(), None)).collect()
}

fn too_many(parent: &Unit) -> Render {
    let noun = parent.words.noun;
    let message = format!(
        "the cluster passes the limit of {} {noun}s, or of {} levels of them",
        limits::CLUSTER_UNITS,
        limits::UNIT_DEPTH
    );
    let help = format!("Look for a {noun} that applies a renamed copy of itself.");
    Render::failed(Failure::Build(BuildError::new(parent.origin, message).help(help)))
}

fn never_settles(root: &Unit, id: &ObjectId) -> Render {
    let message = format!(
        "{} still changes after the limit of {} rounds of rendering",
        id.in_words(),
        limits::CLUSTER_WALKS
    );
    let help = "Look for a variable or a source that is made from itself, or shorten the chain of \
                those that are made from one another.";
    Render::failed(Failure::Build(BuildError::new(root.origin, message).help(help)))
}
