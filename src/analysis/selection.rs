//! Which units a run is about, when it is given paths.

use crate::fleet::{Cluster, Fleet, Unit};
use crate::outcome::UnitName;
use crate::repo::{LineChanges, path};
use crate::text::{HashSet, Text};

/// The names of a cluster and of a unit in it.
type Name<'a> = (Option<&'a str>, &'a str);

pub struct Selection<'a> {
    is_all: bool,
    /// The units that read, or are defined in, something under a path, on either side.
    named: HashSet<Name<'a>>,
    /// The units above those, any of which may delete them.
    above: HashSet<Name<'a>>,
    /// The units below those, which go when they do.
    below: HashSet<Name<'a>>,
}

impl<'a> Selection<'a> {
    pub fn new(
        fleets: impl Iterator<Item = &'a Fleet>,
        paths: &[Text],
        lines: &LineChanges,
    ) -> Self {
        let is_named = |unit: &Unit| {
            let file = lines.file(unit.origin);
            let is_defined_under =
                |folder| file.is_some_and(|at| path::is_within(&at.path, folder));
            paths.iter().any(|folder| unit.render.reads_under(folder) || is_defined_under(folder))
        };
        let [mut named, mut above, mut below] = <[HashSet<_>; 3]>::default();
        let units = fleets.take_while(|_| !paths.is_empty()).flat_map(Fleet::units_in_clusters);
        for (cluster, unit) in units {
            let mut ancestors = cluster.ancestors(unit).map(|ancestor| name(cluster, ancestor));
            let holder = cluster.parent(unit).filter(|_| unit.policy.is_package);
            if is_named(unit) || holder.is_some_and(|holder| named.contains(&name(cluster, holder)))
            {
                named.insert(name(cluster, unit));
                above.extend(ancestors);
            } else if ancestors.any(|ancestor| named.contains(&ancestor)) {
                below.insert(name(cluster, unit));
            }
        }
        Self { is_all: paths.is_empty(), named, above, below }
    }

    pub fn reports(&self, cluster: &Cluster, unit: &Unit) -> bool {
        self.is_all || self.named.contains(&name(cluster, unit))
    }

    pub fn has(&self, UnitName { cluster, name, .. }: &UnitName) -> bool {
        self.is_all || self.named.contains(&(cluster.as_deref(), name))
    }

    pub fn reports_deletions(&self, cluster: &Cluster, unit: &Unit) -> bool {
        self.plans(cluster, unit) || self.below.contains(&name(cluster, unit))
    }

    pub fn plans(&self, cluster: &Cluster, unit: &Unit) -> bool {
        self.reports(cluster, unit) || self.above.contains(&name(cluster, unit))
    }
}

fn name<'a>(cluster: &'a Cluster, unit: &'a Unit) -> Name<'a> {
    (cluster.name(), &unit.name)
}
