//! A ResourceSet, read as its parent rendered it, and as the plain data of a unit.

use smol_str::ToSmolStr;

use super::words::OF_SET;
use super::{GROUP, inputs, marks};
use crate::deploy::flux;
use crate::fleet::{
    Definition, Need, OnRefusal, Policy, Reference, Role, Setting, Switch, Unit, Wait,
};
use crate::kube::{Client, split_api_version};
use crate::repo::Origin;
use crate::yaml::Node;

const SETTINGS: [&str; 6] =
    ["inputs", "inputsFrom", "inputStrategy", "resources", "resourcesTemplate", "steps"];

#[derive(PartialEq)]
pub struct ResourceSet(pub Definition);

impl ResourceSet {
    /// A field of the spec, unless it is absent or null.
    pub fn field(&self, key: &str) -> Option<&Node> {
        self.0.node.at(&["spec", key]).filter(|value| !value.is_null())
    }

    pub fn items(&self, key: &str) -> &[Node] {
        self.field(key).map_or(&[], Node::items)
    }

    pub fn origin(&self) -> Origin {
        self.0.node.origin_at(&["metadata", "name"]).unwrap_or(self.0.node.origin)
    }

    pub fn origin_of(&self, key: &str) -> Origin {
        self.0.node.origin_at(&["spec", key]).unwrap_or(self.origin())
    }

    pub fn unit(&self) -> Unit {
        let setting = |key| {
            Some(Setting {
                key,
                value: self.field(key)?.clone(),
                origin: self.origin_of(key),
                role: Role::Other,
            })
        };
        Unit {
            policy: self.policy(),
            waits: self.waits(),
            settings: SETTINGS.into_iter().filter_map(setting).collect(),
            ..Unit::new(self.0.id.to_smolstr(), self.origin(), &OF_SET)
        }
    }

    fn policy(&self) -> Policy {
        let node = &self.0.node;
        let always = Switch::On(node.origin_at(&["kind"]).unwrap_or(self.origin()));
        let suspend = marks::is_disabled(node);
        let waits = self.field("wait").and_then(Node::as_bool) == Some(true);
        Policy {
            client: Client::Flux,
            prune: always,
            prune_on_removal: if suspend.is_some() { Switch::Off } else { always },
            force: marks::forces(node).into(),
            suspend,
            awaits_health: waits.then(|| self.origin_of("wait")),
            needs_namespace: true,
            on_refusal: OnRefusal::Stops,
            is_removed_as_one: true,
            ..Policy::default()
        }
    }

    /// A set may wait for any object. Only those that are units are known to be there or not.
    fn waits(&self) -> Vec<Wait> {
        let dependency = |item: &Node| {
            let (group, _) = split_api_version(item.text_at(&["apiVersion"]));
            let on = Reference::new(item, group, item.text_at(&["kind"]), &self.0.id);
            let is_unit = on.id.is(flux::GROUP, "Kustomization") || on.id.is(GROUP, "ResourceSet");
            let must_be_ready = item.get("ready").and_then(Node::as_bool) == Some(true);
            (is_unit && must_be_ready).then_some(Wait { on, need: Need::Dependency })
        };
        let providers = inputs::named_providers(self).map(|on| Wait { on, need: Need::Values });
        self.items("dependsOn").iter().filter_map(dependency).chain(providers).collect()
    }
}
