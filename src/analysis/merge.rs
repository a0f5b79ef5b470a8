//! One finding for each fault, and for each decision to delete. It comes after the waivers, so
//! that one of them takes away only the object that it names.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::mem;

use crate::kube::ObjectId;
use crate::outcome::{Finding, Location, Outcome, Related, Severity, Waived};
use crate::rules;
use crate::text::{HashSet, grouped, series};

/// Deletions that a merged finding tells in full. It names the rest.
const MOST_TOLD: usize = 3;
const MOST_NAMED: usize = 5;

/// Leaves the findings worst first, then by file and line.
pub fn merge(outcome: &mut Outcome) {
    let silenced = outcome.settings_edit.as_mut().map(|edit| &mut edit.silenced);
    for findings in [&mut outcome.findings, &mut outcome.unapplied].into_iter().chain(silenced) {
        *findings = merged(mem::take(findings));
    }
    let waiver = |waived: &Waived| (waived.source, waived.reason.clone());
    for alike in grouped(mem::take(&mut outcome.waived), waiver) {
        let (source, reason) = waiver(&alike[0]);
        let findings = merged(alike.into_iter().map(|waived| waived.finding).collect());
        let waived = |finding| Waived { finding, source, reason: reason.clone() };
        outcome.waived.extend(findings.into_iter().map(waived));
    }
}

fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    // The first of each group speaks for it, and keeps its place in this order.
    findings.sort_by_cached_key(order);
    let findings = findings.into_iter().enumerate().collect();
    let findings = join(findings, |finding| Some((finding.rule, finding.fault?)), of_one_fault);
    let findings = join(findings, note_on_any_object, of_one_fault);
    let removals = grouped(findings, |(at, finding)| finding.removal.clone().ok_or(*at));
    let mut findings: Vec<_> = removals.into_iter().flat_map(of_one_removal).collect();
    findings.sort_by_key(|(rank, _)| *rank);
    let findings = join(findings, on_any_line, of_equals);
    findings.into_iter().map(|(_, finding)| finding).collect()
}

fn order(finding: &Finding) -> impl Ord + use<> {
    let Location { file, range, .. } = &finding.location;
    // The table goes from faults to what follows from them, which is what a reader needs first.
    let rule = Reverse(rules::RULES.iter().position(|rule| rule.id == finding.rule));
    (Reverse(finding.severity), file.path.clone(), range.start, rule, finding.object.clone())
}

/// A finding, after its place in the order.
type Ranked = (usize, Finding);

/// Merges the findings that have equal keys.
fn join<K: Eq + Hash>(
    findings: Vec<Ranked>,
    key: impl Fn(&Finding) -> Option<K>,
    merge: fn(Finding, Vec<Finding>) -> Finding,
) -> Vec<Ranked> {
    let groups = grouped(findings, |(rank, finding)| key(finding).ok_or(*rank)).into_iter();
    let merged = groups.filter_map(|group| {
        let mut group = group.into_iter();
        let (rank, first) = group.next()?;
        Some((rank, merge(first, group.map(|(_, other)| other).collect())))
    });
    merged.collect()
}

/// Clusters often come by the same note or deletion through lines of their own. Any other fault
/// has to be mended at each.
fn on_any_line(finding: &Finding) -> Option<impl Eq + Hash + use<>> {
    let Finding { rule, severity, object, other_objects, message, removal, .. } = finding;
    let objects = (object.clone()?, other_objects.clone());
    let is_shared = removal.as_ref().map(|removal| removal.is_shared);
    (*severity == Severity::Note || removal.is_some())
        .then(|| (*rule, *severity, objects, message.clone(), is_shared))
}

fn note_on_any_object(note: &Finding) -> Option<impl Eq + Hash + use<>> {
    let is_plain = note.severity == Severity::Note && !note.is_deletion;
    let object = note.object.as_ref().filter(|_| is_plain && note.other_objects.is_empty())?;
    let Location { file, range, .. } = &note.location;
    Some((note.rule, file.id, range.clone(), note.message.replace(&object.in_words(), "")))
}

fn of_equals(mut first: Finding, others: Vec<Finding>) -> Finding {
    if let Some(removal) = &mut first.removal {
        let equals = others.iter().filter_map(|other| other.removal.as_ref());
        removal.equals = equals.map(|equal| equal.path.clone()).collect();
    }
    absorb(&mut first, others);
    first
}

fn of_one_fault(mut first: Finding, others: Vec<Finding>) -> Finding {
    let new = absorb(&mut first, others).into_iter().filter_map(|other| other.object);
    name_too(&mut first, "The same goes for", &new.collect::<Vec<_>>());
    first
}

/// One finding for each rule, since each has its own help. The worst takes in what is only worth a
/// note, and one waiver approves them all.
fn of_one_removal(mut findings: Vec<Ranked>) -> Vec<Ranked> {
    let objects: HashSet<_> = findings.iter().map(|(_, finding)| finding.object.clone()).collect();
    for removal in findings.iter_mut().filter_map(|(_, finding)| finding.removal.as_mut()) {
        removal.is_shared = objects.len() > 1;
    }
    let worst = findings[0].1.rule;
    let speaker = |finding: &Finding| Some(if is_minor(finding) { worst } else { finding.rule });
    join(findings, speaker, |mut first, others| {
        let others = absorb(&mut first, others);
        // Objects of one kind have much the same to be said of them.
        let kind = |finding: &Finding| finding.object.as_ref().map(|id| id.kind.clone());
        let mut kinds = HashSet::from_iter([kind(&first)]);
        let (told, rest): (Vec<_>, Vec<_>) = others.into_iter().partition(|other| {
            !is_minor(other) && kinds.len() < MOST_TOLD && kinds.insert(kind(other))
        });
        first.message.extend(told.iter().map(|other| format!(" {}", other.message)));
        let rest = rest.into_iter().flat_map(|at| at.object.into_iter().chain(at.other_objects));
        name_too(&mut first, "The same edit removes", &rest.collect::<Vec<_>>());
        first
    })
}

fn is_minor(finding: &Finding) -> bool {
    let is_note = |rule: &rules::Rule| rule.severity == Severity::Note;
    finding.severity == Severity::Note && rules::find(finding.rule).is_some_and(is_note)
}

/// Adds a sentence that names `others`, if there are any.
fn name_too(finding: &mut Finding, lead: &str, others: &[ObjectId]) {
    if others.is_empty() {
        return;
    }
    let mut names = ObjectId::all_in_words(others.iter().chain(&finding.object));
    if let (Some(object), Some(own)) = (&finding.object, names.split_off(others.len()).pop()) {
        finding.message = finding.message.replacen(&object.in_words(), &own, 1);
    }
    finding.message += &format!(" {lead} {}.", series(names, MOST_NAMED));
}

/// Adds the units, lines and objects of `others`, and gives back the first about each new object.
fn absorb(first: &mut Finding, mut others: Vec<Finding>) -> Vec<Finding> {
    if others.is_empty() {
        return others;
    }
    let units = others.iter().chain([&*first]).flat_map(|finding| finding.units.clone());
    first.units = units.collect::<BTreeSet<_>>().into_iter().collect();
    first.is_unapplied &= others.iter().all(|other| other.is_unapplied);

    let line = |location: &Location| (location.file.id, location.start().line);
    let known = first.related.iter().map(|other| &other.location).chain([&first.location]);
    let mut lines: HashSet<_> = known.map(line).collect();
    // A deleted file has no lines to show.
    let elsewhere = others.iter().filter(|other| other.stand_in.is_none());
    let elsewhere = elsewhere.filter(|other| lines.insert(line(&other.location)));
    first.related.extend(
        elsewhere.map(|at| Related { location: at.location.clone(), message: at.label.clone() }),
    );

    let mut objects: HashSet<_> =
        first.object.iter().chain(&first.other_objects).cloned().collect();
    others.retain(|other| other.object.clone().is_some_and(|id| objects.insert(id)));
    for other in &others {
        first.other_objects.extend(other.object.iter().chain(&other.other_objects).cloned());
    }
    others
}
