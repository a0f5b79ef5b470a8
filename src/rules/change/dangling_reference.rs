//! The change deletes a ConfigMap, Secret, claim or ServiceAccount that something still needs.

use crate::fleet::{Need, Object, Reference, needs};
use crate::kube::{ObjectId, kinds};
use crate::plan::{ClusterPlan, Removal};
use crate::rules::blame::Blamer;
use crate::rules::subject::Reached;
use crate::rules::{Blame, Draft, Subject};
use crate::text::{HashMap, Text};

const NEEDED_KINDS: [&str; 4] = ["ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount"];

/// By destination and id: the unit that deletes the object, and the edit that makes it do so.
type Deleted<'a> = HashMap<(&'a Text, ObjectId), (Reached<'a>, Blame)>;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for cluster in &subject.plan.clusters {
        let mut deleted = deleted(subject, cluster);
        if deleted.is_empty() {
            continue;
        }
        for (unit, object) in cluster.head.objects() {
            for made in kinds::may_make(&object.id, &object.node) {
                if made.id.namespace.is_empty() {
                    deleted.retain(|(_, id), _| {
                        (&id.kind, &id.name) != (&made.id.kind, &made.id.name)
                    });
                } else {
                    deleted.remove(&(unit.destination(), made.id));
                }
            }
        }
        let of_objects = cluster.head.objects().flat_map(|(unit, user)| {
            needs(user).into_iter().map(move |need| (unit.destination(), &user.id, need))
        });
        let local = Text::default();
        let of_units = cluster.head.units.iter().flat_map(|unit| {
            unit.awaited(Need::Values).filter_map(|need| Some((&local, unit.id()?, need.clone())))
        });
        for (destination, user, need) in of_objects.chain(of_units) {
            let deletion = deleted.get(&(destination, need.id.clone()));
            let deletion = deletion.filter(|_| !need.is_optional && !need.is_unknown);
            drafts.extend(deletion.map(|(reached, edit)| draft(*reached, edit, user, &need)));
        }
    }
    drafts
}

fn deleted<'a>(subject: &Subject<'a>, cluster: &'a ClusterPlan<'a>) -> Deleted<'a> {
    let may_be_needed =
        |removal: &&Removal| NEEDED_KINDS.iter().any(|kind| removal.id.is("", kind));
    let blamer = Blamer::new(subject.lines, cluster);
    let mut deleted = Deleted::default();
    for plan in cluster.units.iter().filter(|plan| plan.pruned().any(|at| may_be_needed(&at))) {
        let reached = Reached { cluster, plan };
        let edits = blamer.removals_from(plan.unit);
        for Removal { id, object, .. } in plan.pruned().filter(may_be_needed) {
            deleted
                .insert((plan.unit.destination(), id.clone()), (reached, edits.of(&object.node)));
        }
    }
    deleted
}

fn draft<'a>(reached: Reached<'a>, edit: &Blame, user: &ObjectId, need: &Reference) -> Draft<'a> {
    let effect = if reached.cluster.head.unit_defined_by(user).is_some() || user.is_helm_release() {
        "It will no longer be reconciled."
    } else {
        "Its new pods will not start."
    };
    let (needed, needy) = (need.id.in_words(), user.in_words());
    reached
        .draft(format!("{needed} is deleted, but {needy} still needs it. {effect}"))
        .at(need.origin, "still needed here")
        .related(edit.origin, &edit.label)
        .help("Remove this reference too, or restore the object.")
        .about(user.clone())
        .detail(&need.id)
}
