//! What happens to the objects that leave a unit, and to all that goes with them.

use super::pairing::Context;
use super::{ClusterPlan, Effect, Loss, UnitPlan};
use crate::fleet::{Need, Object, Unit};
use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::text::{HashMap, HashSet, Text};

pub struct Removal<'a> {
    /// As the base has it.
    pub object: &'a Object,
    pub id: ObjectId,
    pub fate: Fate<'a>,
    /// The new object that it seems to have been renamed to.
    pub successor: Option<&'a Object>,
    /// `None` if it is harmless, or the removal of a unit stands for it.
    pub loss: Option<Loss>,
    pub loses_data: bool,
    /// For a move: this object, or one that goes with it, if that holds data.
    pub data_at_stake: Option<ObjectId>,
}

#[derive(Clone, Copy)]
pub enum Fate<'a> {
    Deleted,
    /// It keeps running, because nothing prunes it or because this mark protects it.
    Orphaned(Option<Origin>),
    /// Another unit takes it over, but it is deleted on the way if its old owner runs first.
    Races {
        to: &'a Unit,
        is_lost: bool,
    },
    /// Another unit applies it too, and it is deleted if the one that drops it wrote it last.
    Contested {
        with: &'a Unit,
    },
    /// Another unit takes it over, or keeps it, with no risk.
    HandedOver,
}

/// Why a unit loses all its objects at once.
#[derive(Clone, Copy)]
pub enum Wipe<'a> {
    Emptied,
    /// Its own definition is deleted by this unit.
    Removed {
        by: &'a Unit,
    },
}

impl Removal<'_> {
    pub fn is_at_risk(&self) -> bool {
        matches!(self.fate, Fate::Deleted | Fate::Races { .. } | Fate::Contested { .. })
    }
}

pub fn plan<'a>(cluster: &mut ClusterPlan<'a>, context: &Context<'a>) {
    for plan in &mut cluster.units {
        match (plan.base, plan.head) {
            (Some(base), Some(head)) => drop_stale(plan, base, head, context),
            (Some(base), None) if !base.is_deployed() => {
                plan.removals = removals(base, base.render.objects.iter(), true, context);
            }
            _ => {}
        }
    }
    finalize_deleted_units(cluster, context);
}

fn drop_stale<'a>(plan: &mut UnitPlan<'a>, base: &'a Unit, head: &'a Unit, context: &Context<'a>) {
    if !head.render.is_built() || plan.has_crashed {
        return;
    }
    // Another Secret may well hold the address of the same cluster.
    if base.target != head.target {
        plan.has_unknown_removals = true;
        return;
    }
    let kept: HashSet<usize> = plan.applies.iter().filter_map(|apply| apply.replaces).collect();
    let stale = base.render.objects.iter().enumerate().filter(|(at, _)| !kept.contains(at));
    let mut stale: Vec<&Object> = stale.map(|(_, object)| object).collect();
    let missing = stale.len();
    let created: Vec<&Object> =
        plan.applies.iter().filter(|apply| apply.old.is_none()).map(|apply| apply.object).collect();
    let kinds = |unknown_only: bool| -> HashSet<&Text> {
        created
            .iter()
            .filter(|new| !unknown_only || new.has_unknown_id())
            .map(|new| &new.id.kind)
            .collect()
    };
    let (new_kinds, unknown_kinds) = (kinds(false), kinds(true));
    let is_comparable = head.render.is_as_complete_as(&base.render);
    stale.retain(|old| {
        let may_be_same = if old.has_unknown_id() { &new_kinds } else { &unknown_kinds };
        is_comparable && !may_be_same.contains(&old.id.kind)
    });
    let drops_unseen_part = head.render.omissions.len() < base.render.omissions.len();
    plan.has_unknown_removals = stale.len() < missing || drops_unseen_part;
    let prunes = head.policy.prune.may_be_on();
    plan.removals = removals(base, stale.into_iter(), prunes, context);
    find_successors(&mut plan.removals, &created);
    let had_objects =
        base.render.is_built() && !(base.render.is_complete() && base.render.objects.is_empty());
    if had_objects && head.render.is_complete() && head.render.objects.is_empty() {
        plan.wipe = Some(Wipe::Emptied);
    }
}

/// A rename changes the name or the namespace of an object, and leaves the rest of it alone.
fn find_successors<'a>(removals: &mut [Removal<'a>], created: &[&'a Object]) {
    let by_kind: HashMap<&Text, &Object> = created.iter().map(|new| (&new.id.kind, *new)).collect();
    let by_name: HashMap<_, &Object> =
        created.iter().map(|new| ((&new.id.kind, &new.id.name), *new)).collect();
    for removal in removals {
        let old = removal.object;
        let is_alike = |new: &&&Object| {
            ["spec", "data"].iter().all(|key| new.node.get(key) == old.node.get(key))
        };
        let namesake = by_name.get(&(&old.id.kind, &old.id.name));
        removal.successor = namesake.or(by_kind.get(&old.id.kind).filter(is_alike)).copied();
    }
}

fn removals<'a>(
    owner: &'a Unit,
    objects: impl Iterator<Item = &'a Object>,
    prunes: bool,
    context: &Context<'a>,
) -> Vec<Removal<'a>> {
    let removal = |object| Removal {
        object,
        id: context.id(owner, object).into_owned(),
        fate: fate(owner, object, prunes, context),
        successor: None,
        loss: None,
        loses_data: false,
        data_at_stake: None,
    };
    objects.map(removal).collect()
}

fn fate<'a>(owner: &'a Unit, object: &'a Object, prunes: bool, context: &Context<'a>) -> Fate<'a> {
    let had_it = |unit: &Unit| {
        context.owners_in_base(owner, object).iter().any(|(old, _)| old.name == unit.name)
    };
    let mut others = context
        .owners_in_head(owner, object)
        .iter()
        .map(|(unit, _)| *unit)
        .filter(|unit| unit.name != owner.name);
    let protection = object.marks.keep;
    if !owner.is_deployed() {
        let is_taken_over = others.any(|unit| !had_it(unit));
        return match protection {
            _ if is_taken_over => Fate::HandedOver,
            Some(_) => Fate::Orphaned(protection),
            None => Fate::Deleted,
        };
    }
    match (others.next(), prunes && protection.is_none()) {
        (None, true) => Fate::Deleted,
        (None, false) => Fate::Orphaned(protection.filter(|_| prunes)),
        (Some(_), false) => Fate::HandedOver,
        (Some(with), true) if had_it(with) => Fate::Contested { with },
        (Some(to), true) if runs_after(owner, to) && context.head.unit(&owner.name).is_some() => {
            Fate::HandedOver
        }
        (Some(to), true) => {
            let is_new_child = context.base.is_some_and(|base| base.unit(&to.name).is_none())
                && context.head.parent(to).is_some_and(|parent| parent.name == owner.name);
            Fate::Races { to, is_lost: runs_after(to, owner) || is_new_child }
        }
    }
}

/// A dependency on the same source must have applied a commit before its dependant may.
fn runs_after(dependant: &Unit, dependency: &Unit) -> bool {
    let source = |unit: &Unit| unit.awaited(Need::Source).next().map(|source| source.id.clone());
    dependant.awaited(Need::Dependency).any(|awaited| Some(&awaited.id) == dependency.id())
        && source(dependant) == source(dependency)
}

/// Deleting a unit runs its finalizer with the base's spec, which may delete further ones.
fn finalize_deleted_units<'a>(cluster: &mut ClusterPlan<'a>, context: &Context<'a>) {
    let Some(base) = cluster.base else { return };
    let mut index_of: HashMap<&str, usize> = cluster
        .units
        .iter()
        .enumerate()
        .map(|(index, plan)| (plan.unit.name.as_str(), index))
        .collect();
    let mut pending: Vec<usize> = (0..cluster.units.len()).collect();
    while let Some(parent) = pending.pop() {
        let by = cluster.units[parent].unit;
        let deleted = cluster.units[parent].deleted().filter(|_| by.target.is_empty());
        let children: Vec<_> = deleted.filter_map(|(id, _)| base.unit_defined_by(id)).collect();
        for child in children {
            let index = *index_of.entry(&child.name).or_insert_with(|| {
                cluster.units.extend(UnitPlan::empty(Some(child), None));
                cluster.units.len() - 1
            });
            let plan = &mut cluster.units[index];
            if matches!(plan.wipe, Some(Wipe::Removed { .. })) {
                continue;
            }
            let prunes = child.policy.prune_on_removal.may_be_on();
            plan.removals = removals(child, child.render.objects.iter(), prunes, context);
            plan.applies.retain(|apply| apply.effect == Effect::Destroy);
            plan.wipe = Some(Wipe::Removed { by });
            pending.push(index);
        }
    }
}

impl<'a> UnitPlan<'a> {
    pub fn pruned(&self) -> impl Iterator<Item = &Removal<'a>> {
        self.removals
            .iter()
            .filter(|removal| self.prunes() && matches!(removal.fate, Fate::Deleted))
    }

    /// The objects that it deletes for good: by pruning them, or by force.
    pub fn deleted(&self) -> impl Iterator<Item = (&ObjectId, &'a Object)> {
        let pruned = self.pruned().map(|removal| (&removal.id, removal.object));
        let destroyed = self.applies.iter().filter(|apply| apply.effect == Effect::Destroy);
        pruned.chain(destroyed.map(|apply| (&apply.id, apply.object)))
    }
}
