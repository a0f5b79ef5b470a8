//! StatefulSet.

use super::{no_rolling_update, stored, workload};
use crate::kube::checks::core::claim;
use crate::kube::checks::pod::Owner;
use crate::kube::checks::toolkit::formats::DNS_LABEL;
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

pub const KIND: Kind = Kind::new("StatefulSet")
    .named(DNS_LABEL)
    .defaults(defaults)
    .stored(stored)
    .check(check)
    .update(update);

fn defaults(set: &mut Node) {
    let spec = set.ensure("spec").default("podManagementPolicy", "OrderedReady");
    spec.each("volumeClaimTemplates", |template| {
        template.unset("apiVersion").unset("kind").unset("status");
        claim::spec_defaults(template.ensure("spec"));
    });
    let strategy = spec.ensure("updateStrategy");
    if strategy.get("type").is_none() {
        strategy.set("type", "RollingUpdate").ensure("rollingUpdate");
    }
}

fn check(set: Field) {
    let spec = set.get("spec");
    let templates = spec.get("volumeClaimTemplates");
    workload(spec, Owner::StatefulSet(templates));
    spec.get("serviceName").format(DNS_LABEL);
    spec.get("podManagementPolicy").one_of(&["OrderedReady", "Parallel"]);
    spec.at(&["ordinals", "start"]).at_least(0);
    for (_, policy) in spec.get("persistentVolumeClaimRetentionPolicy").entries() {
        policy.one_of(&["Retain", "Delete"]);
    }
    for template in templates.items() {
        template.at(&["metadata", "name"]).required().format(DNS_LABEL);
        claim::check_spec(template.get("spec"));
    }
    strategy(spec.get("updateStrategy"));
}

fn strategy(strategy: Field) {
    let kind = strategy.get("type").one_of(&["RollingUpdate", "OnDelete"]);
    let rolling = strategy.get("rollingUpdate");
    rolling.get("partition").at_least(0);
    if kind.is("OnDelete") && rolling.is_set() {
        no_rolling_update(kind, rolling);
    }
}

fn update(new: Field, old: Field) {
    let immutable = ["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"];
    new.get("spec").keeps(old.get("spec"), &immutable);
}
