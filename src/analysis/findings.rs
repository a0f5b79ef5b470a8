//! Drafts to findings: one for each fault in each object, so that a waiver can name just that.
//! [`super::merge`] joins them once the waivers have spoken.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::locate::Locator;
use super::name_of;
use super::novelty::{Claim, severity};
use crate::deploy;
use crate::fleet::Role;
use crate::kube::ObjectId;
use crate::outcome::{Finding, Fingerprints, HeldUp, Location, Related, Removal, Severity};
use crate::plan::Plan;
use crate::repo::{Origin, path};
use crate::rules::{Blame, Draft, edit_reaching, owner_of};
use crate::secret::Secrets;
use crate::text::{HashMap, HashSet, Text, grouped};

/// Files that the next upgrade overwrites, and what to do instead of editing each.
const GENERATED: [(&str, &str); 1] = [(
    "gotk-components.yaml",
    "This file is generated, so an edit would not last. Patch the object from the kustomization \
     beside it, or generate the file for another release of Flux.",
)];

pub fn settle(
    claims: Vec<Claim>,
    plan: &Plan,
    locator: &Locator,
    secrets: &Secrets,
    options: &deploy::Options,
) -> Vec<Finding> {
    let mut placer = Placer { plan, locator, edits: HashMap::default() };
    let is_idle = plan.head.idleness();
    let placed = claims.into_iter().map(|(rule, draft)| {
        let is_unapplied = is_idle(draft.cluster, draft.unit) && !draft.always_fails;
        let most = if is_unapplied { Severity::Warning } else { Severity::Error };
        let (severity, in_head) = (severity(rule, &draft).min(most), placer.in_head(&draft));
        Placed { rule: rule.id, severity, is_unapplied, in_head, draft }
    });
    let faults = grouped(placed.filter(|placed| !placed.is_excluded(locator, options)), |placed| {
        let Location { file, range, .. } = &placed.in_head;
        (placed.rule, file.id, range.clone(), placed.draft.detail.clone())
    });

    let mut fingerprints = Fingerprints::default();
    let mut findings = Vec::new();
    for (fault, mut drafts) in faults.into_iter().enumerate() {
        drafts.sort_by(|a, b| a.rank().cmp(&b.rank()));
        for drafts in grouped(drafts, Placed::subject) {
            let Placed { rule, in_head, draft, .. } = &drafts[0];
            let object = draft.object.as_ref().map_or(String::new(), ObjectId::to_string);
            // A digest gives a short secret away to anyone who tries candidates.
            let [object, detail] = [&object, &draft.detail].map(|text| secrets.hide_in_data(text));
            let fingerprint = fingerprints.next(&[rule, in_head.path(), &object, &detail]);
            findings.push(Finding { fault: Some(fault), fingerprint, ..placer.finding(&drafts) });
        }
    }
    findings
}

struct Placed<'a> {
    rule: &'static str,
    severity: Severity,
    is_unapplied: bool,
    in_head: Location,
    draft: Draft<'a>,
}

impl<'a> Placed<'a> {
    /// The worst of a fault's drafts speaks for all.
    fn rank(&self) -> impl Ord {
        let draft = &self.draft;
        (Reverse(self.severity), &draft.object, draft.cluster.name(), &draft.unit.name)
    }

    /// What a waiver would name: its object or, without one, its unit.
    fn subject(&self) -> (Option<ObjectId>, Option<&'a str>) {
        let Draft { object, unit, .. } = &self.draft;
        (object.clone(), object.is_none().then_some(unit.name.as_str()))
    }

    /// A line may only stand for what the draft is about, which must then be excluded too.
    fn is_excluded(&self, locator: &Locator, options: &deploy::Options) -> bool {
        let about = [self.draft.origin, self.written()];
        let mut files = about.into_iter().filter_map(|origin| locator.lines.file(origin));
        options.excludes(self.in_head.path()) && files.all(|file| options.excludes(&file.path))
    }

    /// Where the base has the object that is gone.
    fn written(&self) -> Origin {
        self.draft.blame.as_ref().map_or(Origin::NONE, |blame| blame.written)
    }
}

struct Placer<'p, 'a> {
    plan: &'p Plan<'a>,
    locator: &'p Locator<'p>,
    /// The edit that reaches each unit, by the names of its cluster and its own.
    edits: HashMap<(Option<&'a str>, &'a str), Option<Blame>>,
}

impl<'a> Placer<'_, 'a> {
    /// The draft's own line or, where the head has none, that of the unit that owns it.
    fn in_head(&self, draft: &Draft) -> Location {
        let Self { plan, locator, .. } = self;
        let base =
            || plan.base.and_then(|base| base.counterpart(draft.cluster)).unwrap_or(draft.cluster);
        let owner =
            || locator.in_head(owner_of(locator.lines, [base(), draft.cluster], draft.unit)?);
        let anywhere = || locator.as_written(draft.unit.origin.or(draft.origin));
        locator
            .in_head(draft.origin)
            .or_else(owner)
            .or_else(anywhere)
            .unwrap_or_else(|| locator.root())
    }

    /// `drafts` are of one fault and one subject, the worst first.
    fn finding(&mut self, drafts: &[Placed<'a>]) -> Finding {
        let first @ Placed { draft, in_head, .. } = &drafts[0];
        let units = drafts.iter().map(|placed| name_of(placed.draft.cluster, placed.draft.unit));
        let (location, stand_in, label) = self.place(draft, in_head);
        let blocker =
            |Placed { draft, .. }: &Placed| Some(name_of(draft.cluster, draft.held_up_by?));
        let blockers: Option<Vec<_>> = drafts.iter().map(blocker).collect();
        let most = if blockers.is_some() { Severity::Warning } else { Severity::Error };
        Finding {
            held_up: blockers.map(|by| HeldUp { by, severity: first.severity }),
            plain_names: plain_names(draft),
            message: draft.message.trim_end().to_owned()
                + &self.template(draft).unwrap_or_default(),
            help: self.help(first).to_owned(),
            label,
            stand_in,
            usage: draft.usage.and_then(|usage| self.locator.in_head(usage)),
            related: self.related(draft, &location),
            object: draft.object.clone(),
            units: units.collect::<BTreeSet<_>>().into_iter().collect(),
            is_unapplied: drafts.iter().all(|placed| placed.is_unapplied),
            removal: removal(draft, &location),
            is_deletion: draft.is_deletion && !draft.is_accident,
            ..Finding::new(first.rule, first.severity.min(most), location)
        }
    }

    /// A sentence on the file of a chart that the draft's object is from, or was.
    fn template(&self, draft: &Draft) -> Option<String> {
        let id = draft.object.as_ref()?;
        draft.unit.render.objects.first()?.template.as_ref()?;
        let base =
            self.plan.base.and_then(|base| base.counterpart(draft.cluster)?.unit(&draft.unit.name));
        let mut objects =
            [draft.unit].into_iter().chain(base).flat_map(|unit| &unit.render.objects);
        let template = objects.find(|object| object.id == *id)?.template.as_ref();
        Some(format!(" Its template is {}.", template.filter(|name| !name.is_empty())?))
    }

    /// A deleted file is named itself. Any other that the head lacks, such as a remote base, is
    /// shown at its unit.
    fn place(&self, draft: &Draft, in_head: &Location) -> (Location, Option<Location>, String) {
        let (locator, label) = (self.locator, draft.label.clone());
        match (locator.in_head(draft.origin), locator.as_written(draft.origin)) {
            (None, Some(written)) if draft.blame.is_some() && written.touched => {
                (written, Some(in_head.clone()), label)
            }
            (None, Some(written)) if written.file.id != draft.unit.origin.file => {
                let label = format!("{label}, at {}:{}", written.path(), written.start().line);
                (in_head.clone(), None, label)
            }
            _ => (in_head.clone(), None, label),
        }
    }

    fn help<'d>(&self, placed: &'d Placed) -> &'d str {
        let origins = [placed.draft.origin, placed.written()];
        let mut places = origins.into_iter().filter_map(|origin| self.locator.in_head(origin));
        let generated = places.find_map(|place| {
            GENERATED.into_iter().find(|(name, _)| *name == path::file_name(place.path()))
        });
        generated.map_or(&placed.draft.help, |(_, help)| help)
    }

    fn related(&mut self, draft: &Draft<'a>, own: &Location) -> Vec<Related> {
        let locator = self.locator;
        let located = |origin, message: &str| {
            Some(Related { location: locator.in_head(origin)?, message: message.to_owned() })
        };
        let mut related: Vec<Related> = draft
            .related
            .iter()
            .filter_map(|(origin, message)| located(*origin, message))
            .collect();
        // A reviewer sees only the lines that the change touches.
        if !own.touched && !related.iter().any(|other| other.location.touched) {
            let (cluster, name) = (draft.cluster, draft.unit.name.as_str());
            let edit = (self.edits.entry((cluster.name(), name)))
                .or_insert_with(|| edit_reaching(locator.lines, cluster, cluster.unit(name)?));
            related.extend(edit.as_ref().and_then(|edit| located(edit.origin, &edit.label)));
        }
        let line = |location: &Location| (location.file.id, location.start().line);
        let mut shown = HashSet::from_iter([line(own)]);
        related.retain(|other| shown.insert(line(&other.location)));
        related
    }
}

fn removal(draft: &Draft, location: &Location) -> Option<Removal> {
    let (path, line) = match &draft.blame.as_ref().filter(|_| draft.is_deletion)?.removed {
        Some(removed) => (removed.clone(), None),
        None => (location.file.path.clone(), Some(location.start().line)),
    };
    Some(Removal { path, line, is_shared: false, equals: Vec::new() })
}

/// A folder that an Application builds still answers to its path, and an object that gets its
/// namespace from the Application to its name without one.
fn plain_names(Draft { unit, object, .. }: &Draft) -> Vec<Text> {
    if unit.policy.is_package || unit.id().is_none_or(|id| !unit.name.starts_with(&*id.kind)) {
        return Vec::new();
    }
    let Some(id) = object else {
        return unit.folders.iter().map(|folder| path::display(folder).into()).collect();
    };
    let namespace = unit.setting(Role::Namespace);
    let is_given = namespace.is_some_and(|namespace| namespace.value.written() == id.namespace);
    Vec::from_iter(is_given.then(|| format!("{}/{}", id.kind, id.name).into()))
}
