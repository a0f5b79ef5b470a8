//! A plan as a flat list of what happens to each object.

use super::{fields, name_of};
use crate::fleet::{Cluster, Unit};
use crate::kube::ObjectId;
use crate::outcome::{Action, Change};
use crate::plan::{Apply, Block, ClusterPlan, Effect, Fate, Plan, Removal, UnitPlan, Wipe};
use crate::text::HashSet;

/// Nothing without a base, since there is then no change.
pub fn list(plan: &Plan, with_fields: bool) -> Vec<Change> {
    let clusters = plan.clusters.iter().filter(|_| plan.base.is_some());
    let mut changes: Vec<Change> =
        clusters.flat_map(|cluster| of_cluster(cluster, with_fields)).collect();
    if !plan.head.has_clusters() {
        // Something must apply the plain units, since there is nothing else.
        changes.iter_mut().for_each(|change| change.is_applied = true);
    }
    changes.sort_by(|a, b| (&a.unit, a.action, &a.object).cmp(&(&b.unit, b.action, &b.object)));
    changes
}

fn of_cluster(cluster: &ClusterPlan, with_fields: bool) -> Vec<Change> {
    let mut changes = collateral(cluster);
    let doomed: HashSet<_> =
        changes.iter().map(|change| (change.unit.name.clone(), change.object.clone())).collect();
    for plan in &cluster.units {
        let change = |object: &ObjectId, (action, cause)| {
            change(cluster.head, plan.unit, object, action, cause)
        };
        let applies = plan.applies.iter().filter(|apply| {
            doomed.is_empty()
                || !doomed.contains(&(plan.unit.name.clone(), apply.object.id.clone()))
        });
        changes.extend(applies.filter_map(|apply| {
            let change = change(&apply.id, of_apply(plan, apply)?);
            let old = apply.old.filter(|_| with_fields);
            Some(Change {
                fields: old.map_or(Vec::new(), |old| fields::changed(old, apply.object)),
                ..change
            })
        }));
        changes.extend(
            plan.removals
                .iter()
                .filter_map(|removal| Some(change(&removal.id, of_removal(plan, removal)?))),
        );
        if let Some(block @ (Block::BuildFails | Block::Encrypted(_))) = plan.block {
            let id = plan.unit.id().cloned();
            let id = id.unwrap_or_else(|| ObjectId::new("", "Kustomization", "", &plan.unit.name));
            changes.push(change(&id, (Action::Blocked, Some(why(plan.unit, block)))));
        }
    }
    changes
}

type ActionAndCause = (Action, Option<String>);

fn of_apply(plan: &UnitPlan, apply: &Apply) -> Option<ActionAndCause> {
    let block = plan.block.filter(|block| block.holds_back(apply.object));
    let (action, cause) = match (apply.effect, block) {
        (Effect::Nothing, _) => return None,
        (Effect::Destroy, _) => (Action::Delete, "force meets an invalid object"),
        (Effect::Refused, _) if apply.waits_for_expiry() => {
            (Action::Blocked, "until the old Job expires")
        }
        (Effect::Refused, _) => (Action::Blocked, "the API server refuses it"),
        (Effect::Recreate, Some(Block::Refused(_))) => {
            (Action::Delete, "force deletes it, and a refused object stops its return")
        }
        (_, Some(block)) => return Some((Action::Blocked, Some(why(plan.unit, block)))),
        (Effect::Recreate, None) => (Action::Recreate, "force meets an immutable change"),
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
    Some(match (removal.fate, plan.block) {
        (Fate::HandedOver, _) => return None,
        (_, Some(block)) => {
            (Action::Blocked, Some(format!("to be removed, but {}", why(plan.unit, block))))
        }
        (Fate::Deleted, None) => (
            Action::Delete,
            matches!(plan.wipe, Some(Wipe::Removed { .. }))
                .then(|| format!("its {} is deleted", plan.unit.words.noun)),
        ),
        (Fate::Orphaned(mark), None) => {
            (Action::Orphan, mark.map(|_| "marked against pruning".to_owned()))
        }
        (Fate::Races { to, is_lost: true }, None) => {
            (Action::Recreate, Some(format!("pruned before {} adopts it", to.name)))
        }
        (Fate::Races { to, .. }, None) => {
            (Action::Recreate, Some(format!("unless {} adopts it first", to.name)))
        }
        (Fate::Contested { with }, None) => {
            (Action::Recreate, Some(format!("unless {} wrote it last", with.name)))
        }
    })
}

fn why(unit: &Unit, block: Block) -> String {
    match block {
        Block::BuildFails => "the build fails".to_owned(),
        Block::Encrypted(object) => format!("{} cannot be decrypted", object.id),
        Block::Refused(object) => format!("{} is refused", object.id),
        Block::WaitsFor(unit) => format!("{} is blocked", unit.name),
        Block::Suspended => format!("the {} is suspended", unit.words.noun),
        Block::Stalled => "a dependency or the source never becomes ready".to_owned(),
    }
}

/// What is still in git, but goes with a Namespace or a CRD.
fn collateral(cluster: &ClusterPlan) -> Vec<Change> {
    let mut seen = HashSet::default();
    let mut changes = Vec::new();
    for plan in cluster
        .units
        .iter()
        .filter(|plan| plan.unit.is_deployed() && !matches!(plan.block, Some(Block::Suspended)))
    {
        for (id, deleted) in plan.deleted() {
            let goners = cluster
                .collateral
                .of(plan.unit, deleted)
                .iter()
                .filter(|(unit, object)| seen.insert((&unit.name, &object.id)));
            changes.extend(goners.map(|(unit, object)| {
                change(
                    cluster.head,
                    unit,
                    &object.id,
                    Action::Delete,
                    Some(format!("{id} is deleted")),
                )
            }));
        }
    }
    changes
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
    }
}
