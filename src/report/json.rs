//! The format for scripts. Nothing is cut, and every string is exact.

use serde_json::{Value, json};

use super::inert::inert_json;
use super::{closing, wording};
use crate::outcome::{
    Change, Finding, Location, NotChecked, Outcome, Severity, VersionChange, Waived,
};

/// Raised only when a key is removed or changes its meaning.
const VERSION: u32 = 1;

pub fn findings(outcome: &Outcome) -> String {
    inert_json(&json!({
        "version": VERSION,
        "findings": list(&outcome.findings, finding),
        "waived": list(&outcome.waived, waived),
        "unapplied": list(&outcome.unapplied, finding),
        "settings_edit": outcome.settings_edit.as_ref().map(|edit| {
            joined([place(&edit.location), json!({"silenced": list(&edit.silenced, finding)})])
        }),
        "changes": list(&outcome.changes, change),
        "not_checked": list(&outcome.not_checked, not_checked),
        "summary": summary(outcome),
    }))
}

pub fn plan(outcome: &Outcome) -> String {
    let mut changes: Vec<&Change> = outcome.changes.iter().collect();
    changes.sort_by_key(|change| (&change.unit, change.action, &change.object));
    inert_json(&json!({
        "version": VERSION,
        "changes": list(changes, change),
        "not_checked": list(&outcome.not_checked, not_checked),
        "summary": summary(outcome),
    }))
}

fn list<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(each).collect()
}

/// The keys of several objects in one.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let entries = objects.into_iter().filter_map(|object| match object {
        Value::Object(entries) => Some(entries),
        _ => None,
    });
    entries.flatten().collect()
}

fn place(location: &Location) -> Value {
    let (start, end) = (location.start(), location.end());
    json!({
        "file": location.path(),
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    })
}

fn finding(finding: &Finding) -> Value {
    joined([
        json!({
            "rule": finding.rule,
            "severity": finding.severity,
            "message": finding.message,
            "help": finding.help,
        }),
        place(&finding.location),
        json!({
            "label": finding.label,
            "object": finding.object.as_ref().map(ToString::to_string),
            "other_objects": list(&finding.other_objects, |id| id.to_string().into()),
            "units": finding.units,
            "related": list(&finding.related, |related| {
                joined([place(&related.location), json!({"message": related.message})])
            }),
            "waiver": wording::waiver(finding),
            "fingerprint": finding.fingerprint,
        }),
    ])
}

fn waived(waived: &Waived) -> Value {
    joined([finding(&waived.finding), json!({"source": waived.source, "reason": waived.reason})])
}

fn change(change: &Change) -> Value {
    json!({
        "cluster": change.unit.cluster,
        "unit": change.unit.name,
        "unit_kind": change.unit_kind,
        "applied": change.is_applied,
        "object": change.object.to_string(),
        "group": change.object.group,
        "action": change.action,
        "cause": change.cause,
        "fields": list(&change.fields, |field| {
            json!({"field": field.field.to_string(), "before": field.before, "after": field.after})
        }),
        "versions": list(&change.versions, |VersionChange { artifact, name, field }| {
            let field = change.fields[*field].field.to_string();
            json!({"artifact": artifact, "name": name, "field": field})
        }),
    })
}

fn not_checked(gap: &NotChecked) -> Value {
    joined([place(&gap.location), json!({"reason": gap.reason})])
}

fn summary(outcome: &Outcome) -> Value {
    let coverage = &outcome.coverage;
    json!({
        "verdict": closing::verdict(outcome),
        "errors": closing::how_many(&outcome.findings, Severity::Error),
        "warnings": closing::how_many(&outcome.findings, Severity::Warning),
        "notes": closing::how_many(&outcome.findings, Severity::Note),
        "waived": outcome.waived.len(),
        "not_checked": outcome.not_checked.len(),
        "changed_files": coverage.changed_files,
        "clusters": coverage.clusters,
        "units": coverage.units,
        "units_found": coverage.units_found,
        "objects": coverage.objects,
    })
}
