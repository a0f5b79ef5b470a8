//! The fleet and its clusters.

use std::sync::OnceLock;

use super::{Catalog, Object, Unit};
use crate::kube::{ObjectId, Version};
use crate::repo::{Origin, path};
use crate::text::{HashMap, Text};

pub struct Fleet {
    /// Clusters in the order of their entry points, then the plain units as one more.
    pub clusters: Vec<Cluster>,
    pub remarks: Vec<Remark>,
}

/// Something that cannot be known from the repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Remark {
    pub origin: Origin,
    /// Whole sentences.
    pub reason: String,
}

pub struct Cluster {
    /// `None` for the plain units, which have no cluster in common.
    pub entry: Option<EntryPoint>,
    /// Parents come before their children.
    pub units: Vec<Unit>,
    pub versions: Versions,
    pub catalog: Catalog,
    by_name: HashMap<Text, usize>,
    by_definition: OnceLock<HashMap<ObjectId, usize>>,
}

/// Where a cluster starts.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The repository's folder that its root applies.
    pub folder: Text,
    /// The file that defines the root, and the root's id. With none, the root is only a guess.
    pub declaration: Option<(Text, ObjectId)>,
    /// It was worked out from the layout, and no installer set it up.
    pub is_inferred: bool,
    /// The root's source, which exists before anything is applied.
    pub source: Option<ObjectId>,
}

/// What a cluster runs, as far as the repository or the user says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    pub kube: Option<Version>,
    pub flux: Option<Version>,
    pub kustomize: Option<Version>,
}

impl Fleet {
    /// Whether there is more to it than plain units.
    pub fn has_clusters(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.entry.is_some())
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.clusters.iter().flat_map(|cluster| &cluster.units)
    }

    pub fn units_in_clusters(&self) -> impl Iterator<Item = (&Cluster, &Unit)> {
        self.clusters
            .iter()
            .flat_map(|cluster| cluster.units.iter().map(move |unit| (cluster, unit)))
    }

    /// This fleet's version of a cluster from another snapshot.
    pub fn counterpart(&self, other: &Cluster) -> Option<&Cluster> {
        let same_path = self.clusters.iter().find(|cluster| cluster.name() == other.name());
        same_path.or_else(|| {
            let theirs = other.entry.as_ref()?.declaration.as_ref()?;
            let redirected = |entry: &EntryPoint| entry.declaration.as_ref() == Some(theirs);
            self.clusters.iter().find(|cluster| cluster.entry.as_ref().is_some_and(redirected))
        })
    }
}

impl EntryPoint {
    pub fn is_guess(&self) -> bool {
        self.declaration.is_none()
    }
}

impl Cluster {
    pub fn new(
        entry: Option<EntryPoint>,
        units: Vec<Unit>,
        versions: Versions,
        catalog: Catalog,
    ) -> Self {
        let by_name = units.iter().enumerate().map(|(at, unit)| (unit.name.clone(), at)).collect();
        Self { entry, units, versions, catalog, by_name, by_definition: OnceLock::new() }
    }

    /// The folder of its entry point, as people write it.
    pub fn name(&self) -> Option<&str> {
        self.entry.as_ref().map(|entry| path::display(&entry.folder))
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn unit(&self, name: &str) -> Option<&Unit> {
        self.index_of(name).map(|index| &self.units[index])
    }

    pub fn index_defined_by(&self, id: &ObjectId) -> Option<usize> {
        let index = || {
            let units = self.units.iter().enumerate();
            units.filter_map(|(at, unit)| Some((unit.id()?.clone(), at))).collect()
        };
        self.by_definition.get_or_init(index).get(id).copied()
    }

    pub fn unit_defined_by(&self, id: &ObjectId) -> Option<&Unit> {
        self.index_defined_by(id).map(|index| &self.units[index])
    }

    pub fn objects(&self) -> impl Iterator<Item = (&Unit, &Object)> {
        self.units.iter().flat_map(|unit| unit.render.objects.iter().map(move |at| (unit, at)))
    }

    pub fn parent(&self, unit: &Unit) -> Option<&Unit> {
        unit.parent.map(|index| &self.units[index])
    }

    /// The unit's parent, its parent in turn, and so on.
    pub fn ancestors<'a>(&'a self, unit: &Unit) -> impl Iterator<Item = &'a Unit> + use<'a> {
        std::iter::successors(self.parent(unit), |unit| self.parent(unit))
    }

    /// Whether everything that is applied here is known, so that what is absent does not exist.
    pub fn is_complete(&self) -> bool {
        let is_declared =
            self.entry.as_ref().is_some_and(|entry| !entry.is_guess() && !entry.is_inferred);
        is_declared
            && !self.catalog.hides_units
            && self.units.iter().all(|unit| unit.render.is_complete())
    }
}
