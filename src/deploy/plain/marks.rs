//! The marks on an object of a plain unit. Whoever wrote one uses the tool that reads it.

use crate::deploy::flux;
use crate::fleet::{Marks, Object};
use crate::yaml::Entry;

pub fn of(object: &Object) -> Marks {
    let annotation = |key| object.node.at(&["metadata", "annotations"])?.entry(key);
    let saying = |key, word| {
        annotation(key).filter(|entry| entry.value.as_str().is_some_and(|at| at.contains(word)))
    };
    let sync_option = |option| saying("argocd.argoproj.io/sync-options", option);
    let kept = sync_option("Prune=false").map(Entry::origin);
    let is_hook = ["argocd.argoproj.io/hook", "helm.sh/hook"].into_iter().find_map(annotation);
    Marks {
        keep: flux::marks::of(object).keep.or(kept),
        is_replaced: is_hook.or(sync_option("Force=true")).is_some(),
        ..Marks::default()
    }
}
