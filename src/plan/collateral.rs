//! What goes when something else does, whoever owns it: with a Namespace, with a CRD, or with a
//! unit whose definition is deleted although git still has it.

use std::cell::LazyCell;
use std::collections::VecDeque;

use super::pairing::Context;
use super::{ClusterPlan, Fate, servers};
use crate::fleet::{Object, Unit};
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet, Text};

#[derive(Default)]
pub struct Collateral<'a> {
    pub casualties: Vec<Casualty<'a>>,
    /// Positions in `casualties`, by the destination and the id of what the plan itself deletes.
    by_root: HashMap<(&'a Text, &'a ObjectId), Vec<usize>>,
}

#[derive(Clone)]
pub struct Casualty<'a> {
    pub unit: &'a Unit,
    pub object: &'a Object,
    pub id: ObjectId,
    /// What takes it along.
    pub cause: ObjectId,
    /// Its owner creates it afresh.
    pub returns: bool,
    /// Nothing has to be resumed or mended first.
    pub is_at_once: bool,
}

/// What an object lives in.
#[derive(PartialEq, Eq, Hash)]
enum Home<'a> {
    Namespace(&'a str),
    Kind { group: &'a str, kind: &'a str },
}

/// Objects by destination and home, each with its owner and whether git still has it.
type Residents<'a> = HashMap<(&'a Text, Home<'a>), Vec<(&'a Unit, &'a Object, bool)>>;

impl<'a> Collateral<'a> {
    pub(super) fn new(cluster: &ClusterPlan<'a>, context: &Context<'a>) -> Self {
        let mut roots = roots(cluster);
        roots.sort_by_key(|root| (!root.is_at_once, root.returns));
        let residents = LazyCell::new(|| residents(cluster, context));
        let is_gone = |root: &&Casualty| root.is_at_once && !root.returns;
        let key = |at: &Casualty<'a>| (at.unit.destination(), at.id.clone());
        let mut seen: HashSet<_> = roots.iter().filter(is_gone).map(key).collect();
        // The plan has run the finalizers of those that it deletes for good.
        let finalized = seen.clone();
        let mut collateral = Self::default();
        for root in roots {
            let place = (root.unit.destination(), &root.object.id);
            let mut pending = VecDeque::from([root]);
            while let Some(home) = pending.pop_front() {
                let destination = home.unit.destination();
                let housed =
                    Home::made_by(home.object).and_then(|at| residents.get(&(destination, at)));
                let defined = (cluster.base.filter(|_| home.unit.target.is_empty()))
                    .and_then(|base| base.unit_defined_by(&home.id))
                    .filter(|unit| unit.policy.prune_on_removal.is_on())
                    .filter(|_| !finalized.contains(&key(&home)));
                let applied = defined.into_iter().flat_map(|unit| {
                    let objects = unit.render.objects.iter().filter(|at| at.marks.keep.is_none());
                    objects.map(move |object| (unit, object, true))
                });
                for (unit, object, is_in_git) in
                    housed.into_iter().flatten().copied().chain(applied)
                {
                    let casualty = Casualty {
                        unit,
                        object,
                        id: context.id(unit, object).into_owned(),
                        cause: home.id.clone(),
                        returns: home.returns && is_in_git,
                        is_at_once: home.is_at_once,
                    };
                    if seen.insert(key(&casualty)) {
                        let position = is_in_git.then_some(collateral.casualties.len());
                        collateral.by_root.entry(place).or_default().extend(position);
                        collateral.casualties.push(casualty.clone());
                        pending.push_back(casualty);
                    }
                }
            }
        }
        collateral
    }

    /// What git still has, and goes with an object that `unit` deletes.
    pub fn of(&self, unit: &'a Unit, deleted: &'a Object) -> impl Iterator<Item = &Casualty<'a>> {
        let positions = self.by_root.get(&(unit.destination(), &deleted.id));
        positions.into_iter().flatten().map(|&at| &self.casualties[at])
    }
}

/// What the plan itself deletes, for good or for a moment.
fn roots<'a>(cluster: &ClusterPlan<'a>) -> Vec<Casualty<'a>> {
    let mut roots = Vec::new();
    for plan in &cluster.units {
        let removed = plan.removals.iter().filter(|at| at.is_at_risk() && at.is_likely());
        let removed = removed.map(|at| (at.object, &at.id, at.when, !at.fate.is_for_good()));
        let forced = plan.forced().map(|at| (at.apply.object, &at.apply.id, at.when, at.returns));
        roots.extend(removed.chain(forced).map(|(object, id, when, returns)| Casualty {
            unit: plan.unit,
            object,
            id: id.clone(),
            cause: id.clone(),
            returns,
            is_at_once: when.is_at_once(),
        }));
    }
    roots
}

fn residents<'a>(cluster: &ClusterPlan<'a>, context: &Context<'a>) -> Residents<'a> {
    let orphans = cluster.units.iter().flat_map(|plan| {
        let orphans = plan.removals.iter().filter(|at| matches!(at.fate, Fate::Orphaned(_)));
        orphans.map(|removal| (plan.unit, removal.object, false))
    });
    let mut residents = Residents::default();
    for resident in cluster.head.objects().map(|(unit, object)| (unit, object, true)).chain(orphans)
    {
        let (unit, object @ Object { id, .. }, _) = resident;
        let is_namespaced = !context.id(unit, object).namespace.is_empty();
        let kind = Home::Kind { group: &id.group, kind: &id.kind };
        for home in
            is_namespaced.then_some(Home::Namespace(&id.namespace)).into_iter().chain([kind])
        {
            residents.entry((unit.destination(), home)).or_default().push(resident);
        }
    }
    residents
}

impl<'a> Home<'a> {
    fn made_by(object: &'a Object) -> Option<Self> {
        let text = |keys| object.node.text_at(keys);
        if servers::is_crd(object) {
            return Some(Self::Kind {
                group: text(&["spec", "group"]),
                kind: text(&["spec", "names", "kind"]),
            });
        }
        object.id.is("", "Namespace").then_some(Self::Namespace(&object.id.name))
    }
}
