//! The labels and annotations by which one object changes what the operator does with it.

use super::GROUP;
use crate::deploy::flux;
use crate::fleet::{Marks, Object};
use crate::repo::Origin;
use crate::yaml::{Entry, Node};

/// Flux's stages, which each step of a set goes through.
const STAGES_IN_A_STEP: i32 = 3;

pub fn of(object: &Object, step: usize) -> Marks {
    let first_stage = i32::try_from(step).map_or(i32::MAX / 2, |step| step * STAGES_IN_A_STEP);
    Marks {
        keep: says(&object.node, "prune", "disabled"),
        force: forces(&object.node),
        stage: first_stage + flux::marks::stage(&object.id.kind),
        ..Marks::default()
    }
}

pub fn forces(object: &Node) -> Option<Origin> {
    says(object, "force", "enabled")
}

/// On a set or an instance this pauses it. On what a set makes, it takes that out of the build.
pub fn is_disabled(object: &Node) -> Option<Origin> {
    let written = find(object, "annotations", "reconcile");
    written.filter(|entry| entry.value.written() == "disabled").map(Entry::origin)
}

/// Whether some of a ConfigMap's or Secret's data comes from another object in the cluster.
pub fn is_filled_in(object: &Node) -> bool {
    ["copyFrom", "convertKubeConfigFrom"]
        .iter()
        .any(|name| find(object, "annotations", name).is_some())
}

/// The namespace and name of the object whose data it gets.
pub fn copied_from(object: &Node) -> Option<(&str, &str)> {
    find(object, "annotations", "copyFrom")?.value.written().split_once('/')
}

fn says(object: &Node, name: &str, value: &str) -> Option<Origin> {
    let mut written =
        ["annotations", "labels"].into_iter().filter_map(|map| find(object, map, name));
    written.find(|entry| entry.value.written().eq_ignore_ascii_case(value)).map(Entry::origin)
}

fn find<'a>(object: &'a Node, map: &str, name: &str) -> Option<&'a Entry> {
    let is_it = |entry: &&Entry| entry.key.split_once('/') == Some((GROUP, name));
    object.at(&["metadata", map])?.entries().iter().find(is_it)
}
