//! A new object cannot be applied or run until another exists, and that one is applied only after
//! it succeeds.

mod newcomers;

use std::cell::LazyCell;

use self::newcomers::Newcomers;
use super::uses;
use crate::fleet::{Cluster, Need, Object, OnRefusal, Unit};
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
            let late =
                all.filter_map(|at| Some((at.what.clone(), draft(Reached { cluster, plan }, at)?)));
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

fn draft<'a>(reached: Reached<'a>, needed: Prerequisite<'a>) -> Option<Draft<'a>> {
    let Prerequisite { user, object, origin, what, is_hard, unit, supplier } = needed;
    let (own, words) = (reached.unit, reached.unit.words);
    let apart = format!(
        "Put {} in a {} of its own that runs first, or merge it in an earlier change.",
        supplier.id.in_words(),
        words.noun
    );
    let (why, help) = match object.map(|object| object.marks.stage.cmp(&supplier.marks.stage)) {
        _ if unit.name != own.name => {
            let awaits = is_hard || own.policy.awaits_health.is_some();
            (awaits && runs_after(reached.cluster.head, unit, own)).then_some(())?;
            let why = format!("That comes from {}, which waits for this {}", unit.title(), words.noun);
            (why, format!("Turn the dependency round, or move {}.", supplier.id.in_words()))
        }
        None => (format!("Only this {} applies that, once it has built", words.noun), apart),
        Some(std::cmp::Ordering::Less) => (
            "That is applied in a later phase or wave, which starts only once this one has succeeded".to_owned(),
            format!("Put {} in the same phase and wave as what needs it, or in an earlier one.", supplier.id.in_words()),
        ),
        Some(std::cmp::Ordering::Equal) if is_hard && own.policy.on_refusal == OnRefusal::Stops && !own.policy.is_package => (
            format!("{} dry-runs it together with {}, and then applies neither", words.actor, supplier.id.in_words()),
            apart,
        ),
        Some(_) => return None,
    };
    let draft =
        reached.draft(format!("{} needs {what}. {why}, so it never gets there.", user.in_words()));
    let draft = draft.at(origin, "needed first").related(supplier.origin(), "applied too late");
    Some(draft.help(help).about(user.clone()).detail(what))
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
