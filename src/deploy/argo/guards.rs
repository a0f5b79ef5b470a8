//! The sync options that spare an object or change how it is applied, as Argo CD spells them.

use crate::fleet::{Guard, Place};

const OF_OBJECT: Guard = Guard {
    place: Place::Options("argocd.argoproj.io/sync-options"),
    values: &[
        "ApplyOutOfSyncOnly=true",
        "CreateNamespace=true",
        "Delete=confirm",
        "Delete=false",
        "FailOnSharedResource=true",
        "Force=true",
        "Prune=confirm",
        "Prune=false",
        "PruneLast=true",
        "Replace=true",
        "RespectIgnoreDifferences=true",
        "ServerSideApply=false",
        "ServerSideApply=true",
        "SkipDryRunOnMissingResource=true",
    ],
    idle: &[],
    is_force: false,
    ignores_case: false,
};

pub static GUARDS: [Guard; 2] = [
    OF_OBJECT,
    Guard { place: Place::OwnOptions(&["spec", "syncPolicy", "syncOptions"]), ..OF_OBJECT },
];
