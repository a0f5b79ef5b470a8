//! Drafts to findings: one for each fault, with its places in the head and a fingerprint.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::locate::Locator;
use super::name_of;
use super::novelty::{Claim, severity};
use crate::kube::ObjectId;
use crate::outcome::{Finding, Fingerprints, Location, Related, Severity};
use crate::plan::Plan;
use crate::rules::{Blame, Draft, edit_reaching, owner_of};
use crate::text::{HashMap, HashSet, series};

pub fn settle(claims: Vec<Claim>, plan: &Plan, locator: &Locator) -> Vec<Finding> {
    let has_clusters = plan.head.has_clusters();
    let mut faults: HashMap<_, Vec<(Severity, Draft)>> = HashMap::default();
    for (rule, draft) in claims {
        let Some(location) = place(&draft, plan, locator) else { continue };
        // Beside known clusters, a plain unit is most likely applied by nothing.
        let is_idle = has_clusters && !draft.unit.is_deployed() && !draft.always_fails;
        let severity =
            severity(rule, &draft).min(if is_idle { Severity::Warning } else { Severity::Error });
        let key = (rule.id, location.file.id, location.range, draft.detail.clone());
        faults.entry(key).or_default().push((severity, draft));
    }
    let merged = faults.into_iter().filter_map(|((rule, .., detail), drafts)| {
        Some((merge(rule, drafts, plan, locator)?, detail))
    });
    let mut findings: Vec<(Finding, String)> = merged.collect();
    findings
        .sort_by(|(a, a_detail), (b, b_detail)| (order(a), a_detail).cmp(&(order(b), b_detail)));
    let mut fingerprints = Fingerprints::default();
    let finish = |(finding, detail): (Finding, String)| {
        let object = finding.object.as_ref().map_or(String::new(), ObjectId::to_string);
        let fingerprint =
            fingerprints.next(&[finding.rule, finding.location.path(), &object, &detail]);
        Finding { fingerprint, ..finding }
    };
    findings.into_iter().map(finish).collect()
}

fn order(finding: &Finding) -> impl Ord {
    let Location { range, .. } = &finding.location;
    (
        Reverse(finding.severity),
        !finding.is_deletion,
        finding.location.path(),
        range.start,
        range.end,
        finding.rule,
    )
}

/// The draft's own line or, where the head has none, that of the unit that owns it.
fn place(draft: &Draft, plan: &Plan, locator: &Locator) -> Option<Location> {
    let base =
        || plan.base.and_then(|base| base.counterpart(draft.cluster)).unwrap_or(draft.cluster);
    let owner = || locator.in_head(owner_of(locator.lines, [base(), draft.cluster], draft.unit)?);
    let anywhere =
        || locator.as_written(draft.unit.origin.or(draft.origin)).or_else(|| Some(locator.root()));
    locator.in_head(draft.origin).or_else(owner).or_else(anywhere)
}

/// The worst of the drafts speaks for all.
fn merge(
    rule: &'static str,
    drafts: Vec<(Severity, Draft)>,
    plan: &Plan,
    locator: &Locator,
) -> Option<Finding> {
    let units: BTreeSet<_> =
        drafts.iter().map(|(_, draft)| name_of(draft.cluster, draft.unit)).collect();
    let (severity, first) = drafts.iter().min_by_key(|(severity, draft)| {
        (Reverse(*severity), &draft.object, draft.cluster.name(), &draft.unit.name)
    })?;
    let others: BTreeSet<_> = drafts
        .iter()
        .filter_map(|(_, draft)| draft.object.as_ref())
        .filter(|id| Some(*id) != first.object.as_ref())
        .collect();
    let mut message = first.message.trim_end().to_owned();
    if !others.is_empty() {
        message += &format!(
            " The same goes for {}.",
            series(others.into_iter().map(ObjectId::in_words), 3)
        );
    }
    let location = place(first, plan, locator)?;
    Some(Finding {
        rule,
        severity: *severity,
        message,
        help: first.help.clone(),
        related: related(first, &location, locator),
        location,
        label: label(first, locator),
        object: first.object.clone(),
        units: units.into_iter().collect(),
        is_deletion: first.is_deletion,
        fingerprint: String::new(),
    })
}

/// A fault in a file that the head lacks, such as a remote base, is shown at its unit.
fn label(draft: &Draft, locator: &Locator) -> String {
    match (locator.in_head(draft.origin), locator.as_written(draft.origin)) {
        (None, Some(written)) if written.file.id != draft.unit.origin.file => {
            format!("{}, at {}:{}", draft.label, written.path(), written.start().line)
        }
        _ => draft.label.clone(),
    }
}

fn related(draft: &Draft, own: &Location, locator: &Locator) -> Vec<Related> {
    let line = |location: &Location| (location.file.id, location.start().line);
    let mut shown = HashSet::from_iter([line(own)]);
    let located = |(origin, message): (_, &str)| {
        Some(Related { location: locator.in_head(origin)?, message: message.to_owned() })
    };
    let mut related: Vec<Related> =
        draft.related.iter().filter_map(|(origin, message)| located((*origin, message))).collect();
    // A reviewer sees only the lines that the change touches.
    if !own.touched && !related.iter().any(|other| other.location.touched) {
        let unit = draft.cluster.unit(&draft.unit.name);
        let edit = unit.and_then(|unit| edit_reaching(locator.lines, draft.cluster, unit));
        related.extend(edit.and_then(|Blame { origin, label }| located((origin, &label))));
    }
    related.retain(|other| shown.insert(line(&other.location)));
    related
}
