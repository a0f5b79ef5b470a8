//! A new object cannot be applied or run until another exists, and that one is applied only after
//! it succeeds.

mod newcomers;

use std::cell::LazyCell;

use self::newcomers::Newcomers;
use super::uses;
use crate::fleet::{Cluster, Need, Object, OnRefusal, Unit, Words};
use crate::kube::ObjectId;
use crate::plan::{Apply, Supply, UnitPlan, runs_after};
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::{HashSet, Text};

/// What a new object waits for.
struct Prerequisite<'a> {
    user: &'a ObjectId,
    /// `None` for a unit's own variables, which it needs before it builds.
    object: Option<&'a Object>,
    origin: Origin,
    /// What is needed, in words.
    what: String,
    /// The user is refused without it, and does not merely wait.
    is_hard: bool,
    unit: &'a Unit,
    /// The object that is it, makes it or installs it.
    supplier: &'a Object,
}

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for cluster in subject.plan.clusters.iter().filter(|cluster| cluster.head.entry.is_some()) {
        let Some(base) = cluster.base else { continue };
        let newcomers = Newcomers::new(cluster);
        if newcomers.ids.is_empty() {
            continue;
        }
        let supply = LazyCell::new(|| Supply::new(cluster.head));
        let past = LazyCell::new(|| Past::new(base));
        for plan in cluster.units.iter().filter(|plan| !plan.has_unknown_past) {
            let mut all = of_references(plan, &supply);
            all.retain(|(id, _)| !past.has(plan.unit, id));
            let kinds = plan
                .applies
                .iter()
                .filter(|apply| apply.old.is_none() && apply.id.group.contains('.'));
            let kinds = kinds.filter_map(|apply| newcomers.installer(apply));
            let kinds = kinds.filter(|at| !past.groups.contains(&at.user.group));
            let all = all.into_iter().map(|(_, prerequisite)| prerequisite).chain(kinds);
            let all = all.filter(|at| newcomers.ids.contains(&at.supplier.id));
            let mut seen = HashSet::default();
            let late = all
                .filter_map(|at| Some((at.what.clone(), draft(Reached { cluster, plan }, &at)?)));
            drafts
                .extend(late.filter(|(what, _)| seen.insert(what.clone())).map(|(_, draft)| draft));
        }
    }
    drafts
}

fn of_references<'a>(
    plan: &UnitPlan<'a>,
    supply: &LazyCell<Supply<'a>, impl FnOnce() -> Supply<'a>>,
) -> Vec<(ObjectId, Prerequisite<'a>)> {
    let prerequisite = |destination, id: ObjectId, user, object, origin, is_hard| {
        let [only] = supply.of(destination, &id) else { return None };
        let (what, unit, supplier) = (id.in_words(), only.unit, only.object);
        Some((id, Prerequisite { user, object, origin, what, is_hard, unit, supplier }))
    };
    let mentions = uses::new_in(plan).into_iter().filter(|mention| mention.need != Need::Health);
    let used = mentions.filter_map(|at| {
        // Admission refuses a pod whose account does not exist.
        let is_hard =
            at.object.is_none() || at.user.is("", "Pod") && at.id().kind == "ServiceAccount";
        prerequisite(
            at.destination,
            at.id().clone(),
            at.user,
            at.object,
            at.used.on.origin,
            is_hard,
        )
    });
    let placed = plan.applies.iter().filter(|at| at.old.is_none() && !at.id.namespace.is_empty());
    let placed = placed.filter(|_| !plan.unit.policy.creates_namespace).filter_map(
        |Apply { object, id, .. }| {
            let namespace = ObjectId::new("", "Namespace", "", &id.namespace);
            prerequisite(
                plan.unit.destination(),
                namespace,
                &object.id,
                Some(*object),
                object.origin(),
                true,
            )
        },
    );
    used.chain(placed).collect()
}

fn draft<'a>(reached: Reached<'a>, needed: &Prerequisite<'a>) -> Option<Draft<'a>> {
    let Prerequisite { user, origin, what, supplier, .. } = needed;
    let (Words { noun, actor, .. }, name) = (reached.unit.words, supplier.id.in_words());
    let apart = || {
        format!(
            "Put {name} in a {noun} of its own that runs first, or merge it in an earlier change."
        )
    };
    let (why, help) = match needed.obstacle(reached)? {
        Obstacle::Dependant => (
            format!("That comes from {}, which waits for this {noun}", needed.unit.title()),
            format!("Turn the dependency round, or move {name}."),
        ),
        Obstacle::Build => (format!("Only this {noun} applies that, once it has built"), apart()),
        Obstacle::DryRun => {
            (format!("{actor} dry-runs it before it applies {name}, and stops"), apart())
        }
        Obstacle::Stage => (
            "That is applied in a later phase or wave, which starts once this one has succeeded"
                .to_owned(),
            format!(
                "Put {name} in the same phase and wave as what needs it, or in an earlier one."
            ),
        ),
    };
    let draft =
        reached.draft(format!("{} needs {what}. {why}, so it never gets there.", user.in_words()));
    let draft = draft.at(*origin, "needed first").related(supplier.origin(), "applied too late");
    Some(draft.help(help).about((*user).clone()).detail(what))
}

/// Why a supplier is never applied.
enum Obstacle {
    /// Its unit depends on the user's.
    Dependant,
    /// Its own unit needs it to build.
    Build,
    /// The user fails the dry run of that stage, or of an earlier one.
    DryRun,
    /// The user is in an earlier stage, which never ends.
    Stage,
}

impl Prerequisite<'_> {
    fn obstacle(&self, reached: Reached) -> Option<Obstacle> {
        let (own, policy) = (reached.unit, reached.unit.policy);
        if self.unit.name != own.name {
            let awaits = self.is_hard || policy.awaits_health.is_some();
            return (awaits && runs_after(reached.cluster.head, self.unit, own))
                .then_some(Obstacle::Dependant);
        }
        let Some(user) = self.object else { return Some(Obstacle::Build) };
        let (stage, supplier) = (user.marks.stage, self.supplier);
        let is_home =
            ["Namespace", "CustomResourceDefinition"].contains(&supplier.id.kind.as_str());
        match policy.on_refusal {
            OnRefusal::Stops if !policy.is_package => {
                (self.is_hard && stage <= supplier.marks.stage).then_some(Obstacle::DryRun)
            }
            // Such a deployer moves these two ahead of the first object that needs them.
            OnRefusal::FinishesStage if is_home => None,
            _ => (stage < supplier.marks.stage).then_some(Obstacle::Stage),
        }
    }
}

/// What the base shows to exist, since it uses it.
struct Past<'a> {
    groups: HashSet<&'a Text>,
    namespaces: HashSet<(&'a Text, &'a Text)>,
    used: HashSet<ObjectId>,
}

impl<'a> Past<'a> {
    fn new(base: &'a Cluster) -> Self {
        Self {
            groups: base.objects().map(|(_, object)| &object.id.group).collect(),
            namespaces: base
                .objects()
                .map(|(unit, at)| (unit.destination(), &at.id.namespace))
                .collect(),
            used: base
                .units
                .iter()
                .flat_map(uses::all_of)
                .map(|mention| mention.used.on.id)
                .collect(),
        }
    }

    fn has(&self, unit: &Unit, id: &ObjectId) -> bool {
        id.is("", "Namespace") && self.namespaces.contains(&(unit.destination(), &id.name))
            || self.used.contains(id)
    }
}
