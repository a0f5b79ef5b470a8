//! Which cluster has an object that another lacks.

use std::cell::OnceCell;

use crate::fleet::Fleet;
use crate::kube::ObjectId;
use crate::text::{HashMap, Text};

pub struct Neighbours<'a> {
    fleet: &'a Fleet,
    /// The first cluster that applies each object to itself.
    homes: OnceCell<HashMap<&'a ObjectId, &'a str>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(fleet: &'a Fleet) -> Self {
        Self { fleet, homes: OnceCell::new() }
    }

    /// Nothing is said of a remote destination, to which two roots may well both apply.
    pub fn having(&self, destination: &Text, id: &ObjectId) -> Option<&'a str> {
        let homes = || {
            let named =
                self.fleet.whole().clusters.iter().rev().filter_map(|at| Some((at, at.name()?)));
            let local = named.flat_map(|(cluster, name)| {
                let local = cluster.objects().filter(|(unit, _)| unit.target.is_empty());
                local.map(move |(_, object)| (&object.id, name))
            });
            local.collect()
        };
        destination.is_empty().then(|| self.homes.get_or_init(homes).get(id).copied())?
    }
}
