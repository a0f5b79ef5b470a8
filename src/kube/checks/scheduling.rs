//! PriorityClass.

use super::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

pub const KINDS: &[Kind] =
    &[Kind::new("PriorityClass").defaults(defaults).check(check).update(update)];

const HIGHEST_FOR_USERS: i64 = 1_000_000_000;

fn defaults(class: &mut Node) {
    class.default("preemptionPolicy", "PreemptLowerPriority");
}

fn check(class: Field) {
    let (name, value) = (class.at(&["metadata", "name"]), class.get("value"));
    match name.str() {
        Some("system-cluster-critical") => {
            _ = value.required().range(2_000_000_000..=2_000_000_000)
        }
        Some("system-node-critical") => _ = value.required().range(2_000_001_000..=2_000_001_000),
        Some(text) if text.starts_with("system-") => {
            name.fail("must not start with `system-`, which Kubernetes keeps for its own classes");
        }
        Some(_) if value.int() > Some(HIGHEST_FOR_USERS) => {
            value.must_be(format_args!("at most {HIGHEST_FOR_USERS}"));
        }
        _ => {}
    }
    class.get("preemptionPolicy").one_of(&["PreemptLowerPriority", "Never"]);
}

fn update(new: Field, old: Field) {
    new.keeps(old, &["value", "preemptionPolicy"]);
}
