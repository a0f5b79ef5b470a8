//! A HelmRelease's identity changes, so helm-controller uninstalls it and installs it afresh.

use crate::fleet::{Cluster, Object, chart_source};
use crate::plan::Apply;
use crate::repo::path;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::yaml::{Entry, Node};

const PIN_NAME: &str = "Set `spec.releaseName` to the old name to keep the release.";
const MOVE_DATA: &str = "Keep the old value, or move the release's data before you merge.";
const UPDATE_IN_PLACE: &str = "Keep the old chart or, from Flux 2.9, set \
                               `spec.upgrade.chartNameChangeStrategy: InPlaceUpdate`.";

type Reader = for<'a> fn(&Release<'a>) -> Option<Part<'a>>;

/// What makes a release the same release: each part's name, how to read it, and what to advise.
const IDENTITY: [(&str, Reader, &str); 4] = [
    ("release namespace", |release| release.namespace("targetNamespace"), MOVE_DATA),
    ("storage namespace", |release| release.namespace("storageNamespace"), MOVE_DATA),
    ("release name", |release| release.name(), PIN_NAME),
    ("chart", |release| release.chart(), UPDATE_IN_PLACE),
];

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let releases =
        subject.applies().filter(|(_, apply)| apply.id.is_helm_release() && !apply.fails());
    releases.filter_map(|(reached, apply)| draft(subject, reached, apply)).collect()
}

fn draft<'a>(subject: &Subject, reached: Reached<'a>, apply: &Apply) -> Option<Draft<'a>> {
    let before = Release { cluster: reached.cluster.base?, object: apply.old? };
    let after = Release { cluster: reached.cluster.head, object: apply.object };
    let (what, old, new, help) = IDENTITY.iter().find_map(|(what, read, help)| {
        let (old, new) = (read(&before)?, read(&after)?);
        (old.value != new.value).then_some((what, old, new, help))
    })?;
    let message = format!(
        "The {what} of {} changes from `{}` to `{}`. Helm will uninstall the release, with any \
         claims that its chart made, and install it afresh.",
        apply.id.in_words(),
        old.value,
        new.value
    );
    let removed_line = || subject.lines.in_head(old.field?.origin());
    let origin = new.field.map(Entry::origin).or_else(removed_line);
    let draft = reached.draft(message).help(*help).deleting(&apply.id);
    Some(draft.at(origin.unwrap_or(apply.object.origin()), format!("changes the {what}")))
}

struct Release<'a> {
    cluster: &'a Cluster,
    object: &'a Object,
}

/// An effective value, and the field that decides it unless it is a default.
struct Part<'a> {
    value: String,
    field: Option<&'a Entry>,
}

impl<'a> Part<'a> {
    /// `None` if the field's value is not known, or may not be shown.
    fn of(field: &'a Entry, value: impl FnOnce(&str) -> String) -> Option<Self> {
        let scalar = field.value.as_scalar().filter(|scalar| !scalar.unknown && !scalar.secret)?;
        Some(Self { value: value(&scalar.text), field: Some(field) })
    }

    fn default(value: &str) -> Option<Self> {
        Some(Self { value: value.to_owned(), field: None })
    }
}

impl<'a> Release<'a> {
    fn field(&self, key: &str) -> Option<&'a Entry> {
        let entry = self.object.node.get("spec")?.entry(key)?;
        entry.value.text().is_some_and(|text| !text.is_empty()).then_some(entry)
    }

    fn namespace(&self, key: &str) -> Option<Part<'a>> {
        self.field(key).map_or(Part::default(&self.object.id.namespace), |field| {
            Part::of(field, str::to_owned)
        })
    }

    fn name(&self) -> Option<Part<'a>> {
        let name = &self.object.id.name;
        match (self.field("releaseName"), self.field("targetNamespace")) {
            (Some(field), _) => Part::of(field, str::to_owned),
            (None, Some(field)) => Part::of(field, |target| format!("{target}-{name}")),
            (None, None) => Part::default(name),
        }
    }

    /// A chart in git or in a bucket has its name in its own files.
    fn chart(&self) -> Option<Part<'a>> {
        let spec = self.object.node.get("spec")?;
        if spec.text_at(&["upgrade", "chartNameChangeStrategy"]) == "InPlaceUpdate" {
            return None;
        }
        let is = |source: &Node, kind| source.text_at(&["kind"]) == kind;
        let field = match spec.get("chartRef").filter(|source| is(source, "OCIRepository")) {
            Some(_) => {
                let source = chart_source(self.object)?;
                self.cluster.catalog.get(&source.id)?.get("spec")?.entry("url")?
            }
            None => {
                let chart = spec.at(&["chart", "spec"])?;
                is(chart.get("sourceRef")?, "HelmRepository").then(|| chart.entry("chart"))??
            }
        };
        Part::of(field, |address| path::file_name(address.trim_end_matches('/')).to_owned())
    }
}
