//! The labels and annotations that kustomize-controller reads, with their values.

use crate::fleet::{Guard, Place};

const fn disabling(key: &'static str) -> Guard {
    Guard {
        place: Place::Mark(key),
        values: &["disabled"],
        idle: &["enabled", "true"],
        is_force: false,
        ignores_case: true,
    }
}

pub static GUARDS: [Guard; 6] = [
    disabling("kustomize.toolkit.fluxcd.io/prune"),
    disabling("kustomize.toolkit.fluxcd.io/reconcile"),
    disabling("kustomize.toolkit.fluxcd.io/decrypt"),
    Guard { ignores_case: false, ..disabling("kustomize.toolkit.fluxcd.io/substitute") },
    Guard {
        values: &["enabled"],
        idle: &["disabled", "false"],
        is_force: true,
        ..disabling("kustomize.toolkit.fluxcd.io/force")
    },
    Guard {
        values: &["IfNotPresent", "Ignore", "Merge"],
        idle: &["Override"],
        ..disabling("kustomize.toolkit.fluxcd.io/ssa")
    },
];
