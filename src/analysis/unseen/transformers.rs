//! Edits to the steps that an unrendered part of a build passes through, such as a patch or a
//! namespace over a remote base.

use std::collections::BTreeSet;

use super::Unseen;
use crate::fleet::{Omission, State, Unit};
use crate::kustomize::is_kustomization;
use crate::repo::{FileId, LineChanges, Origin, Snapshot, Tree, path};
use crate::rules::Subject;
use crate::text::HashSet;
use crate::yaml::{self, Dialect, Node, Value};

/// Fields of a kustomization that reach every object.
const GENERAL: [&str; 7] = [
    "namespace",
    "namePrefix",
    "nameSuffix",
    "labels",
    "commonLabels",
    "commonAnnotations",
    "components",
];

/// Fields that select their objects. An edit whose text is in the output has found those.
const SELECTIVE: [&str; 7] = [
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "images",
    "replicas",
    "replacements",
    "transformers",
];

pub(super) fn unseen(Subject { plan, lines, .. }: &Subject) -> Vec<Unseen> {
    let mut unseen = Vec::new();
    for (cluster, unit) in plan.units() {
        let Some((base, head)) = unit.base.zip(unit.head) else { continue };
        let (State::Partial, Some(Omission { reason, .. })) =
            (&head.render.state, head.render.omissions.first())
        else {
            continue;
        };
        let edits = edited_setting(base, head).into_iter().chain(edited_steps(lines, head));
        unseen.extend(edits.map(|origin| Unseen::of(cluster.head, head, origin, reason)));
    }
    unseen
}

fn edited_setting(base: &Unit, head: &Unit) -> Option<Origin> {
    let mut differing = head.settings_unlike(base).chain(base.settings_unlike(head));
    differing.next().map(|setting| setting.origin)
}

fn edited_steps(lines: &LineChanges, unit: &Unit) -> Vec<Origin> {
    let comparison = lines.comparison;
    let reads: BTreeSet<&str> = unit.render.reads.iter().map(|read| read.as_str()).collect();
    // The part may edit any object, so nothing that the unit reads has a known effect.
    if !unit.render.is_exact() {
        return reads.into_iter().filter_map(|file| lines.first_edit(file)).collect();
    }
    let shown = files_shown(lines, unit);
    let is_shown = |file: &str| comparison.head.read(file).is_ok_and(|at| shown.contains(&at.id));
    let mut edits = Vec::new();
    for file in reads.into_iter().filter(|read| is_kustomization(read)) {
        let Some(new) = load(&comparison.head, file) else {
            continue;
        };
        if let Some(old) = comparison.base.as_ref().and_then(|base| load(base, file)) {
            let keys = GENERAL.iter().chain(SELECTIVE.iter().filter(|_| !is_shown(file)));
            let differing = keys.filter(|key| old.get(key) != new.get(key));
            edits.extend(
                differing.filter_map(|key| new.origin_at(&[key]).or(old.origin_at(&[key]))),
            );
        }
        let entries = SELECTIVE.iter().filter_map(|key| new.get(key)).flat_map(Node::items);
        let named = entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
        let named = named.map(|written| path::join(path::parent(file), written));
        edits.extend(named.filter(|at| !is_shown(at)).filter_map(|at| lines.first_edit(&at)));
    }
    edits
}

fn load(snapshot: &Snapshot, file: &str) -> Option<Node> {
    yaml::load(&*snapshot.read(file).ok()?, Dialect::Config).ok()?.into_iter().next()
}

/// The files from which a line that the change writes reaches the unit's objects.
fn files_shown(lines: &LineChanges, unit: &Unit) -> HashSet<FileId> {
    let mut shown = HashSet::default();
    let mut pending: Vec<&Node> = unit.render.objects.iter().map(|object| &object.node).collect();
    while let Some(node) = pending.pop() {
        match &node.value {
            Value::Scalar(_) if lines.touches(node.origin) => drop(shown.insert(node.origin.file)),
            Value::Scalar(_) => {}
            Value::List(items) => pending.extend(items.iter()),
            Value::Map(map) => pending.extend(map.entries.iter().map(|entry| &entry.value)),
        }
    }
    shown
}
