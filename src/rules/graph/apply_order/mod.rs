//! A new object cannot be applied or run until another exists, and that one is applied only after
//! it succeeds.

mod newcomers;

use std::cell::LazyCell;

use self::newcomers::Newcomers;
use super::uses::{self, Mention};
use crate::fleet::{Cluster, Need, Object, OnRefusal, Reference, Unit, Words};
use crate::kube::ObjectId;
use crate::plan::{Supply, UnitPlan, runs_after};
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
            let wanted = wanted(plan, &newcomers).into_iter().filter_map(|want| {
                let [only] = supply.of(want.destination, &want.id) else { return None };
                let is_new =
                    newcomers.ids.contains(&only.object.id) && !past.has(plan.unit, &want.id);
                let Want { id, user, object, origin, is_hard, .. } = want;
                let (what, unit, supplier) = (id.in_words(), only.unit, only.object);
                is_new.then_some(Prerequisite {
                    user,
                    object,
                    origin,
                    what,
                    is_hard,
                    unit,
                    supplier,
                })
            });
            let created = plan.applies.iter().filter(|apply| apply.old.is_none());
            let kinds = created.filter_map(|apply| newcomers.installer(apply));
            let kinds = kinds.filter(|kind| !past.groups.contains(&kind.user.group));
            let mut told = HashSet::default();
            for needed in wanted.chain(kinds) {
                let draft = draft(Reached { cluster, plan }, &needed);
                drafts.extend(draft.filter(|_| told.insert(needed.what)));
            }
        }
    }
    drafts
}

/// An object that a new reference names, or a new Namespace that a new object goes into.
struct Want<'a> {
    destination: &'a Text,
    id: ObjectId,
    user: &'a ObjectId,
    object: Option<&'a Object>,
    origin: Origin,
    is_hard: bool,
}

fn wanted<'a>(plan: &UnitPlan<'a>, newcomers: &Newcomers) -> Vec<Want<'a>> {
    let mentions = uses::new_in(plan).into_iter().filter(|mention| mention.need != Need::Health);
    let used = mentions.map(|Mention { user, object, destination, used, .. }| {
        let Reference { id, origin, .. } = used.on;
        // Admission refuses a pod whose account does not exist.
        let is_hard = object.is_none() || user.is("", "Pod") && id.kind == "ServiceAccount";
        Want { destination, id, user, object, origin, is_hard }
    });
    let created = plan.applies.iter().filter(|apply| apply.old.is_none());
    let placed = created.filter(|_| !plan.unit.policy.creates_namespace).map(|apply| Want {
        destination: plan.unit.destination(),
        id: ObjectId::new("", "Namespace", "", &apply.id.namespace),
        user: &apply.object.id,
        object: Some(apply.object),
        origin: apply.object.origin(),
        is_hard: true,
    });
    used.chain(placed.filter(|want| newcomers.ids.contains(&want.id))).collect()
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
