//! A plan as a flat list of what happens to each object.

use super::{fields, name_of, versions};
use crate::fleet::{Cluster, Unit};
use crate::kube::ObjectId;
use crate::outcome::{Action, Change};
use crate::plan::{
    Apply, Block, Casualty, ClusterPlan, EarlyRun, Effect, Fate, Forced, Lag, Odds, Plan, Removal,
    UnitPlan, When,
};
use crate::secret::Secrets;
use crate::text::HashSet;

/// Nothing without a base, since there is then no change.
/// With `diff`, the changed fields are filled in, and these are kept out of them.
pub fn list(plan: &Plan, diff: Option<&Secrets>) -> Vec<Change> {
    let clusters = plan.clusters.iter().filter(|_| plan.base.is_some());
    let mut changes: Vec<Change> = clusters.flat_map(|cluster| of_cluster(cluster, diff)).collect();
    if !plan.head.has_clusters() {
        // Something must apply the plain units, since there is nothing else.
        changes.iter_mut().for_each(|change| change.is_applied = true);
    }
    changes.sort_by(|a, b| (&a.unit, a.action, &a.object).cmp(&(&b.unit, b.action, &b.object)));
    changes
}

fn of_cluster(cluster: &ClusterPlan, diff: Option<&Secrets>) -> Vec<Change> {
    let casualties = cluster.collateral.casualties.iter();
    let casualties = casualties.filter(|at| at.is_at_once && at.unit.is_deployed());
    let doomed: HashSet<_> = casualties.clone().map(|at| (at.unit.destination(), &at.id)).collect();
    let mut changes: Vec<Change> = casualties.map(|at| of_casualty(cluster.head, at)).collect();
    for plan in &cluster.units {
        let own = of_unit(cluster.head, plan, diff).into_iter();
        changes.extend(own.filter(|at| !doomed.contains(&(plan.unit.destination(), &at.object))));
    }
    changes
}

/// One change for each object: a deletion, in whichever run, speaks before anything else.
fn of_unit(cluster: &Cluster, plan: &UnitPlan, diff: Option<&Secrets>) -> Vec<Change> {
    let change =
        |object: &ObjectId, (action, cause)| change(cluster, plan.unit, object, action, cause);
    let with_diff = |apply: &Apply, outcome| {
        let old = apply.old.zip(diff);
        let fields =
            old.map_or(Vec::new(), |(old, secrets)| fields::changed(old, apply.object, secrets));
        let versions = versions::among(&fields, apply.object);
        Change { fields, versions, ..change(&apply.id, outcome) }
    };
    let applied = |apply, block| Some(with_diff(apply, of_apply(plan, apply, block)?));
    let forced = plan.forced().map(|forced| with_diff(forced.apply, of_force(plan, forced)));
    let uninstalled = plan.uninstall().into_iter().flat_map(|uninstall| {
        let action = if uninstall.returns { Action::Recreate } else { Action::Delete };
        let cause = "a refused upgrade uninstalls it";
        uninstall.deleted.into_iter().map(move |at| with_diff(at, (action, Some(cause.into()))))
    });
    let removed = plan.removals.iter().filter_map(|at| Some(change(&at.id, of_removal(plan, at)?)));
    // Where the new definition gets nowhere, what the old one applies is what stays.
    let is_last = |early: &&EarlyRun| plan.block.is_some() || matches!(early.lag, Lag::Blocked(_));
    let early = plan.early.iter().filter(is_last).filter(|early| early.block.is_none());
    let early = early.flat_map(|early| &early.applies).filter_map(|apply| applied(apply, None));
    let own = plan.applies.iter().filter_map(|apply| applied(apply, plan.block));
    let mut seen = HashSet::default();
    let all = forced.chain(uninstalled).chain(removed).chain(early).chain(own);
    let mut changes: Vec<Change> =
        all.filter(|change| seen.insert(change.object.clone())).collect();
    if let Some(block @ (Block::BuildFails | Block::Encrypted(_))) = plan.block {
        let id = plan.unit.id().cloned();
        let id = id.unwrap_or_else(|| ObjectId::new("", "Kustomization", "", &plan.unit.name));
        changes.push(change(&id, (Action::Blocked, Some(why(plan.unit, block)))));
    }
    changes
}

type ActionAndCause = (Action, Option<String>);

fn of_force(plan: &UnitPlan, Forced { apply, when, returns }: Forced) -> ActionAndCause {
    let (action, cause) = match (when, apply.effect) {
        (When::After(block), _) => return (Action::Blocked, Some(why(plan.unit, block))),
        (When::Early(_), _) if returns => (Action::Recreate, "by force, under the old spec"),
        _ if returns && apply.verdict.faults.is_empty() => (Action::Recreate, "at every run"),
        _ if returns && apply.fails() => (Action::Recreate, "force meets an invalid object"),
        _ if returns => (Action::Recreate, "force meets an immutable change"),
        (_, Effect::Destroy) => (Action::Delete, "force meets an invalid object"),
        _ => (Action::Delete, "force deletes it, and a refused object stops its return"),
    };
    (action, Some(cause.to_owned()))
}

fn of_apply(plan: &UnitPlan, apply: &Apply, block: Option<Block>) -> Option<ActionAndCause> {
    let block = block.filter(|block| block.holds_back(apply.object));
    let (action, cause) = match (apply.effect, block) {
        (Effect::Nothing | Effect::Destroy | Effect::Recreate, _) => return None,
        (Effect::Refused, _) if apply.waits_for_expiry() => {
            (Action::Blocked, "until the old Job expires")
        }
        (Effect::Refused, _) => (Action::Blocked, "the API server refuses it"),
        (_, Some(block)) => return Some((Action::Blocked, Some(why(plan.unit, block)))),
        (Effect::Create, None) if plan.has_unknown_past => {
            (Action::Create, "or update: the base does not show")
        }
        (Effect::Create, None) => return Some((Action::Create, None)),
        (Effect::Update, None) if apply.old.is_some_and(|old| old.id.name != apply.id.name) => {
            (Action::Update, "under a new hash")
        }
        (Effect::Update, None) => return Some((Action::Update, None)),
    };
    Some((action, Some(cause.to_owned())))
}

fn of_removal(plan: &UnitPlan, removal: &Removal) -> Option<ActionAndCause> {
    let (action, cause) = match (removal.fate, removal.when) {
        _ if !removal.is_likely() => return None,
        (Fate::HandedOver, _) => return None,
        (_, When::After(block)) => {
            (Action::Blocked, format!("to be removed, but {}", why(plan.unit, block)))
        }
        (Fate::Deleted, When::Early(_)) => (Action::Delete, "pruned under the old spec".to_owned()),
        (Fate::Deleted, _) if plan.wipe.is_some_and(|wipe| wipe.removed_by.is_some()) => {
            (Action::Delete, format!("its {} is deleted", plan.unit.words.noun))
        }
        (Fate::Deleted, _) => return Some((Action::Delete, None)),
        (Fate::Stranded { to }, _) => (Action::Delete, format!("{} does not apply it", to.name)),
        (Fate::Remade, _) if let Some(reinstall) = &plan.unit.reinstall => {
            (Action::Recreate, format!("the {} changes", reinstall.what))
        }
        (Fate::Remade, _) => (Action::Recreate, "pruned under the old spec".to_owned()),
        (Fate::Races { to, odds: Odds::Open }, _) => {
            (Action::Recreate, format!("unless {} adopts it first", to.name))
        }
        (Fate::Races { to, .. }, _) => {
            (Action::Recreate, format!("pruned before {} adopts it", to.name))
        }
        (Fate::Contested { with }, _) => {
            (Action::Recreate, format!("unless {} wrote it last", with.name))
        }
        (Fate::Orphaned(Some(_)), _) => (Action::Orphan, "marked against pruning".to_owned()),
        (Fate::Orphaned(None), _) => return Some((Action::Orphan, None)),
    };
    Some((action, Some(cause)))
}

fn why(unit: &Unit, block: Block) -> String {
    match block {
        Block::Denied => "its project does not allow it".to_owned(),
        Block::BuildFails => "the build fails".to_owned(),
        Block::Encrypted(object) => format!("{} cannot be decrypted", object.id),
        Block::Refused(object) | Block::Fails(object) | Block::Rejected(object) => {
            format!("{} is refused", object.id)
        }
        Block::WaitsFor(unit) => format!("{} is blocked", unit.name),
        Block::Suspended => format!("the {} is suspended", unit.words.noun),
        Block::Paused(unit) => format!("{} is suspended", unit.name),
        Block::Stalled => "something that it needs is missing or never ready".to_owned(),
    }
}

fn of_casualty(cluster: &Cluster, Casualty { unit, id, cause, returns, .. }: &Casualty) -> Change {
    let (action, verb) =
        if *returns { (Action::Recreate, "made afresh") } else { (Action::Delete, "deleted") };
    change(cluster, unit, id, action, Some(format!("{cause} is {verb}")))
}

fn change(
    cluster: &Cluster,
    unit: &Unit,
    object: &ObjectId,
    action: Action,
    cause: Option<String>,
) -> Change {
    Change {
        unit: name_of(cluster, unit),
        unit_kind: unit.words.kind,
        is_applied: unit.is_deployed(),
        object: object.clone(),
        action,
        cause,
        fields: Vec::new(),
        versions: Vec::new(),
    }
}
