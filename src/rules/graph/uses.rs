//! The references that objects and units hold, and which of them a change brings.

use crate::fleet::{Need, Object, Unit, Use, needs};
use crate::kube::ObjectId;
use crate::plan::UnitPlan;
use crate::text::{HashSet, Text};

/// One reference, with what holds it.
pub struct Mention<'a> {
    pub user: &'a ObjectId,
    /// `None` where the user is a unit's definition.
    pub object: Option<&'a Object>,
    /// Where what it names must be.
    pub destination: &'a Text,
    pub need: Need,
    pub used: Use,
}

static LOCAL: Text = Text::new_static("");

impl<'a> Mention<'a> {
    pub fn id(&self) -> &ObjectId {
        &self.used.on.id
    }

    /// What follows if it is not met, as a sentence.
    pub fn effect(&self) -> &'static str {
        match self.object {
            _ if self.need == Need::Health => "It will never be ready.",
            Some(object) if !object.id.is_helm_release() => "Its new pods will not start.",
            _ => "It will not be reconciled.",
        }
    }
}

/// Those of a unit and of its objects that must be met, and whose names are known.
pub fn all_of(unit: &Unit) -> impl Iterator<Item = Mention<'_>> {
    of_definition(unit).chain(unit.render.objects.iter().flat_map(|at| of_object(unit, at)))
}

/// Those that the unit or the object did not hold in the base, at least not with these keys.
pub fn new_in<'a>(plan: &UnitPlan<'a>) -> Vec<Mention<'a>> {
    let Some(unit) = plan.head else { return Vec::new() };
    let mut found = beyond(of_definition(unit), plan.base.into_iter().flat_map(of_definition));
    for apply in plan.applies.iter().filter(|at| at.object.marks.skip.is_none() && at.differs()) {
        let old = apply.old.into_iter().flat_map(|old| of_object(unit, old));
        found.extend(beyond(of_object(unit, apply.object), old));
    }
    found
}

fn beyond<'a>(
    new: impl Iterator<Item = Mention<'a>>,
    old: impl Iterator<Item = Mention<'a>>,
) -> Vec<Mention<'a>> {
    let gist = |at: &Mention| {
        (at.id().clone(), Vec::from_iter(at.used.keys.iter().map(|key| key.text().cloned())))
    };
    let mut seen: HashSet<_> = old.map(|mention| gist(&mention)).collect();
    new.filter(|mention| seen.insert(gist(mention))).collect()
}

pub fn of_definition(unit: &Unit) -> impl Iterator<Item = Mention<'_>> {
    // A release is heard as an object of its parent, whether or not it is rendered.
    let user = unit.id().filter(|id| !id.is_helm_release());
    let mentions = unit.waits.iter().filter_map(move |wait| {
        let destination = match wait.need {
            Need::Values => &LOCAL,
            Need::Health => unit.destination(),
            _ => return None,
        };
        let used = wait.on.clone().into();
        Some(Mention { user: user?, object: None, destination, need: wait.need, used })
    });
    mentions.filter(is_firm)
}

fn of_object<'a>(unit: &'a Unit, object: &'a Object) -> impl Iterator<Item = Mention<'a>> {
    let (user, destination) = (&object.id, unit.destination());
    let mention =
        move |used| Mention { user, object: Some(object), destination, need: Need::Values, used };
    let is_placed =
        || !object.node.at(&["metadata", "namespace"]).is_some_and(|at| at.is_unknown());
    needs(object).into_iter().map(mention).filter(move |at| is_firm(at) && is_placed())
}

fn is_firm(mention: &Mention) -> bool {
    !mention.used.on.is_optional && !mention.used.on.is_unknown
}
