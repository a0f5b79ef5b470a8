//! Whether something that a unit waits for is missing from the cluster.
//!
//! Absence from the repository proves little by itself: another repository, a chart or an installer
//! may supply the object. So each answer comes with its grounds.

use std::cell::OnceCell;

use super::ClusterPlan;
use crate::fleet::{Cluster, Need, Object, Reference, State, Unit};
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
    /// The whole cluster is known.
    Exhaustive,
}

/// Looks for the dependencies and sources of one cluster.
pub struct Search<'p, 'a> {
    plan: &'p ClusterPlan<'a>,
    deleted: HashMap<&'p ObjectId, (&'a Unit, &'a Object)>,
    /// A unit that does not build may well hold what is looked for.
    has_failure: bool,
    is_complete: bool,
    known: OnceCell<Known<'a>>,
}

/// The definitions, sources and HelmReleases of a cluster. Most runs never need it.
#[derive(Default)]
struct Known<'a> {
    by_name: HashMap<(&'a str, &'a str), &'a ObjectId>,
    by_namespace: HashMap<(&'a str, &'a str), Vec<&'a str>>,
    /// What each unit that is not complete lacks: its source, or `None` for anything else.
    lacking: HashSet<Option<ObjectId>>,
}

impl<'p, 'a> Search<'p, 'a> {
    pub fn new(plan: &'p ClusterPlan<'a>) -> Self {
        let local = plan.units.iter().filter(|unit| unit.unit.target.is_empty());
        let deleted = local.flat_map(|at| at.deleted().map(|(id, object)| (id, (at.unit, object))));
        Self {
            plan,
            deleted: deleted.collect(),
            has_failure: plan.head.units.iter().any(|unit| unit.render.failure().is_some()),
            is_complete: plan.head.is_complete(),
            known: OnceCell::new(),
        }
    }

    pub fn is_deleted(&self, id: &ObjectId) -> bool {
        self.deleted.contains_key(id)
    }

    pub fn dependency(&self, wanted: &Reference) -> Option<Absence<'a>> {
        self.judge(
            wanted,
            |cluster| cluster.unit_defined_by(&wanted.id).is_some(),
            |known| {
                let release =
                    || known.by_name.get(&("HelmRelease", &wanted.id.name)).copied().cloned();
                let lookalike =
                    known.resembling(&wanted.id).or_else(release).map(Grounds::Resembles);
                let grounds = lookalike.or(self.is_complete.then_some(Grounds::Exhaustive))?;
                Some(Absence { grounds, is_certain: self.is_complete })
            },
        )
    }

    pub fn source(&self, wanted: &Reference) -> Option<Absence<'a>> {
        let entry = self
            .plan
            .head
            .entry
            .as_ref()
            .filter(|entry| entry.source.as_ref() != Some(&wanted.id))?;
        self.judge(
            wanted,
            |cluster| cluster.catalog.get(&wanted.id).is_some(),
            |known| {
                let grounds = Grounds::Resembles(known.resembling(&wanted.id)?);
                // Units that wait for this source are not rendered, which must not excuse it.
                let lacks_only_this =
                    known.lacking.iter().all(|source| source.as_ref() == Some(&wanted.id));
                Some(Absence { grounds, is_certain: lacks_only_this && !entry.is_inferred })
            },
        )
    }

    fn judge(
        &self,
        wanted: &Reference,
        is_in: impl Fn(&Cluster) -> bool,
        argue: impl FnOnce(&Known<'a>) -> Option<Absence<'a>>,
    ) -> Option<Absence<'a>> {
        if is_in(self.plan.head) {
            return None;
        }
        match self.deleted.get(&wanted.id) {
            Some(&(unit, object)) => {
                Some(Absence { grounds: Grounds::Deleted(unit, object), is_certain: true })
            }
            // What leaves git without being deleted is still there.
            None if self.plan.base.is_some_and(is_in) || wanted.is_unknown || self.has_failure => {
                None
            }
            None => argue(self.known.get_or_init(|| Known::new(self.plan.head))),
        }
    }
}

impl<'a> Known<'a> {
    fn new(cluster: &'a Cluster) -> Self {
        let releases =
            cluster.objects().map(|(_, object)| &object.id).filter(|id| id.is_helm_release());
        let root =
            cluster.entry.iter().filter(|entry| !entry.is_inferred).flat_map(|entry| &entry.source);
        let sources = cluster.catalog.sources().chain(root);
        let mut known = Self::default();
        for id in cluster.units.iter().filter_map(Unit::id).chain(sources).chain(releases) {
            let first = known.by_name.entry((&id.kind, &id.name)).or_insert(id);
            *first = id.min(first);
            known.by_namespace.entry((&id.kind, &id.namespace)).or_default().push(&id.name);
        }
        for unit in cluster.units.iter().filter(|unit| !unit.render.is_complete()) {
            let source = unit
                .awaited(Need::Source)
                .next()
                .filter(|_| matches!(unit.render.state, State::Unrendered));
            known.lacking.insert(source.map(|source| source.id.clone()));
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
}
