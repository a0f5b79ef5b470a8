//! The `apps` group: controllers that keep pods running.

mod daemon_set;
mod deployment;
mod stateful_set;

use super::pod::{self, Owner};
use super::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

pub const KINDS: &[Kind] = &[
    deployment::KIND,
    stateful_set::KIND,
    daemon_set::KIND,
    Kind::new("ReplicaSet").stored(stored).check(replica_set).update(keeps_selector),
];

fn replica_set(set: Field) {
    workload(set.get("spec"), Owner::Controller);
}

fn stored(workload: &mut Node) {
    workload.ensure("spec").with("template", pod::defaults::template);
}

/// What the specs of all these kinds share.
fn workload<'a>(spec: Field<'a>, owner: Owner<'a>) {
    spec.not_below_zero(&["replicas", "minReadySeconds"]);
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    if selector.is_set() && selector.is_blank() {
        selector.fail("must have `matchLabels` or `matchExpressions`");
    }
    pod::check_selector(selector, template);
    pod::check_template(template, owner);
}

fn keeps_selector(new: Field, old: Field) {
    new.get("spec").keeps(old.get("spec"), &["selector"]);
}

/// Whether a count or percentage is zero, if that is known.
fn is_zero(amount: Field) -> Option<bool> {
    Some(amount.int().or(amount.percent())? == 0)
}

/// Refuses a `rollingUpdate` beside a strategy of another type. One that the server filled in
/// belongs to nobody, so that Flux cannot remove it.
fn no_rolling_update(kind: Field, rolling: Field) {
    let name = kind.shown();
    if rolling.is_filled_in() {
        kind.fail_with(
            format_args!(
                "cannot become {name} while the live object has a default `rollingUpdate`"
            ),
            "Apply `rollingUpdate` with its values written out first, then remove it as you \
             change `type`.",
        );
    } else {
        rolling.forbidden(&format!("when `type` is {name}"));
    }
}
