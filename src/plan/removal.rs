//! The objects that leave each unit: in its next run, in an early one, or with the unit itself.

use super::blocking::Blocked;
use super::fate::Pruner;
use super::pairing::Context;
use super::stale::{self, Stale};
use super::waves;
use super::{Apply, Block, ClusterPlan, Doubt, EarlyRun, Fate, Lag, Loss, UnitPlan, When};
use crate::fleet::{Object, Switch, Unit};
use crate::kube::ObjectId;
use crate::text::{HashMap, HashSet};

pub struct Removal<'a> {
    /// As the base has it.
    pub object: &'a Object,
    pub id: ObjectId,
    pub fate: Fate<'a>,
    pub when: When<'a>,
    /// The setting that decides, in that run, whether it is pruned.
    pub prune: Switch,
    pub doubt: Option<Doubt>,
    /// The new object that it seems to have been renamed to.
    pub successor: Option<&'a Object>,
    /// `None` if it is harmless, or the removal of a unit stands for it.
    pub loss: Option<Loss>,
    pub loses_data: bool,
    /// This object, or one that goes with it, if that holds data.
    pub data_at_stake: Option<ObjectId>,
}

/// A unit loses all its objects at once.
#[derive(Clone, Copy)]
pub struct Wipe<'a> {
    /// The unit that deletes its definition. With none, its build turns empty.
    pub removed_by: Option<&'a Unit>,
    pub when: When<'a>,
    pub prune: Switch,
    /// Why the repository does not prove that its definition is deleted.
    pub doubt: Option<Doubt>,
}

impl Removal<'_> {
    pub fn is_at_risk(&self) -> bool {
        !matches!(self.fate, Fate::Orphaned(_) | Fate::HandedOver)
    }

    /// Whether its fate is what to expect, though perhaps only later.
    pub fn is_likely(&self) -> bool {
        self.doubt.is_none_or(Doubt::is_slight)
    }

    /// Whether its unit is to be expected to delete it, with no other unit in the race.
    pub fn is_deleted(&self) -> bool {
        self.is_likely() && (self.fate.is_for_good() || matches!(self.fate, Fate::Remade))
    }

    /// Whether the repository proves its fate.
    pub fn is_proven(&self) -> bool {
        self.doubt.is_none() && self.prune != Switch::Unknown && self.when.is_sure()
    }

    /// Of two runs that remove one object, the graver speaks.
    fn gravity(&self) -> impl Ord + use<> {
        let is_lost = self.is_at_risk();
        let is_early = matches!(self.when, When::Early(_));
        (is_lost, self.when.is_at_once(), self.is_likely(), self.fate.gravity(), !is_early)
    }
}

impl Wipe<'_> {
    fn gravity(&self) -> impl Ord + use<> {
        let is_early = matches!(self.when, When::Early(_));
        (self.prune.may_be_on(), self.when.is_at_once(), !is_early)
    }
}

/// What one run or finalizer takes out of a unit.
#[derive(Default)]
pub struct Sweep<'a> {
    pub removals: Vec<Removal<'a>>,
    pub wipe: Option<Wipe<'a>>,
    pub is_partly_unknown: bool,
}

pub fn plan<'a>(cluster: &mut ClusterPlan<'a>, context: &Context<'a>, blocked: &Blocked<'a>) {
    for plan in cluster.units.iter_mut().filter(|plan| !plan.has_crashed) {
        let Some(base) = plan.base else { continue };
        let pruner = |unit: &'a Unit, ordered_by| Pruner {
            unit,
            ordered_by,
            prune: unit.policy.prune,
            context,
            blocked,
        };
        match plan.head {
            Some(head) => {
                let pruner = pruner(head, Some(context.head));
                // An uninstall comes before anything can be refused.
                let block = plan
                    .block
                    .filter(|at| head.reinstall.is_none() || !matches!(at, Block::Refused(_)));
                plan.add(run(base, &plan.applies, pruner, block.into()));
            }
            None if !base.is_deployed() => plan.add(everything(pruner(base, None), When::Next)),
            None => {}
        }
        if let Some(early) = plan.early.take() {
            plan.add_early(base, &early, pruner(early.unit, context.base));
            plan.early = Some(early);
        }
    }
}

fn run<'a>(
    base: &'a Unit,
    applies: &[Apply<'a>],
    pruner: Pruner<'_, 'a>,
    when: When<'a>,
) -> Sweep<'a> {
    let (old, new) = (&base.render, pruner.unit.presumable());
    // Another Secret may well hold the address of the same cluster.
    if !new.is_built() || base.target != pruner.unit.target {
        return Sweep { is_partly_unknown: new.is_built(), ..Sweep::default() };
    }
    let (stale, is_partly_unknown) = stale::find([base, pruner.unit], applies, pruner.context);
    let may_have_had_objects =
        old.failure().is_some() || old.is_built() && !(old.is_complete() && old.objects.is_empty());
    let is_emptied = may_have_had_objects
        && !base.policy.is_package
        && new.is_complete()
        && new.objects.is_empty();
    let is_held_back = is_emptied && pruner.unit.policy.never_empties;
    let pruner = if is_held_back { Pruner { prune: Switch::Off, ..pruner } } else { pruner };
    let mut removals: Vec<_> =
        stale.into_iter().map(|stale| removal(stale, pruner, when)).collect();
    waves::release(&mut removals);
    if pruner.unit.reinstall.is_some() {
        let remade: HashSet<&ObjectId> = applies.iter().map(|apply| &apply.id).collect();
        for removal in
            removals.iter_mut().filter(|at| at.fate.is_for_good() && remade.contains(&at.id))
        {
            (removal.fate, removal.successor) = (Fate::Remade, None);
        }
    }
    let wipe =
        is_emptied.then_some(Wipe { removed_by: None, when, prune: pruner.prune, doubt: None });
    Sweep { removals, wipe, is_partly_unknown }
}

pub fn everything<'a>(pruner: Pruner<'_, 'a>, when: When<'a>) -> Sweep<'a> {
    let doubt = pruner.unit.presumed.as_ref().map(|_| Doubt::Past);
    let objects =
        pruner.unit.presumable().objects.iter().filter(|object| !object.marks.is_unlisted);
    let stale = objects.map(|object| Stale { object, successor: None, doubt });
    Sweep { removals: stale.map(|at| removal(at, pruner, when)).collect(), ..Sweep::default() }
}

fn removal<'a>(stale: Stale<'a>, pruner: Pruner<'_, 'a>, when: When<'a>) -> Removal<'a> {
    let Stale { object, successor, doubt } = stale;
    Removal {
        object,
        id: pruner.context.id(pruner.unit, object).into_owned(),
        fate: pruner.fate(object),
        when,
        prune: pruner.prune,
        doubt: doubt.or(object.marks.keep_if_applied.map(|_| Doubt::Mark)),
        successor,
        loss: None,
        loses_data: false,
        data_at_stake: None,
    }
}

impl<'a> UnitPlan<'a> {
    pub(super) fn add(&mut self, Sweep { removals, wipe, is_partly_unknown }: Sweep<'a>) {
        self.has_unknown_removals |= is_partly_unknown;
        self.wipe = self.wipe.into_iter().chain(wipe).max_by_key(|wipe| wipe.gravity());
        let known: HashMap<ObjectId, usize> =
            self.removals.iter().map(|removal| removal.id.clone()).zip(0..).collect();
        for removal in removals {
            match known.get(&removal.id).map(|&at| &mut self.removals[at]) {
                Some(known) if removal.gravity() >= known.gravity() => *known = removal,
                Some(_) => {}
                None => self.removals.push(removal),
            }
        }
    }

    fn add_early(&mut self, base: &'a Unit, early: &EarlyRun<'a>, pruner: Pruner<'_, 'a>) {
        if early.block.is_some() || early.unit.is_same(base) {
            return;
        }
        let mut sweep = run(base, &early.applies, pruner, When::Early(early.lag));
        let applied = self.applies.iter().filter(|apply| apply.object.marks.skip.is_none());
        let applied: HashSet<usize> = applied.filter_map(|apply| apply.replaces).collect();
        let applied: HashSet<&ObjectId> =
            applied.into_iter().map(|at| &base.render.objects[at].id).collect();
        sweep.removals.retain_mut(|removal| {
            let is_kept = applied.contains(&removal.object.id);
            if is_kept && removal.fate.is_for_good() && self.block.is_none() {
                (removal.fate, removal.successor) = (Fate::Remade, None);
            }
            !is_kept || removal.is_at_risk()
        });
        sweep.wipe = sweep.wipe.filter(|wipe| wipe.prune.may_be_on());
        // What a run that is sure to come first forgets, no later one prunes.
        if !matches!(early.lag, Lag::Race | Lag::OpenRace) {
            let forgotten = sweep.removals.iter().filter(|removal| !removal.is_at_risk());
            let forgotten: HashSet<&ObjectId> = forgotten.map(|removal| &removal.id).collect();
            self.removals.retain(|removal| !forgotten.contains(&removal.id));
        }
        self.add(sweep);
    }

    /// What it prunes for good, unless a fault is in the way.
    pub fn pruned(&self) -> impl Iterator<Item = &Removal<'a>> {
        self.removals.iter().filter(|removal| {
            removal.fate.is_for_good() && removal.is_likely() && removal.when.goes_ahead()
        })
    }

    /// The same, and what force deletes for good.
    pub fn deleted(&self) -> impl Iterator<Item = (&ObjectId, &'a Object)> {
        let pruned = self.pruned().map(|removal| (&removal.id, removal.object));
        pruned.chain(self.destroyed().map(|apply| (&apply.id, apply.object)))
    }

    pub(super) fn destroyed(&self) -> impl Iterator<Item = &Apply<'a>> {
        self.forced().filter(|forced| !forced.returns).map(|forced| forced.apply)
    }
}
