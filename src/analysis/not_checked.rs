//! What a run could not know, so that none of it passes for clean.

use std::collections::BTreeMap;

use super::locate::Locator;
use super::name_of;
use crate::fleet::{Remark, Switch};
use crate::kube::Unchecked;
use crate::outcome::{Finding, NotChecked, Severity, UnitName};
use crate::plan::{Apply, Block, Plan, Removal, UnitPlan};
use crate::text::{HashSet, count, series};

/// `unseen` are listed too, since a plan has no findings and these may be switched off.
pub fn list(
    plan: &Plan,
    findings: &[Finding],
    unseen: &[Finding],
    locator: &Locator,
) -> Vec<NotChecked> {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    let spoken_of: HashSet<&UnitName> = errors.flat_map(|finding| &finding.units).collect();
    let mut remarks = plan.head.remarks.clone();
    for (cluster, unit) in plan.units() {
        remarks.extend(unit.head.iter().flat_map(|head| head.render.unknowns()));
        let reasons = of_unit(
            unit,
            plan.base.is_some() && !spoken_of.contains(&name_of(cluster.head, unit.unit)),
        );
        remarks.extend(reasons.map(|reason| Remark { origin: unit.unit.origin, reason }));
    }
    // With a base, an edit to any of these draws `unseen-change`.
    if plan.base.is_none() {
        remarks.extend(of_objects(plan.units().flat_map(|(_, unit)| &unit.applies)));
    }
    remarks.extend(of_removed_clusters(plan));
    let reached = plan.clusters.iter().filter_map(|cluster| cluster.head.entry.as_ref());
    remarks.extend(reached.filter_map(|entry| entry.other_revision.clone()));
    let said: HashSet<&str> = unseen.iter().map(|finding| finding.help.as_str()).collect();
    remarks.retain(|remark| !said.contains(remark.reason.as_str()));
    remarks.sort_unstable();
    remarks.dedup();
    let located = |Remark { origin, reason }| {
        let location = locator
            .in_head(origin)
            .or_else(|| locator.as_written(origin))
            .unwrap_or_else(|| locator.root());
        NotChecked { location, reason }
    };
    let mut gaps: Vec<NotChecked> = remarks.into_iter().map(located).collect();
    gaps.extend(unseen.iter().map(|finding| NotChecked {
        location: finding.location.clone(),
        reason: finding.help.clone(),
    }));
    gaps.sort_by(|a, b| order(a).cmp(&order(b)));
    gaps
}

fn of_removed_clusters<'a>(plan: &'a Plan) -> impl Iterator<Item = Remark> + 'a {
    let clusters = plan.base.iter().flat_map(|base| &base.clusters);
    clusters.filter(|old| plan.head.counterpart(old).is_none()).filter_map(|old| {
        let reason = format!(
            "The entry point `{}` is gone, so its cluster was taken to be retired. If it still \
             runs, its root fails, while the rest goes on applying and pruning.",
            old.name()?
        );
        Some(Remark { origin: old.units.first()?.origin, reason })
    })
}

fn order(gap: &NotChecked) -> impl Ord {
    (gap.location.path(), gap.location.range.start, &gap.reason)
}

/// `is_silent` says that the unit draws no error, so whatever blocks it is an old fault.
fn of_unit(plan: &UnitPlan, is_silent: bool) -> impl Iterator<Item = String> {
    let title = plan.unit.title();
    let failure = plan.head.and_then(|head| head.render.failure());
    let waiting = plan.removals.iter().filter(|removal| Removal::is_at_risk(removal)).count();
    let past = match failure {
        None if plan.has_unknown_past
            && plan.base.is_some_and(|base| base.render.failure().is_some()) =>
        {
            Some(format!(
                "{title} does not build in the base, so what this change updates or deletes there \
                 is not known."
            ))
        }
        _ => None,
    };
    let removals = plan.has_unknown_removals.then(|| {
        format!(
            "What this change deletes from {title} was not checked in full: a part of it is not \
             rendered, or a name or its cluster is not known."
        )
    });
    let blocked = match plan.block {
        Some(Block::Refused(object) | Block::Rejected(object) | Block::Encrypted(object))
            if is_silent =>
        {
            Some(object.id.in_words())
        }
        Some(Block::WaitsFor(other)) if is_silent && waiting > 0 => Some(other.title()),
        _ => None,
    };
    let blocked = blocked.map(|blocker| {
        let deletions = if waiting == 0 {
            String::new()
        } else {
            format!(", and its {} with it", count(waiting, "deletion"))
        };
        format!(
            "{title} is held up by a fault in {blocker}, so this change waits{deletions}. `kcheck \
             --all` shows the fault."
        )
    });
    let is_unknown = plan.unit.is_deployed() && plan.unit.policy.force == Switch::Unknown;
    let policy = is_unknown.then(|| {
        format!(
            "The `force` of {title} holds a variable from outside the repository, so what it \
             deletes was not checked."
        )
    });
    [past, removals, blocked, policy].into_iter().flatten()
}

/// One remark for all the kinds that have no schema, since a real cluster has dozens.
fn of_objects<'a>(applies: impl Iterator<Item = &'a Apply<'a>>) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut schemaless: BTreeMap<&str, (usize, &Apply)> = BTreeMap::new();
    let mut unavailable = None;
    for apply in applies.filter(|apply| apply.verdict.not_checked.is_some() && apply.differs()) {
        let reason = match &apply.verdict.not_checked {
            Some(Unchecked::Rule(why)) => {
                format!("A rule of the CRD for {} was not checked: {why}.", apply.id.kind)
            }
            Some(Unchecked::NoSchema) => format!(
                "Only the metadata of this {} was checked: no schema is known for its \
                 `apiVersion`.",
                apply.id.kind
            ),
            other => {
                if let Some(Unchecked::Unavailable(why)) = other {
                    unavailable.get_or_insert(why);
                }
                schemaless.entry(&apply.id.kind).or_insert((0, apply)).0 += 1;
                continue;
            }
        };
        remarks.push(Remark { origin: apply.object.origin(), reason });
    }
    if let Some((_, first)) = schemaless.values().next() {
        let objects = count(schemaless.values().map(|(objects, _)| objects).sum(), "object");
        let advice = unavailable.map_or(
            "`--fetch` looks in the public catalogue; `--schemas` and `--crds` give your own."
                .into(),
            |why| format!("For one, {why}."),
        );
        let kinds = series(schemaless.keys(), 6);
        let reason = format!(
            "No schema is known for {kinds}, so only the metadata of {objects} was checked. {advice}"
        );
        remarks.push(Remark {
            origin: first.object.node.origin_at(&["kind"]).unwrap_or(first.object.origin()),
            reason,
        });
    }
    remarks
}
