//! Which Applications have their charts rendered, when there is a base: those that the change reaches.

use crate::deploy::clusters::Start;
use crate::fleet::{Cluster, Fleet, Unit};
use crate::text::{HashSet, Text};

/// Until both sides are known, no chart is rendered.
pub fn defer_charts(starts: &mut [Start]) {
    starts.iter_mut().for_each(|start| start.charted = Some(HashSet::default()));
}

/// Asks for the charts of the Applications that differ in `other`. Says whether there are any.
pub fn wake_charts(starts: &mut [Start], own: &Fleet, other: &Fleet) -> bool {
    let mut has_any = false;
    for (start, cluster) in starts.iter_mut().zip(&own.clusters) {
        let names = differing(cluster, other.counterpart(cluster));
        has_any |= !names.is_empty();
        start.charted = Some(names);
    }
    has_any
}

fn differing(cluster: &Cluster, other: Option<&Cluster>) -> HashSet<Text> {
    let is_partial = |unit: &&Unit| {
        unit.id().is_some_and(super::is_application)
            && unit.render.is_built()
            && !unit.render.is_complete()
    };
    let differs = |unit: &&Unit| {
        other.and_then(|other| other.unit(&unit.name)).is_none_or(|other| !unit.is_same(other))
    };
    cluster.units.iter().filter(is_partial).filter(differs).map(|unit| unit.name.clone()).collect()
}
