//! What a unit that does not build in the base has presumably applied.
//!
//! It ran before it broke, its children still do, and what a change takes away from it goes once
//! it is mended. So its cluster is walked once more, with each entry that fails left out.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use super::clusters::{self, Start};
use super::renders::Renders;
use super::side::{Reusable, Side};
use crate::fleet::{Cluster, Failure, Fleet, Unit};
use crate::text::{HashMap, Text};

/// Fills in what the base's broken units presumably hold, and adds the units below them.
pub fn in_base(side: Side, starts: &[Start], base: &mut Fleet) {
    for (start, cluster) in starts.iter().zip(&mut base.clusters) {
        if !cluster.units.iter().any(is_broken) {
            continue;
        }
        let mut units = mem::take(&mut cluster.units);
        let mut index: HashMap<Text, usize> =
            units.iter().map(|at| at.name.clone()).zip(0..).collect();
        // Where each unit of the second walk stands in the cluster.
        let mut places = Vec::new();
        for unit in leniently(side, start) {
            let presumed = unit.render.is_built().then(|| Arc::clone(&unit.render));
            let at = *index.entry(unit.name.clone()).or_insert(units.len());
            match units.get_mut(at) {
                Some(known) if is_broken(known) => known.presumed = presumed,
                Some(_) => {}
                None => {
                    units.push(Unit { parent: unit.parent.map(|at| places[at]), presumed, ..unit })
                }
            }
            places.push(at);
        }
        let catalog = mem::take(&mut cluster.catalog);
        *cluster = Cluster::new(cluster.entry.take(), units, cluster.versions, catalog);
    }
}

/// Fills in what the units that are broken on both sides will hold once they are mended.
pub fn in_head(side: Side, starts: &[Start], head: &mut Fleet, base: &Fleet, reusable: &Reusable) {
    for (start, cluster) in starts.iter().zip(&mut head.clusters) {
        let Some(old) = base.counterpart(cluster) else { continue };
        let mut salvaged: Option<HashMap<Text, Unit>> = None;
        for unit in cluster.units.iter_mut().filter(|unit| is_broken(unit)) {
            let Some(before) = old.unit(&unit.name).filter(|before| is_broken(before)) else {
                continue;
            };
            let Some(presumed) = &before.presumed else { continue };
            if before.definition == unit.definition && reusable.holds(presumed) {
                unit.presumed = Some(Arc::clone(presumed));
                continue;
            }
            let named = |unit: Unit| (unit.name.clone(), unit);
            let all = salvaged.get_or_insert_with(|| leniently(side, start).map(named).collect());
            unit.presumed = all.remove(&unit.name).map(|at| at.render).filter(|at| at.is_built());
        }
    }
}

fn is_broken(unit: &Unit) -> bool {
    matches!(unit.render.failure(), Some(Failure::Build(_)))
}

/// Only the units that failed are rendered again.
fn leniently(side: Side, start: &Start) -> impl Iterator<Item = Unit> + use<> {
    let (nothing, renders) = (BTreeSet::new(), Renders::default());
    let own = Reusable::new(side.renders, &nothing, [side.snapshot; 2]);
    let side = Side { renders: &renders, reusable: Some(&own), skips_faults: true, ..side };
    clusters::load(side, std::slice::from_ref(start)).into_iter().flat_map(|cluster| cluster.units)
}
