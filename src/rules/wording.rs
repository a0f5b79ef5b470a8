//! Phrases that several rules share.

use crate::fleet::Unit;
use crate::kube::{ObjectId, kinds};
use crate::text::series;

/// Objects named in one sentence.
const MOST_NAMED: usize = 4;

/// "Service shop/web and ConfigMap shop/settings".
pub fn all_named<'i>(ids: impl IntoIterator<Item = &'i ObjectId>) -> String {
    series(ObjectId::all_in_words(ids), MOST_NAMED)
}

/// When a unit's deployer acts, as the start of a sentence that goes on with a verb.
pub fn will(unit: &Unit) -> &'static str {
    if unit.policy.suspend.is_some() { unit.words.will_once_resumed } else { unit.words.will }
}

/// What is lost with an object that holds data, as a sentence.
pub fn loss(id: &ObjectId) -> &'static str {
    match id.kind.as_str() {
        "Namespace" => "Everything in a Namespace goes with it, volumes included, whoever owns it.",
        "CustomResourceDefinition" => "Every object of a CRD's kind goes with it.",
        "PersistentVolumeClaim" => {
            "A claim's data goes with it, unless its volume's reclaim policy is Retain."
        }
        "PersistentVolume" => "A volume's data goes with it, unless its reclaim policy is Retain.",
        "StatefulSet" => {
            "A StatefulSet's pods go with it, and so do its claims if its retention policy says so."
        }
        "Kustomization" => "All that a Kustomization has applied goes with it.",
        "HelmRelease" => "Helm then uninstalls the release, with any claims that its chart made.",
        _ => kinds::loss(id).unwrap_or("An operator may then delete the data behind it."),
    }
}

pub const MOVE_DATA: &str = "Keep the old value. If it must change, add a second object under a \
                             new name and move the data first.";
