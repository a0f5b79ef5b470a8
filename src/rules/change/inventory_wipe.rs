//! All of a unit's objects will be deleted: its build turns empty, or it is removed.

use super::timing::will;
use crate::fleet::Unit;
use crate::plan::{Doubt, Fate, Removal, UnitPlan, When, Wipe};
use crate::rules::blame::Blamer;
use crate::rules::subject::Reached;
use crate::rules::wording::{all_named, loss};
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet, count};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for cluster in &subject.plan.clusters {
        let wiped: Vec<&UnitPlan> = cluster.units.iter().filter(|plan| plan.is_wiped).collect();
        let by_name: HashMap<&str, &UnitPlan> =
            wiped.iter().map(|plan| (plan.unit.name.as_str(), *plan)).collect();
        // A cascade is one fault, which the unit at its top reports.
        let cause = |plan: &&'a UnitPlan<'a>| {
            let by = plan.wipe?.removed_by.filter(|by| by.name != plan.unit.name)?;
            by_name.get(by.name.as_str()).copied()
        };
        let mut at_risk: HashMap<&str, Vec<&Removal>> = HashMap::default();
        for plan in &wiped {
            let top =
                std::iter::successors(Some(*plan), cause).take(wiped.len()).last().unwrap_or(plan);
            at_risk
                .entry(&top.unit.name)
                .or_default()
                .extend(plan.removals.iter().filter(|removal| removal.is_at_risk()));
        }
        let blamer = Blamer::new(subject.lines, cluster);
        for plan in wiped {
            let removals = at_risk.remove(plan.unit.name.as_str());
            let reached = Reached { cluster, plan };
            drafts.extend(
                removals.zip(plan.wipe).map(|(all, wipe)| draft(&blamer, reached, wipe, all)),
            );
        }
    }
    drafts
}

fn draft<'a>(
    blamer: &Blamer<'a>,
    reached: Reached<'a>,
    wipe: Wipe<'a>,
    mut removals: Vec<&Removal<'a>>,
) -> Draft<'a> {
    let (unit, edits) = (reached.unit, blamer.removals_from(reached.unit));
    // The gravest loss comes first, and a release can at least be installed again.
    removals.sort_by_key(|removal| (!removal.loses_data, removal.id.is_helm_release()));
    // The units of a set may apply one object to many clusters, and are no loss themselves.
    let is_unit = |id| reached.cluster.base.is_some_and(|base| base.unit_defined_by(id).is_some());
    let mut seen = HashSet::default();
    removals
        .retain(|at| seen.insert(&at.id) && !(unit.policy.only_defines_units && is_unit(&at.id)));
    let what = match removals.as_slice() {
        [] => unit.words.inventory.to_owned(),
        [only] => format!("all that it has applied: {}", only.id.in_words()),
        all => format!(
            "all that it has applied, {}: {}",
            count(all.len(), "object"),
            all_named(all.iter().map(|removal| &removal.id))
        ),
    };
    let data =
        removals.first().filter(|first| first.loses_data).map_or("", |first| loss(&first.id));
    let title = unit.title();
    let heir = successor(&removals).map(|heir| &heir.name);
    let will = will(reached, wipe.when);
    let draft = match wipe.removed_by {
        None => {
            let race = |heir| format!(" It may do so before `{heir}` adopts them.");
            let race = heir.map(race).unwrap_or_default();
            let spec = if matches!(wipe.when, When::Early(_)) { " with its old spec" } else { "" };
            let first = reached.plan.removals.first();
            reached
                .draft(format!("{title} now builds nothing{spec}. {will} report no error, and delete {what}.{race} {data}"))
                .blaming(first.map_or(edits.of_unit(), |first| edits.of(&first.object.node)))
                .related(wipe.prune.origin(), "prune is on here")
                .help(unit.words.keep_when_emptied)
        }
        Some(_) => {
            let is_forced = reached.head.is_some() && unit.parent.is_some();
            let message = match heir {
                Some(heir) => format!(
                    "{title} gives way to `{heir}`. Its finalizer may run before the new one has \
                     adopted anything, and delete {what}. {data}"
                ),
                None if is_forced => format!("Force deletes {title}. {will} delete {what}. {data}"),
                None => format!("{title} is removed. {will} delete {what}. {data}"),
            };
            let help = match is_forced {
                true => format!("Mend the {} before you merge.", unit.words.noun),
                false => unit.words.keep_on_removal.to_owned(),
            };
            reached.draft(message).blaming(edits.of_unit()).help(help)
        }
    };
    let is_broken = reached.base.is_some_and(|base| base.render.failure().is_some());
    let doubt = match removals.iter().all(|removal| removal.doubt.is_some()) {
        _ if is_broken => Some(Doubt::Past),
        true => removals.first().and_then(|first| first.doubt),
        false => None,
    };
    let doubt = doubt.or(wipe.doubt);
    let draft = draft.error_if(doubt.is_none() && wipe.when.is_sure()).deleting_from(unit);
    draft.falling(wipe.when, "prune").doubting(doubt)
}

/// The unit that takes over every one of the objects, or most of them.
fn successor<'a>(removals: &[&Removal<'a>]) -> Option<&'a Unit> {
    let heirs: Vec<&Unit> = removals
        .iter()
        .filter_map(|removal| match removal.fate {
            Fate::Races { to, .. } => Some(to),
            _ => None,
        })
        .collect();
    heirs.first().copied().filter(|_| 2 * heirs.len() >= removals.len())
}
