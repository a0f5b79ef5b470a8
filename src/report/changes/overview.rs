//! What a plan comes to, in a few sentences that have code between backticks.

use std::collections::{BTreeMap, BTreeSet};

use super::total;
use crate::kube::kinds;
use crate::outcome::{Action, Artifact, Change, VersionChange};
use crate::report::wording::{clipped, name};
use crate::text::{grouped, series};

const MOST_NAMED: usize = 4;

/// The digits of a digest that are enough to tell two apart.
const DIGEST_DIGITS: usize = 12;

fn applied(changes: &[Change]) -> impl Iterator<Item = &Change> {
    changes.iter().filter(|change| change.is_applied)
}

/// Whether the changed fields will reach a cluster.
pub fn is_applied_edit(change: &Change) -> bool {
    change.is_applied && matches!(change.action, Action::Update | Action::Recreate)
}

fn quoted(text: impl ToString) -> String {
    format!("`{}`", name(text))
}

/// As code, unless it is one plain word.
pub fn word_or_code(text: &str) -> String {
    let is_word = text.chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
    if is_word && !text.is_empty() { name(text) } else { quoted(text) }
}

pub fn only_cluster(changes: &[Change]) -> Option<String> {
    let mut clusters = applied(changes).map(|change| change.unit.cluster.as_ref());
    let first = clusters.next()??;
    clusters.all(|other| other == Some(first)).then(|| quoted(first))
}

/// A line for each cluster, or for several that have the same totals. None if there is just one.
pub fn by_cluster(changes: &[Change]) -> Vec<String> {
    let clusters = grouped(applied(changes), |change| &change.unit.cluster);
    if clusters.len() < 2 {
        return Vec::new();
    }
    let totals = clusters.iter().map(|changes| {
        let gravest = changes.iter().map(|change| change.action).min();
        (gravest, changes[0].unit.cluster.as_deref(), total(changes.iter().copied()))
    });
    let totals: BTreeSet<_> = totals.collect();
    let line = |alike: Vec<(_, Option<&str>, String)>| {
        let names = alike.iter().filter_map(|(_, cluster, _)| cluster.map(quoted));
        let each = if alike.len() > 1 { ", each" } else { "" };
        format!("{}{each}: {}", series(names, 2 * MOST_NAMED), alike[0].2)
    };
    grouped(totals, |(.., total)| total.clone()).into_iter().map(line).collect()
}

/// A line for each thing that happens to objects as a whole.
pub fn whole_objects(changes: &[Change]) -> impl Iterator<Item = String> {
    let leads = [
        (Action::Delete, "Deletes"),
        (Action::Recreate, "Deletes and creates again"),
        (Action::Orphan, "Leaves running, outside git,"),
        (Action::Blocked, "Is blocked for"),
        (Action::Create, "Creates"),
    ];
    leads.into_iter().filter_map(|(action, lead)| {
        let chosen = applied(changes).filter(|change| change.action == action);
        let gravest_first =
            chosen.map(|Change { object, .. }| (!kinds::holds_data(object), object));
        let objects: BTreeSet<_> = gravest_first.collect();
        let named = series(objects.into_iter().map(|(_, object)| quoted(object)), MOST_NAMED);
        (!named.is_empty()).then(|| format!("{lead} {named}"))
    })
}

/// "Chart `redis`: 1.0.0 to 1.1.0 in `HelmRelease/shop/cache`", for each version that changes.
pub fn versions(changes: &[Change]) -> Vec<String> {
    let mut changed: BTreeMap<_, Vec<&Change>> = BTreeMap::new();
    for change in changes.iter().filter(|change| is_applied_edit(change)) {
        for VersionChange { artifact, name, field } in &change.versions {
            let field = &change.fields[*field];
            let values = [&field.before, &field.after].map(|v| v.as_deref().unwrap_or_default());
            changed.entry((artifact, name, bare(values, name))).or_default().push(change);
        }
    }
    let lines = changed.into_iter().map(|((artifact, name, [before, after]), changes)| {
        let artifact = match artifact {
            Artifact::Chart => "Chart",
            Artifact::Image => "Image",
            Artifact::Source => "Source",
        };
        format!("{artifact} {}: {before} to {after} {}", quoted(name), extent(&changes))
    });
    lines.collect()
}

/// Two versions, without an image's name that both have, and without digests that add nothing.
fn bare(values: [&str; 2], name: &str) -> [String; 2] {
    let values = values.map(|value| value.trim_matches(['"', '\'']));
    let tags = values.map(|value| value.strip_prefix(name)?.strip_prefix([':', '@']));
    let values = if let [Some(before), Some(after)] = tags { [before, after] } else { values };
    let tags = values.map(|value| value.split_once('@').map_or(value, |(tag, _)| tag));
    let shown = if tags[0] == tags[1] { values } else { tags };
    shown.map(|value| match value.split_once("sha256:") {
        Some((tag, digits)) => quoted(format!("{tag}sha256:{}", clipped(digits, DIGEST_DIGITS))),
        None => word_or_code(value),
    })
}

/// "in 12 HelmReleases on 3 clusters". `changes` are one or more.
pub fn extent(changes: &[&Change]) -> String {
    let first = &changes[0].object;
    let objects: BTreeSet<_> = changes.iter().map(|change| &change.object).collect();
    let clusters: BTreeSet<_> = changes.iter().map(|change| &change.unit.cluster).collect();
    let objects = match objects.len() {
        1 => quoted(first),
        n if objects.iter().all(|id| id.kind == first.kind) => {
            format!("{n} {}", plural(&first.kind))
        }
        n => format!("{n} objects"),
    };
    match clusters.len() {
        1 => format!("in {objects}"),
        n => format!("in {objects} on {n} clusters"),
    }
}

fn plural(kind: &str) -> String {
    if !kind.chars().all(|c| c.is_ascii_alphanumeric()) {
        return format!("{} objects", quoted(kind));
    }
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{}ies", name(stem)),
        None if kind.ends_with("ss") => format!("{}es", name(kind)),
        None => format!("{}s", name(kind.trim_end_matches('s'))),
    }
}
