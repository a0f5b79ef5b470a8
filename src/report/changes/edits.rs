//! The changed fields of a plan, each once, with the objects in which it changes so.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use similar::ChangeTag;

use super::diff;
use super::overview::{extent, is_applied_edit, word_or_code};
use crate::outcome::{Change, FieldChange};
use crate::report::wording::{clipped, name};
use crate::text::{HashSet, count, grouped};
use crate::yaml::{FieldPath, Step};

const LONGEST_VALUE: usize = 60;

/// Labels that charts fill with their own version, or their application's.
const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

pub struct Edits<'a> {
    /// Those in the most objects first, and bookkeeping last.
    all: Vec<Edit<'a>>,
    shared: HashSet<&'a FieldChange>,
}

pub struct Edit<'a> {
    what: What<'a>,
    /// One of the fields, to stand for the others.
    pub sample: &'a FieldChange,
    changes: Vec<&'a Change>,
    /// Whether it is told once for all of its objects, rather than at each.
    pub is_shared: bool,
    /// Whether the list of versions tells it.
    pub is_version: bool,
}

/// What makes two changed fields one edit.
#[derive(PartialEq, Eq, Hash)]
enum What<'a> {
    Value(&'a FieldChange),
    /// The same lines of a longer value, in whichever item of a list.
    Lines(String, Vec<(ChangeTag, &'a str)>),
    /// Fields that change only because others do, whatever their values.
    Bookkeeping(&'static str),
}

impl<'a> Edits<'a> {
    pub fn of(changes: &'a [Change]) -> Self {
        let uses = changes.iter().filter(|change| is_applied_edit(change)).flat_map(|change| {
            let versions: HashSet<_> =
                change.versions.iter().map(|version| version.field).collect();
            let fields = change.fields.iter().enumerate();
            fields.map(move |(at, field)| (field, change, versions.contains(&at)))
        });
        // Equal fields first, so that no long value is compared again for each object.
        let alike = grouped(grouped(uses, |(field, ..)| *field), |uses| What::of(uses[0].0));
        let mut alike: Vec<_> = alike.into_iter().map(|uses| uses.concat()).collect();
        alike.sort_by_key(|uses| (bookkeeping(uses[0].0).is_some(), Reverse(uses.len())));

        let mut shared = HashSet::default();
        let all = alike.into_iter().map(|uses| {
            let (sample, first, _) = uses[0];
            let changes: Vec<_> = uses.iter().map(|(_, change, _)| *change).collect();
            let is_shared = changes.len() > 2
                || changes.iter().any(|other| other.object != first.object)
                || bookkeeping(sample).is_some();
            shared.extend(uses.iter().filter(|_| is_shared).map(|(field, ..)| *field));
            let is_version = uses.iter().all(|(.., is_version)| *is_version);
            Edit { what: What::of(sample), sample, changes, is_shared, is_version }
        });
        Self { all: all.collect(), shared }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Edit<'a>> {
        self.all.iter()
    }

    /// The fields of a change that no shared edit tells.
    pub fn own_fields<'c>(&self, change: &'c Change) -> Vec<&'c FieldChange> {
        let is_own =
            |field: &&FieldChange| !is_applied_edit(change) || !self.shared.contains(field);
        change.fields.iter().filter(is_own).collect()
    }
}

impl Edit<'_> {
    /// "`spec.timeout`: 10m to 15m in 12 HelmReleases".
    pub fn sentence(&self) -> String {
        let what = match &self.what {
            What::Bookkeeping(what) => (*what).to_owned(),
            What::Value(FieldChange { field, before, after }) => {
                format!("`{}`: {}", name(field), from_to(before.as_deref(), after.as_deref()))
            }
            What::Lines(field, lines) => {
                format!("`{}`: {}", name(field), of_lines(lines, self.sample))
            }
        };
        format!("{what} {}", extent(&self.changes))
    }

    /// Whether the sentence leaves out something that the sample's diff has.
    pub fn needs_diff(&self) -> bool {
        let is_long = |text: &str| text.len() > LONGEST_VALUE;
        match &self.what {
            What::Bookkeeping(_) => false,
            What::Value(change) => change.before.iter().chain(&change.after).any(|v| is_long(v)),
            What::Lines(..) => true,
        }
    }

    pub fn objects(&self) -> impl ExactSizeIterator<Item = String> {
        let objects: BTreeSet<_> = self.changes.iter().map(|change| &change.object).collect();
        objects.into_iter().map(name)
    }
}

impl<'a> What<'a> {
    fn of(change: &'a FieldChange) -> Self {
        let lines = || Some(Self::Lines(in_any_item(&change.field), diff::changed_lines(change)?));
        bookkeeping(change).map(Self::Bookkeeping).or_else(lines).unwrap_or(Self::Value(change))
    }
}

fn bookkeeping(change: &FieldChange) -> Option<&'static str> {
    let [.., Step::Key(map), Step::Key(key)] = &change.field.0[..] else { return None };
    change.before.as_ref().and(change.after.as_ref())?;
    match map.as_str() {
        "labels" if VERSION_LABELS.contains(&key.as_str()) => Some("Version labels change"),
        "annotations" if key.contains("checksum") => Some("Checksums change"),
        _ => None,
    }
}

fn in_any_item(field: &FieldPath) -> String {
    let any = |step: &Step| match step {
        Step::Index(_) => Step::Named("".into()),
        step => step.clone(),
    };
    FieldPath(field.0.iter().map(any).collect()).to_string()
}

fn from_to(before: Option<&str>, after: Option<&str>) -> String {
    match (before.map(value), after.map(value)) {
        (Some(before), Some(after)) if before != after => format!("{before} to {after}"),
        (None, Some(after)) => format!("set to {after}"),
        (Some(before), None) => format!("{before} removed"),
        _ => "changed".to_owned(),
    }
}

fn of_lines(lines: &[(ChangeTag, &str)], whole: &FieldChange) -> String {
    match (lines, whole.before.as_deref(), whole.after.as_deref()) {
        ([(ChangeTag::Delete, old), (ChangeTag::Insert, new)], ..) => from_to(Some(old), Some(new)),
        ([(ChangeTag::Insert, new)], ..) => format!("gains {}", value(new)),
        ([(_, old)], ..) => format!("loses {}", value(old)),
        (_, None, _) => "added".to_owned(),
        (_, _, None) => "removed".to_owned(),
        (_, _, Some(empty @ ("null" | "[]" | "{}"))) => from_to(None, Some(empty)),
        _ => {
            let gained = lines.iter().filter(|(tag, _)| *tag == ChangeTag::Insert).count();
            format!("{} added and {} removed", count(gained, "line"), lines.len() - gained)
        }
    }
}

fn value(text: &str) -> String {
    word_or_code(&clipped(text.trim(), LONGEST_VALUE))
}
