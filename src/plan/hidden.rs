//! What the units that are not rendered in full could supply to a cluster.

use crate::fleet::{Cluster, Need, Role, Unit};
use crate::kube::ObjectId;
use crate::text::HashMap;

/// Why an object may be in the cluster although no render has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hiding {
    /// It may be in another repository, in a remote base, or under a name that is not known.
    Elsewhere,
    /// It may well be in this repository, in a unit that does not build.
    Failure,
}

/// Counts of such units, by the namespace that each is confined to.
type Counts<'a> = HashMap<(Option<&'a str>, Hiding), usize>;

pub struct Hidden<'a> {
    all: Counts<'a>,
    /// Those that wait for an object, and so cannot be what supplies it.
    waiting: HashMap<&'a ObjectId, Counts<'a>>,
    /// The kinds of which an object has an id that is not known.
    unnamed: HashMap<&'a str, Vec<&'a ObjectId>>,
}

impl<'a> Hidden<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let (all, waiting, unnamed) = Default::default();
        let mut hidden = Self { all, waiting, unnamed };
        if cluster.catalog.hides_units {
            hidden.all.insert((None, Hiding::Elsewhere), 1);
        }
        let local = cluster.units.iter().filter(|unit| unit.target.is_empty());
        for unit in local.filter(|unit| !unit.render.is_complete() && !unit.policy.is_package) {
            let why = unit.render.failure().map_or(Hiding::Elsewhere, |_| Hiding::Failure);
            let key = (confinement(unit), why);
            *hidden.all.entry(key).or_default() += 1;
            for wait in
                unit.waits.iter().filter(|wait| wait.need != Need::Health && !wait.on.is_optional)
            {
                *hidden.waiting.entry(&wait.on.id).or_default().entry(key).or_default() += 1;
            }
        }
        for (_, object) in cluster.objects().filter(|(_, object)| object.has_unknown_id()) {
            hidden.unnamed.entry(&object.id.kind).or_default().push(&object.id);
        }
        hidden
    }

    pub fn may_supply(&self, id: &ObjectId) -> Option<Hiding> {
        let count = |counts: &Counts, key| counts.get(&key).copied().unwrap_or_default();
        let waiting = |key| self.waiting.get(id).map_or(0, |counts| count(counts, key));
        let namespace = if id.is("", "Namespace") { &id.name } else { &id.namespace };
        let may_hide = |why: &Hiding| {
            let keys = [None, Some(namespace.as_str())].map(|namespace| (namespace, *why));
            keys.into_iter().any(|key| count(&self.all, key) > waiting(key))
        };
        let by_units = [Hiding::Failure, Hiding::Elsewhere].into_iter().find(may_hide);
        by_units.or(self.may_be_unnamed(id).then_some(Hiding::Elsewhere))
    }

    /// Whether an object whose id is not known may be this one.
    pub fn may_be_unnamed(&self, id: &ObjectId) -> bool {
        self.unnamed.get(id.kind.as_str()).is_some_and(|all| super::namesakes::may_include(all, id))
    }
}

/// The one namespace that it puts its objects in.
fn confinement(unit: &Unit) -> Option<&str> {
    let namespace = &unit.setting(Role::Namespace)?.value;
    namespace.as_str().filter(|name| !name.is_empty() && !namespace.is_unknown())
}
