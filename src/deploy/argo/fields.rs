//! Argo CD's own kinds as CRDs.

use std::sync::{Arc, LazyLock};

use crate::deploy::described;
use crate::kube::Crds;

pub static KINDS: LazyLock<Arc<Crds>> = LazyLock::new(|| {
    let kinds = ["Application", "ApplicationSet", "AppProject"];
    described::crds("Argo CD", "argoproj.io/v1alpha1", &kinds, include_str!("fields.yaml"))
});
