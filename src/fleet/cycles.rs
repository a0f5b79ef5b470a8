//! Units, and HelmReleases, that wait for one another.

use std::cell::LazyCell;

use super::{Cluster, Need, Unit, release_dependencies};
use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::text::{HashMap, Text};

/// One member's wait for the next in a cycle.
#[derive(Clone)]
pub struct Link<'a> {
    /// The unit that waits, or that applies the release that does.
    pub unit: &'a Unit,
    pub waiter: Text,
    pub awaited: Text,
    pub origin: Origin,
    pub bond: Bond,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bond {
    Dependency,
    /// The other makes its source, which is new.
    Source,
    /// It is new, and the other is its parent.
    Creation,
    /// The other is its child, which must be healthy.
    Health,
}

/// For each node, the nodes that it waits for. A step within one unit has no link.
type Graph<'a> = Vec<Vec<(usize, Option<Link<'a>>)>>;

/// What `base` has is there whether or not its maker runs. With no base, everything is.
pub fn cycles<'a>(cluster: &'a Cluster, base: Option<&Cluster>) -> Vec<Vec<Link<'a>>> {
    // A unit first applies its objects, and may be ready only much later.
    let (applied, ready) = (|at| 2 * at, |at| 2 * at + 1);
    let mut graph: Graph = vec![Vec::new(); 2 * cluster.units.len()];
    let makers = LazyCell::new(|| {
        let units = cluster.units.iter().enumerate().filter(|(_, unit)| unit.target.is_empty());
        let ids =
            |(at, unit): (usize, &'a Unit)| unit.render.objects.iter().map(move |o| (&o.id, at));
        units.flat_map(ids).collect::<HashMap<_, _>>()
    });
    for (at, unit) in cluster.units.iter().enumerate() {
        graph[ready(at)].push((applied(at), None));
        let mut add = |from: usize, to: usize, origin, bond| {
            let (unit, awaited) = (&cluster.units[from / 2], cluster.units[to / 2].name.clone());
            let link = Link { unit, waiter: unit.name.clone(), awaited, origin, bond };
            graph[from].push((to, Some(link)));
        };
        // A `readyExpr` decides for itself what it waits for.
        for dependency in unit.awaited(Need::Dependency).filter(|at| !at.is_optional) {
            if let Some(awaited) = cluster.index_defined_by(&dependency.id) {
                add(applied(at), ready(awaited), dependency.origin, Bond::Dependency);
            }
        }
        let Some((above, parent)) = unit.parent.zip(cluster.parent(unit)) else { continue };
        let check = || parent.awaited(Need::Health).find(|check| Some(&check.id) == unit.id());
        if let Some(origin) = parent.policy.awaits_health.or_else(|| Some(check()?.origin)) {
            add(ready(above), ready(at), origin, Bond::Health);
        }
        let Some(base) = base else { continue };
        let is_past_known = base.unit(&parent.name).is_some_and(|old| old.render.is_complete());
        if is_past_known && base.unit(&unit.name).is_none() {
            add(applied(at), applied(above), unit.origin, Bond::Creation);
        }
        for source in unit.awaited(Need::Source).filter(|source| !has_source(base, &source.id)) {
            // The entry for a generated source is its generator.
            let made_by = cluster.catalog.get(&source.id).map(ObjectId::of);
            if let Some(&maker) = made_by.and_then(|id| makers.get(&id)) {
                add(applied(at), applied(maker), source.origin, Bond::Source);
            }
        }
    }
    find(&graph)
}

/// Whether the cluster declares a source, or runs on it.
fn has_source(cluster: &Cluster, id: &ObjectId) -> bool {
    cluster.catalog.get(id).is_some()
        || cluster.entry.as_ref().is_some_and(|entry| entry.source.as_ref() == Some(id))
}

pub fn release_cycles(cluster: &Cluster) -> Vec<Vec<Link<'_>>> {
    let waiting =
        cluster.objects().filter(|(unit, _)| unit.target.is_empty() && unit.is_deployed());
    let waiting = waiting.map(|(unit, object)| (unit, &object.id, release_dependencies(object)));
    let waiting: Vec<_> = waiting.filter(|(.., dependencies)| !dependencies.is_empty()).collect();
    let index: HashMap<&ObjectId, usize> = waiting.iter().map(|(_, id, _)| *id).zip(0..).collect();
    let name = |id: &ObjectId| Text::from(id.to_string());
    let graph = waiting.iter().map(|&(unit, id, ref dependencies)| {
        let links = dependencies.iter().filter(|at| !at.is_optional).filter_map(|at| {
            let (waiter, awaited) = (name(id), name(&at.id));
            let link = Link { unit, waiter, awaited, origin: at.origin, bond: Bond::Dependency };
            Some((*index.get(&at.id)?, Some(link)))
        });
        links.collect()
    });
    find(&graph.collect())
}

/// At least one cycle from each group of nodes that wait for one another.
fn find<'a>(waits: &Graph<'a>) -> Vec<Vec<Link<'a>>> {
    #[derive(Clone, Copy)]
    enum Visit {
        Unseen,
        /// At this depth of the path being followed.
        OnPath(usize),
        Done,
    }
    let mut visits = vec![Visit::Unseen; waits.len()];
    let mut found = Vec::new();
    // Cycles that share units are as many as the paths between them, so each unit joins only one.
    let mut reported_depth = 0;
    for start in 0..waits.len() {
        // Each unit on the path, and how many of its waits have been followed.
        let mut path = vec![(start, 0)];
        while let Some(&(index, followed)) = path.last() {
            let depth = path.len() - 1;
            let next = waits[index].get(followed).filter(|_| !matches!(visits[index], Visit::Done));
            let Some(&(next, _)) = next else {
                visits[index] = Visit::Done;
                reported_depth = reported_depth.min(depth);
                path.pop();
                continue;
            };
            visits[index] = Visit::OnPath(depth);
            path[depth].1 += 1;
            match visits[next] {
                Visit::Unseen => path.push((next, 0)),
                Visit::OnPath(from) if from >= reported_depth => {
                    found.push(
                        path[from..]
                            .iter()
                            .filter_map(|&(at, followed)| waits[at][followed - 1].1.clone())
                            .collect(),
                    );
                    reported_depth = path.len();
                }
                Visit::OnPath(_) | Visit::Done => {}
            }
        }
    }
    found
}
