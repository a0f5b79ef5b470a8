//! A HelmRelease, where it stands in one side of a change.

use std::sync::OnceLock;

use super::GROUP;
use crate::deploy::Side;
use crate::deploy::flux::{self, ArtifactTree, SOURCE_GROUP, SourceTrees};
use crate::fleet::{Cluster, Object, Reference, Unit};
use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::{Entry, Node, Scalar};

/// One cluster on one side.
pub struct Place<'a> {
    pub side: Side<'a>,
    pub cluster: &'a Cluster,
    root: Option<&'a flux::Root>,
    trees: OnceLock<SourceTrees>,
    tracks_digests: OnceLock<bool>,
    /// By unit, what those apply whose objects are not in the catalog.
    beside: OnceLock<HashMap<(usize, ObjectId), Node>>,
}

#[derive(Clone, Copy)]
pub struct Release<'a> {
    pub place: &'a Place<'a>,
    /// The index of the unit that applies it.
    pub holder: usize,
    pub object: &'a Object,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Install,
    Upgrade,
}

impl Action {
    /// Its key in the spec.
    pub fn key(self) -> &'static str {
        match self {
            Self::Install => "install",
            Self::Upgrade => "upgrade",
        }
    }
}

impl<'a> Place<'a> {
    pub fn new(side: Side<'a>, cluster: &'a Cluster, root: Option<&'a flux::Root>) -> Self {
        let (trees, tracks_digests, beside) = Default::default();
        Self { side, cluster, root, trees, tracks_digests, beside }
    }

    /// One without a namespace is refused, unless a tool that is not known supplies one. Of two
    /// units that apply one release, the first stands for both.
    pub fn releases(&'a self) -> Vec<Release<'a>> {
        let units = self.cluster.units.iter().enumerate();
        let all = units.flat_map(move |(holder, unit)| {
            let is_applied = |object: &&Object| {
                object.id.is(GROUP, "HelmRelease")
                    && object.marks.skip.is_none()
                    && !(object.id.namespace.is_empty() && unit.is_deployed())
            };
            let applied = unit.render.objects.iter().filter(is_applied);
            applied.map(move |object| Release { place: self, holder, object })
        });
        let mut seen = HashSet::default();
        all.filter(|release| seen.insert(release.key())).collect()
    }

    /// Whether helm-controller adds the digest of a `chartRef` to the chart's version.
    pub fn tracks_digests(&self) -> bool {
        let turns_it_off =
            |scalar: &Scalar| scalar.text.contains("DisableChartDigestTracking=true");
        let mut others =
            self.cluster.objects().filter(|(_, at)| at.id.group != "apiextensions.k8s.io");
        *self
            .tracks_digests
            .get_or_init(|| !others.any(|(_, at)| at.node.any_scalar(&turns_it_off)))
    }

    /// The files of a source, if it is this repository.
    pub fn tree(&self, source: &ObjectId) -> Option<ArtifactTree<'a>> {
        let trees = self.trees.get_or_init(|| SourceTrees::new(self.side, &self.cluster.catalog));
        trees.open(self.side, self.root?, source)
    }
}

impl<'a> Release<'a> {
    pub fn holder(&self) -> &'a Unit {
        &self.place.cluster.units[self.holder]
    }

    /// One id may stand for several releases, where their holders apply to different clusters.
    pub fn key(&self) -> (&'a Text, &'a ObjectId) {
        (self.holder().destination(), &self.object.id)
    }

    pub fn unit_name(&self) -> Text {
        match self.holder().destination().as_str() {
            "" => self.object.id.to_string().into(),
            destination => format!("{}@{destination}", self.object.id).into(),
        }
    }

    /// A field of the spec, unless it is null or empty text.
    pub fn entry(&self, keys: &[&str]) -> Option<&'a Entry> {
        let (last, parents) = keys.split_last()?;
        let entry = self.object.node.get("spec")?.at(parents)?.entry(last)?;
        (!entry.value.is_null() && entry.value.as_str() != Some("")).then_some(entry)
    }

    pub fn field(&self, keys: &[&str]) -> Option<&'a Node> {
        self.entry(keys).map(|entry| &entry.value)
    }

    pub fn text(&self, keys: &[&str]) -> &'a str {
        self.field(keys).and_then(Node::text).map_or("", Text::as_str)
    }

    pub fn items(&self, keys: &[&str]) -> &'a [Node] {
        self.field(keys).map_or(&[], Node::items)
    }

    /// Where a field is set to true, if it is.
    pub fn flag(&self, keys: &[&str]) -> Option<Origin> {
        self.entry(keys).filter(|entry| entry.value.as_bool() == Some(true)).map(Entry::origin)
    }

    /// The object that the chart comes from.
    pub fn source(&self) -> Option<Reference> {
        let source = self.field(&["chartRef"]).or(self.field(&["chart", "spec", "sourceRef"]))?;
        Some(Reference::new(source, SOURCE_GROUP, source.text_at(&["kind"]), &self.object.id))
    }

    /// The entries of `valuesFrom`, each with the object that it names.
    pub fn values_sources(&self) -> impl Iterator<Item = (&'a Node, Reference)> + use<'a> {
        let id = &self.object.id;
        let named =
            move |item: &'a Node| (item, Reference::new(item, "", item.text_at(&["kind"]), id));
        self.items(&["valuesFrom"]).iter().map(named)
    }

    /// An object of the cluster that the release is defined in.
    pub fn look_up(&self, id: &ObjectId) -> Option<&'a Node> {
        let Place { cluster, beside, .. } = self.place;
        if self.holder().destination().is_empty() {
            return cluster.catalog.get(id);
        }
        let index = || {
            let units =
                cluster.units.iter().enumerate().filter(|(_, at)| !at.destination().is_empty());
            let objects = units
                .flat_map(|(at, unit)| unit.render.objects.iter().map(move |object| (at, object)));
            let named =
                objects.filter(|(_, object)| matches!(&*object.id.group, "" | SOURCE_GROUP));
            named.map(|(at, object)| ((at, object.id.clone()), object.node.clone())).collect()
        };
        beside.get_or_init(index).get(&(self.holder, id.clone()))
    }

    /// Whether it and all that it names read the same, files apart. This is quick.
    pub fn is_written_as(&self, other: &Self) -> bool {
        let is_same = |id: &ObjectId| self.look_up(id) == other.look_up(id);
        let inner = |outer: &Reference| {
            let source = self.look_up(&outer.id)?.at(&["spec", "sourceRef"])?;
            Some(Reference::new(source, SOURCE_GROUP, source.text_at(&["kind"]), &outer.id))
        };
        let source = self.source();
        let sources = source.iter().flat_map(inner).chain(source.clone());
        self.object.node.get("spec") == other.object.node.get("spec")
            && sources.chain(self.values_sources().map(|(_, at)| at)).all(|at| is_same(&at.id))
    }
}
