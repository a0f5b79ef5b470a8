//! What is still in git, but goes when a Namespace or a CRD does, whoever owns it.

use super::{ClusterPlan, servers};
use crate::fleet::{Object, Unit};
use crate::kube::ObjectId;
use crate::text::{HashMap, Text};

/// By the destination and the id of the deleted object.
#[derive(Default)]
pub struct Collateral<'a>(HashMap<(&'a Text, &'a ObjectId), Vec<(&'a Unit, &'a Object)>>);

/// What an object lives in.
#[derive(PartialEq, Eq, Hash)]
enum Home<'a> {
    Namespace(&'a str),
    Kind { group: &'a str, kind: &'a str },
}

impl<'a> Collateral<'a> {
    pub(super) fn new(cluster: &ClusterPlan<'a>) -> Self {
        let deleted = cluster
            .units
            .iter()
            .flat_map(|plan| plan.deleted().map(|(_, object)| (plan.unit, object)));
        let homes = deleted.filter_map(|(unit, object)| {
            Some(((unit.destination(), Home::made_by(object)?), object))
        });
        let homes: HashMap<_, _> = homes.collect();
        let mut collateral = Self::default();
        for (unit, object) in cluster.head.objects().take_while(|_| !homes.is_empty()) {
            let doomed = |home| homes.get(&(unit.destination(), home));
            if let Some(&home) = Home::all_of(&object.id).into_iter().find_map(doomed) {
                collateral
                    .0
                    .entry((unit.destination(), &home.id))
                    .or_default()
                    .push((unit, object));
            }
        }
        collateral
    }

    pub fn of(&self, unit: &'a Unit, deleted: &'a Object) -> &[(&'a Unit, &'a Object)] {
        self.0.get(&(unit.destination(), &deleted.id)).map_or(&[], Vec::as_slice)
    }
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

    fn all_of(id: &'a ObjectId) -> [Self; 2] {
        [Self::Namespace(&id.namespace), Self::Kind { group: &id.group, kind: &id.kind }]
    }
}
