//! Units that wait for one another to become ready.

use super::{Cluster, Need, Unit};
use crate::repo::Origin;

/// One unit's wait for the next in a cycle.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub unit: &'a Unit,
    pub awaited: &'a Unit,
    pub origin: Origin,
    /// It waits as a parent for its child's health, rather than for a dependency.
    pub is_for_child: bool,
}

/// At least one cycle from each group of units that wait for one another.
pub fn cycles(cluster: &Cluster) -> Vec<Vec<Link<'_>>> {
    #[derive(Clone, Copy)]
    enum Visit {
        Unseen,
        /// At this depth of the path being followed.
        OnPath(usize),
        Done,
    }
    let waits = waits(cluster);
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
                            .map(|&(at, followed)| waits[at][followed - 1].1)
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

/// For each unit, its waits with the index of the unit awaited.
fn waits(cluster: &Cluster) -> Vec<Vec<(usize, Link<'_>)>> {
    let mut waits = vec![Vec::new(); cluster.units.len()];
    let mut add = |from: usize, to: usize, origin, is_for_child| {
        let (unit, awaited) = (&cluster.units[from], &cluster.units[to]);
        waits[from].push((to, Link { unit, awaited, origin, is_for_child }));
    };
    for (index, unit) in cluster.units.iter().enumerate() {
        // A `readyExpr` decides for itself what it waits for.
        for dependency in unit.awaited(Need::Dependency).filter(|at| !at.is_optional) {
            if let Some(awaited) = cluster.index_defined_by(&dependency.id) {
                add(index, awaited, dependency.origin, false);
            }
        }
        let Some((at, parent)) = unit.parent.zip(cluster.parent(unit)) else { continue };
        let check = || parent.awaited(Need::Health).find(|check| Some(&check.id) == unit.id());
        if let Some(origin) = parent.policy.awaits_health.or_else(|| Some(check()?.origin)) {
            add(at, index, origin, true);
        }
    }
    waits
}
