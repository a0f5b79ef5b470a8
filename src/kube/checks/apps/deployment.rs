//! Deployment.

use super::{is_zero, keeps_selector, no_rolling_update, workload};
use crate::kube::checks::pod::Owner;
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

pub const KIND: Kind = Kind::new("Deployment").stored(stored).check(check).update(keeps_selector);

fn stored(deployment: &mut Node) {
    super::stored(deployment);
    let strategy = deployment.ensure("spec").ensure("strategy").default("type", "RollingUpdate");
    if strategy.text_at(&["type"]) == "RollingUpdate" {
        strategy
            .ensure("rollingUpdate")
            .default("maxSurge", "25%")
            .default("maxUnavailable", "25%");
    }
}

fn check(deployment: Field) {
    let spec = deployment.get("spec");
    workload(spec, Owner::Controller);
    strategy(spec.get("strategy"));
    spec.not_below_zero(&["revisionHistoryLimit", "progressDeadlineSeconds"]);
    let (deadline, ready) = (spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds"));
    if deadline.int_or(600).zip(ready.int_or(0)).is_some_and(|(deadline, ready)| deadline <= ready)
    {
        if deadline.is_set() {
            deadline.must_be("more than `minReadySeconds`");
        } else {
            ready.must_be("less than `progressDeadlineSeconds`, which is 600 unless it is set");
        }
    }
}

fn strategy(strategy: Field) {
    let kind = strategy.get("type").one_of(&["RollingUpdate", "Recreate"]);
    let rolling = strategy.get("rollingUpdate");
    if kind.is("Recreate") && rolling.is_set() {
        no_rolling_update(kind, rolling);
    }
    let surge = rolling.get("maxSurge").count_or_percent();
    let unavailable = rolling.get("maxUnavailable").count_or_percent().at_most_100_percent();
    if is_zero(surge) == Some(true) && is_zero(unavailable) == Some(true) {
        unavailable.fail("cannot be 0 when `maxSurge` is 0");
    }
}
