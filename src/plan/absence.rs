//! Whether something that a unit waits for is missing from the cluster.
//!
//! Absence from the repository proves little by itself: another repository, a chart or an installer
//! may supply the object. So each answer comes with its grounds.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::ClusterPlan;
use super::hidden::{Hidden, Hiding};
use crate::fleet::{Cluster, Need, Object, Reference, Unit, release_dependencies};
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet, nearest};

/// Among more names than this, one that is near another is mere chance.
const MOST_NEIGHBOURS: usize = 300;

pub struct Absence<'a> {
    pub grounds: Grounds<'a>,
    /// Nothing that kcheck cannot see could supply it.
    pub is_certain: bool,
}

pub enum Grounds<'a> {
    /// The change deletes it: this unit applied this version of it.
    Deleted(&'a Unit, &'a Object),
    /// The cluster has this instead: in another namespace, under a near name, or of another kind.
    Resembles(ObjectId),
    /// Git has all that the cluster is known to depend on, but for this.
    Exhaustive,
}

/// Looks for the dependencies and sources of one cluster.
pub struct Search<'p, 'a> {
    plan: &'p ClusterPlan<'a>,
    deleted: HashMap<&'p ObjectId, (&'a Unit, &'a Object)>,
    /// The HelmReleases of the base and of the head.
    releases: [OnceCell<HashSet<&'a ObjectId>>; 2],
    /// All objects of the base and of the head.
    objects: [OnceCell<HashMap<&'a ObjectId, (&'a Unit, &'a Object)>>; 2],
    known: OnceCell<Known<'a>>,
}

/// The definitions, sources and HelmReleases of a cluster. Most runs never need it.
struct Known<'a> {
    by_name: HashMap<(&'a str, &'a str), &'a ObjectId>,
    by_namespace: HashMap<(&'a str, &'a str), Vec<&'a str>>,
    hidden: Hidden<'a>,
    /// How many different dependencies git does not have.
    unmet: usize,
}

impl<'p, 'a> Search<'p, 'a> {
    pub fn new(plan: &'p ClusterPlan<'a>) -> Self {
        let local = plan.units.iter().filter(|unit| unit.unit.target.is_empty());
        let deleted = local.flat_map(|at| at.deleted().map(|(id, object)| (id, (at.unit, object))));
        let (releases, objects, known) = Default::default();
        Self { plan, deleted: deleted.collect(), releases, objects, known }
    }

    /// The unit that deletes an object, if one does.
    pub fn deleter(&self, id: &ObjectId) -> Option<&'a Unit> {
        self.deleted.get(id).map(|(unit, _)| *unit)
    }

    pub fn is_deleted(&self, id: &ObjectId) -> bool {
        self.deleted.contains_key(id)
    }

    pub fn dependency(&self, wanted: &Reference) -> Option<Absence<'a>> {
        let entry = self.plan.head.entry.as_ref()?;
        let is_in = |cluster: &'a Cluster, side: usize| match wanted.id.is_helm_release() {
            true => {
                self.releases[side].get_or_init(|| releases(cluster).collect()).contains(&wanted.id)
            }
            false => cluster.unit_defined_by(&wanted.id).is_some(),
        };
        self.judge(wanted, is_in, |known, hiding| {
            let is_declared = !entry.is_guess() && !entry.is_inferred;
            let is_certain = is_declared && hiding.is_none();
            let is_alone = known.unmet <= 1 && hiding != Some(Hiding::Failure) && is_declared;
            let lookalike = known.resembling(&wanted.id).or_else(|| known.namesake(&wanted.id));
            let exhaustive = (is_certain || is_alone).then_some(Grounds::Exhaustive);
            Some(Absence { grounds: lookalike.map(Grounds::Resembles).or(exhaustive)?, is_certain })
        })
    }

    pub fn source(&self, wanted: &Reference) -> Option<Absence<'a>> {
        let entry = self.plan.head.entry.as_ref();
        let entry = entry.filter(|entry| entry.source.as_ref() != Some(&wanted.id))?;
        let is_in = |cluster: &Cluster, _| cluster.catalog.get(&wanted.id).is_some();
        let absence = self.judge(wanted, is_in, |known, hiding| {
            let grounds = Grounds::Resembles(known.resembling(&wanted.id)?);
            Some(Absence { grounds, is_certain: hiding.is_none() && !entry.is_inferred })
        });
        absence.or_else(|| (!is_in(self.plan.head, 1)).then(|| self.no_longer_made(&wanted.id))?)
    }

    /// A source that another object makes is deleted with that, or when it is no longer asked for.
    fn no_longer_made(&self, source: &ObjectId) -> Option<Absence<'a>> {
        let (base, head) = (self.plan.base?, self.plan.head);
        let maker = Some(ObjectId::of(base.catalog.get(source)?)).filter(|id| id != source)?;
        let [before, after] = [0, 1].map(|side| {
            let index = || [base, head][side].objects().map(|at| (&at.1.id, at)).collect();
            self.objects[side].get_or_init(index).get(&maker).copied()
        });
        let (unit, object) = before.filter(|_| after.is_some() || self.is_deleted(&maker))?;
        Some(Absence { grounds: Grounds::Deleted(unit, object), is_certain: true })
    }

    fn judge(
        &self,
        wanted: &Reference,
        is_in: impl Fn(&'a Cluster, usize) -> bool,
        argue: impl FnOnce(&Known<'a>, Option<Hiding>) -> Option<Absence<'a>>,
    ) -> Option<Absence<'a>> {
        if is_in(self.plan.head, 1) {
            return None;
        }
        match self.deleted.get(&wanted.id) {
            Some(&(unit, object)) => {
                Some(Absence { grounds: Grounds::Deleted(unit, object), is_certain: true })
            }
            // What leaves git without being deleted is still there.
            None if wanted.is_unknown || self.plan.base.is_some_and(|base| is_in(base, 0)) => None,
            None => {
                let known = self.known.get_or_init(|| Known::new(self.plan.head));
                argue(known, known.hidden.may_supply(&wanted.id))
            }
        }
    }
}

fn releases(cluster: &Cluster) -> impl Iterator<Item = &ObjectId> {
    cluster.objects().map(|(_, object)| &object.id).filter(|id| id.is_helm_release())
}

impl<'a> Known<'a> {
    fn new(cluster: &'a Cluster) -> Self {
        let root =
            cluster.entry.iter().filter(|entry| !entry.is_inferred).flat_map(|entry| &entry.source);
        let sources = cluster.catalog.sources().chain(root);
        let definitions = cluster.units.iter().filter_map(Unit::id);
        let ids: BTreeSet<&ObjectId> =
            definitions.chain(sources).chain(releases(cluster)).collect();
        let of_units =
            cluster.units.iter().flat_map(|unit| unit.awaited(Need::Dependency)).cloned();
        let of_releases = cluster.objects().flat_map(|(_, object)| release_dependencies(object));
        let unmet = of_units.chain(of_releases).map(|at| at.id).filter(|id| !ids.contains(id));
        let unmet = unmet.collect::<HashSet<_>>().len();
        let (by_name, by_namespace) = Default::default();
        let mut known = Self { by_name, by_namespace, hidden: Hidden::new(cluster), unmet };
        for id in ids {
            let first = known.by_name.entry((&id.kind, &id.name)).or_insert(id);
            *first = id.min(first);
            known.by_namespace.entry((&id.kind, &id.namespace)).or_default().push(&id.name);
        }
        known
    }

    fn resembling(&self, wanted: &ObjectId) -> Option<ObjectId> {
        self.by_name.get(&(&wanted.kind, &wanted.name)).copied().cloned().or_else(|| {
            let neighbours = self.by_namespace.get(&(&wanted.kind, &wanted.namespace))?;
            let neighbours =
                neighbours.iter().copied().filter(|_| neighbours.len() <= MOST_NEIGHBOURS);
            Some(ObjectId { name: nearest(&wanted.name, neighbours)?.into(), ..wanted.clone() })
        })
    }

    /// A dependency of the wrong kind.
    fn namesake(&self, wanted: &ObjectId) -> Option<ObjectId> {
        let kind = if wanted.is_helm_release() { "Kustomization" } else { "HelmRelease" };
        self.by_name.get(&(kind, &wanted.name)).copied().cloned()
    }
}
