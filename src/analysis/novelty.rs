//! Runs the rules, and keeps the drafts that the change brings.

use rayon::prelude::*;

use super::cause::Causes;
use super::selection::Selection;
use crate::fleet::{Cluster, Fleet, Unit};
use crate::kube::ObjectId;
use crate::outcome::Severity;
use crate::plan::{Plan, Request, Schemas};
use crate::rules::{Draft, RULES, Rule, Subject};
use crate::text::{HashMap, HashSet};

/// A draft, and the rule that wrote it.
pub type Claim<'a> = (&'static Rule, Draft<'a>);

pub fn new_drafts<'a>(
    subject: &Subject<'a>,
    request: &Request,
    selection: &Selection,
) -> Vec<Claim<'a>> {
    let mut claims = run(subject, |_| true);
    claims.retain(|(_, draft)| match draft.is_deletion {
        true => selection.reports_deletions(draft.cluster, draft.unit),
        false => selection.reports(draft.cluster, draft.unit),
    });
    let Some(base) = subject.plan.base.filter(|_| !claims.is_empty()) else { return claims };

    let old = OldFaults::find(subject, base, &claims, request);
    let plans = subject.plan.units().filter(|(_, plan)| plan.has_unknown_past);
    let unknown_pasts: HashSet<_> =
        plans.map(|(cluster, plan)| (cluster.head.name(), plan.unit.name.as_str())).collect();
    let is_new = |(rule, draft): &Claim| {
        let before = old.0.get(&key(rule, place_in(base, draft), draft));
        // Where the base does not build, its faults are not known, so the files must tell.
        let is_in_doubt = unknown_pasts.contains(&(draft.cluster.name(), draft.unit.name.as_str()));
        let mut places = draft.related.iter().map(|(origin, _)| *origin).chain([draft.origin]);
        let is_cleared = is_in_doubt
            && !draft.is_deletion
            && !places.any(|at| subject.lines.touches(at))
            && !subject.lines.is_in_changed_file(draft.origin);
        draft.always_fails
            || before.is_none_or(|before| *before < severity(rule, draft)) && !is_cleared
    };
    claims.retain(is_new);
    let mut causes = Causes::new(subject.lines);
    claims.iter_mut().for_each(|(_, draft)| causes.trace(draft));
    claims
}

pub fn severity(rule: &Rule, draft: &Draft) -> Severity {
    draft.severity.unwrap_or(rule.severity)
}

fn run<'a>(subject: &Subject<'a>, is_wanted: impl Fn(&Rule) -> bool + Sync) -> Vec<Claim<'a>> {
    let rules = RULES.par_iter().filter(|rule| is_wanted(rule));
    rules
        .flat_map_iter(|rule| (rule.check)(subject).into_iter().map(move |draft| (rule, draft)))
        .collect()
}

/// The names of a cluster and of a unit in it. `None` stands for every unit that only one side
/// has, since a unit that is moved or renamed takes its faults along.
type Place<'a> = Option<(Option<&'a str>, &'a str)>;

/// What makes two drafts the same fault: never a line, and never wording.
type Key<'a> = (&'static str, Place<'a>, Option<ObjectId>, String);

/// The base's faults, each at its worst.
struct OldFaults<'a>(HashMap<Key<'a>, Severity>);

impl<'a> OldFaults<'a> {
    /// Judges the base as if it were all new, and only where the head has something to answer for.
    fn find(
        subject: &Subject<'a>,
        base: &'a Fleet,
        claims: &[Claim<'a>],
        request: &Request,
    ) -> Self {
        let place = |cluster: &Cluster, unit: &Unit| -> Place<'a> {
            subject.plan.head.counterpart(cluster)?.unit(&unit.name)?;
            let own = base.counterpart(cluster)?;
            Some((own.name(), &own.unit(&unit.name)?.name))
        };
        let accused: HashSet<Place> =
            claims.iter().map(|(_, draft)| place_in(base, draft)).collect();
        let filter = |cluster: &Cluster, unit: &Unit| accused.contains(&place(cluster, unit));
        // A catalogue's objections to the base's objects were dropped as they were made.
        let schemas = Schemas { catalog: None, ..request.schemas };
        let plan = Plan::new(None, base, &Request { filter: &filter, schemas, ..*request });
        let rules: HashSet<&str> = claims.iter().map(|(rule, _)| rule.id).collect();
        let mut worst = HashMap::default();
        for (rule, draft) in
            run(&Subject { plan: &plan, ..*subject }, |rule| rules.contains(rule.id))
        {
            let known = worst
                .entry(key(rule, place(draft.cluster, draft.unit), &draft))
                .or_insert(Severity::Note);
            *known = severity(rule, &draft).max(*known);
        }
        Self(worst)
    }
}

fn key<'a>(rule: &Rule, place: Place<'a>, draft: &Draft) -> Key<'a> {
    (rule.id, place, draft.object.clone(), draft.detail.clone())
}

fn place_in<'a>(base: &'a Fleet, draft: &Draft) -> Place<'a> {
    let cluster = base.counterpart(draft.cluster)?;
    Some((cluster.name(), &cluster.unit(&draft.unit.name)?.name))
}
