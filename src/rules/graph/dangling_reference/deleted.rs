//! The change deletes an object, or a key of one, that is still needed.

use std::cell::LazyCell;

use super::keys;
use crate::fleet::{Need, Object};
use crate::kube::ObjectId;
use crate::plan::{ClusterPlan, Supply};
use crate::rules::blame::Blamer;
use crate::rules::graph::uses::{self, Mention};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet, Text};

const NEEDED_KINDS: [&str; 4] = ["ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount"];

/// What goes, and as the base has it the object whose removal or edit takes it away.
struct Gone<'a> {
    reached: Reached<'a>,
    object: &'a Object,
    /// If the object stays: the keys that it loses.
    keys: HashSet<&'a Text>,
}

pub fn check<'a>(subject: &Subject<'a>, cluster: &'a ClusterPlan<'a>) -> Vec<Draft<'a>> {
    let gone = gone(cluster);
    if gone.is_empty() {
        return Vec::new();
    }
    let supply = LazyCell::new(|| Supply::new(cluster.head));
    let blamer = Blamer::new(subject.lines, cluster);
    let draft = |mention: Mention<'a>| {
        let Gone { reached, object, keys } =
            gone.get(&(mention.destination, mention.id().clone()))?;
        let suppliers = supply.of(mention.destination, mention.id());
        let (needed, user, effect) =
            (mention.id().in_words(), mention.user.in_words(), mention.effect());
        let verb = if mention.need == Need::Health { "checks its health" } else { "needs it" };
        let draft = if keys.is_empty() {
            if !suppliers.is_empty() {
                return None;
            }
            let edit = blamer.removals_from(reached.unit).of_object(object);
            reached
                .draft(format!("{needed} is deleted, but {user} still {verb}. {effect}"))
                .at(mention.used.on.origin, "still needed here")
                .related(edit.origin, edit.label)
                .help("Remove this reference too, or restore the object.")
                .detail(mention.id())
        } else {
            let lost =
                mention.used.keys.iter().find(|key| key.text().is_some_and(|at| keys.contains(at)));
            let (lost, [only]) = (lost?, suppliers) else { return None };
            let key = lost.as_scalar()?.shown();
            reached
                .draft(format!(
                    "{needed} loses its key `{key}`, but {user} still needs it. {effect}"
                ))
                .at(lost.origin, "still needed here")
                .related(only.object.origin(), "no longer has it")
                .help("Change this reference too, or restore the key.")
                .detail(format_args!("{} {key}", mention.id()))
        };
        Some(draft.about(mention.user.clone()))
    };
    let objects_may_need =
        gone.keys().any(|(_, id)| NEEDED_KINDS.iter().any(|kind| id.is("", kind)));
    let units = cluster.head.units.iter();
    match objects_may_need {
        true => units.flat_map(uses::all_of).filter_map(draft).collect(),
        false => units.flat_map(uses::of_definition).filter_map(draft).collect(),
    }
}

fn gone<'a>(cluster: &'a ClusterPlan<'a>) -> HashMap<(&'a Text, ObjectId), Gone<'a>> {
    let mut gone = HashMap::default();
    for plan in &cluster.units {
        let (reached, destination) = (Reached { cluster, plan }, plan.unit.destination());
        for removal in plan.pruned() {
            let lost = Gone { reached, object: removal.object, keys: HashSet::default() };
            gone.insert((destination, removal.id.clone()), lost);
        }
        let holds_keys = |id: &ObjectId| id.is("", "ConfigMap") || id.is("", "Secret");
        for apply in
            plan.applies.iter().filter(|at| holds_keys(&at.id) && !at.object.marks.is_created_once)
        {
            let Some(object) = apply.old.filter(|_| apply.differs()) else { continue };
            let kept: HashSet<&Text> = keys(&apply.object.node).collect();
            let keys: HashSet<&Text> =
                keys(&object.node).filter(|key| !kept.contains(key)).collect();
            if !keys.is_empty() {
                gone.insert((destination, apply.id.clone()), Gone { reached, object, keys });
            }
        }
    }
    gone
}
