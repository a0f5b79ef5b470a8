//! What several formats say alike. Everything returned is inert, and bounded in length.

use std::collections::{BTreeMap, BTreeSet};

use super::excerpt::Labelled;
use super::inert::inert_line;
use crate::outcome::{Finding, Location, NotChecked, Removal, Severity};
use crate::repo::path;
use crate::text::{HashMap, count, series};
use crate::waiver::TRAILER;

/// Related places shown for one finding.
const MOST_RELATED: usize = 8;

pub const SEE_JSON: &str = "`--format json` lists everything";

/// `text` on one line, cut to `most` characters.
pub fn clipped(text: &str, most: usize) -> String {
    let mut text = inert_line(&text[..text.ceil_char_boundary(4 * (most + 1))]);
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., "…");
    }
    text
}

/// A message or a help text.
pub fn sentences(text: &str) -> String {
    clipped(&text.replace('\n', " "), 1200)
}

/// What a finding says in a list. What to do about a deletion goes without saying there.
pub fn in_brief(finding: &Finding) -> String {
    let help = if finding.is_deletion { "" } else { &finding.help };
    sentences(format!("{} {help}", finding.message).trim_end())
}

/// A path, a name or a label.
pub fn name(text: impl ToString) -> String {
    clipped(&text.to_string(), 400)
}

/// `path:line:column`, or nothing for the repository as a whole.
pub fn place(location: &Location) -> String {
    let start = location.start();
    if location.is_root() {
        return String::new();
    }
    format!("{}:{}:{}", name(location.path()), start.line, start.column)
}

/// A finding's own place, then the related ones that there is room for.
pub fn places(finding: &Finding) -> Vec<Labelled<'_>> {
    let related = finding.related.iter().map(|other| (&other.location, other.message.as_str()));
    let own = (&finding.location, finding.label.as_str());
    std::iter::once(own).chain(related.take(MOST_RELATED)).collect()
}

/// [`places`] for a host that shows a finding only on a line that the change touched.
pub fn places_touched_first(finding: &Finding) -> Vec<Labelled<'_>> {
    let mut places = places(finding);
    if !finding.location.touched
        && let Some(at) = finding.related.iter().position(|other| other.location.touched)
    {
        let touched = &finding.related[at];
        places.retain(|(location, _)| !std::ptr::eq(*location, &touched.location));
        places.insert(0, (&touched.location, &touched.message));
    }
    places
}

/// Says so if only `shown` of a finding's places are.
pub fn places_cut(finding: &Finding, shown: usize) -> Option<String> {
    let cut = finding.related.len() + 1 - shown;
    (cut > 0).then(|| format!("{} not shown; {SEE_JSON}.", count(cut, "related line")))
}

/// "`flux-system/web` in `clusters/a` and `clusters/b`".
pub fn affected(finding: &Finding) -> Option<String> {
    const MOST_LISTED: usize = 3;
    let quoted = |text: &str| format!("`{}`", name(path::display(text)));
    let mut clusters_of: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for unit in &finding.units {
        clusters_of.entry(&unit.name).or_default().extend(unit.cluster.as_deref());
    }
    let mut units_in: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (unit, clusters) in clusters_of {
        units_in.entry(clusters).or_default().push(unit);
    }
    let mut groups = units_in.iter();
    let list = |names: Vec<&str>| series(names.into_iter().map(quoted), MOST_LISTED);
    let mut parts: Vec<String> = (groups.by_ref().take(MOST_LISTED))
        .map(|(clusters, units)| match list(clusters.iter().copied().collect()).as_str() {
            "" => list(units.clone()),
            clusters => format!("{} in {clusters}", list(units.clone())),
        })
        .collect();
    match groups.map(|(_, units)| units.len()).sum() {
        0 => {}
        rest => parts.push(format!("and {rest} more")),
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// The line that approves a deletion, exactly as it is to be pasted: neither inert nor cut.
pub fn waiver(finding: &Finding) -> Option<String> {
    waiver_target(finding).as_deref().map(trailer)
}

/// The same, for people. A note stops no merge, so they need no line for it.
pub fn offered_waiver(finding: &Finding) -> Option<String> {
    waiver(finding).filter(|_| finding.severity > Severity::Note).map(|line| pasteable(&line))
}

/// Cut far later than other text, since a part of it is of no use.
pub fn pasteable(text: &str) -> String {
    clipped(text, 3000)
}

pub fn trailer(target: &str) -> String {
    format!("{TRAILER} {target}")
}

/// What follows the trailer, for a finding that offers a waiver.
pub fn waiver_target(finding: &Finding) -> Option<String> {
    // The line ends its target at a space or a comma, so such a name can only be left out.
    let is_writable = |name: &str| !name.is_empty() && !name.contains([' ', ',']);
    if !finding.is_deletion {
        return None;
    }
    if let Some(removal) = finding.removal.as_ref().filter(|removal| removal.is_shared) {
        let paths: BTreeSet<_> = removal.equals.iter().chain([&removal.path]).collect();
        if paths.iter().all(|path| is_writable(path)) {
            let targets = paths.iter().map(|path| format!("{}:{path}", Removal::WAIVER));
            return Some(Vec::from_iter(targets).join(","));
        }
    }
    let names: BTreeSet<String> = match &finding.object {
        Some(object) => {
            finding.other_objects.iter().chain([object]).map(|id| id.to_string()).collect()
        }
        None => finding.units.iter().map(|unit| unit.name.to_string()).collect(),
    };
    if names.is_empty() || !names.iter().all(|name| is_writable(name)) {
        return Some(finding.rule.to_owned());
    }
    Some(Vec::from_iter(names.iter().map(|name| format!("{}:{name}", finding.rule))).join(","))
}

/// Says which findings a format had no room for.
pub fn findings_cut<'a>(cut: impl IntoIterator<Item = &'a Finding>) -> Option<String> {
    let mut by_rule: BTreeMap<&str, usize> = BTreeMap::new();
    for finding in cut {
        *by_rule.entry(finding.rule).or_default() += 1;
    }
    let total: usize = by_rule.values().sum();
    let rules: Vec<_> = by_rule.iter().map(|(rule, n)| format!("{n} {rule}")).collect();
    (total > 0).then(|| {
        format!("Not shown: {} ({}); {SEE_JSON}.", count(total, "more finding"), rules.join(", "))
    })
}

/// The first `most` reasons for which something was not checked, each with its first place and a
/// sentence; then a sentence on the rest.
pub fn not_checked(gaps: &[NotChecked], most: usize) -> (Vec<(&Location, String)>, Option<String>) {
    let mut places: HashMap<&str, usize> = HashMap::default();
    for gap in gaps {
        *places.entry(&gap.reason).or_default() += 1;
    }
    let firsts = gaps.iter().filter_map(|gap| Some((gap, places.remove(gap.reason.as_str())?)));
    let listed = (firsts.take(most))
        .map(|(gap, n)| match (clipped(&gap.reason, 400), n - 1) {
            (reason, 0) => (&gap.location, reason),
            (reason, n) => {
                (&gap.location, format!("{reason} (Also at {}.)", count(n, "other place")))
            }
        })
        .collect();
    let rest: usize = places.values().sum();
    (listed, (rest > 0).then(|| format!("And {rest} more; {SEE_JSON}.")))
}
