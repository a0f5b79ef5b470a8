//! A guard that the deployer does not read, or that never reaches the cluster. Its author believes
//! that the object is safe. Part of `ignored-field`.

use crate::fleet::{Guard, Place};
use crate::kube::ObjectId;
use crate::plan::Apply;
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::yaml::{Entry, Node};

/// More edits than this make another word, and no slip.
const MOST_EDITS: usize = 2;

/// One thing that is written in vain.
struct Unread {
    written: String,
    origin: Origin,
    /// A whole sentence.
    why: String,
    help: String,
}

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for reached in subject.units().filter(|reached| !reached.unit.policy.guards.is_empty()) {
        let draft = |id: &ObjectId, Unread { written, origin, why, help }| {
            let message = format!("`{written}` has no effect on {}. {why}", id.in_words());
            reached
                .draft(message)
                .at(origin, "has no effect")
                .help(help)
                .about(id.clone())
                .detail(written)
        };
        if let Some(own) = reached.head.and_then(|head| head.definition.as_ref()) {
            drafts.extend(in_definition(reached, &own.node).map(|unread| draft(&own.id, unread)));
        }
        for apply in &reached.plan.applies {
            let all = in_metadata(reached, &apply.object.node).chain(unapplied(reached, apply));
            drafts.extend(all.map(|unread| draft(&apply.lasting_id(), unread)));
        }
    }
    drafts
}

fn in_definition<'a>(reached: Reached<'a>, definition: &'a Node) -> impl Iterator<Item = Unread> {
    reached.unit.policy.guards.iter().flat_map(move |guard| {
        let list = match guard.place {
            Place::OwnOptions(keys) => definition.at(keys),
            Place::Mark(_) | Place::Options(_) => None,
        };
        let items = list.map_or(&[][..], Node::items).iter();
        items.filter_map(move |item| of_option(reached, guard, item.as_str()?, item.origin))
    })
}

fn in_metadata<'a>(reached: Reached<'a>, object: &'a Node) -> impl Iterator<Item = Unread> {
    let maps =
        ["annotations", "labels"].into_iter().filter_map(|key| object.at(&["metadata", key]));
    maps.flat_map(Node::entries).flat_map(move |entry| of_entry(reached, entry))
}

fn of_entry(reached: Reached, entry: &Entry) -> Vec<Unread> {
    let keyed = reached.unit.policy.guards.iter().filter_map(|guard| match guard.place {
        Place::Mark(key) | Place::Options(key) => Some((key, guard)),
        Place::OwnOptions(_) => None,
    });
    let value = entry.value.as_scalar().filter(|value| !value.unknown && !value.secret);
    let Some(value) = value.map(|value| value.text.as_str()) else { return Vec::new() };
    match keyed.clone().find(|(key, _)| entry.key == *key) {
        Some((_, guard @ Guard { place: Place::Options(_), .. })) => {
            let options = value.split(',').map(str::trim);
            options.filter_map(|option| of_option(reached, guard, option, entry.origin())).collect()
        }
        Some((_, guard)) => Vec::from_iter(of_value(reached, guard, entry, value)),
        None => {
            let meant = keyed.map(|(key, _)| key).find(|key| is_slip_for_key(&entry.key, key));
            Vec::from_iter(meant.map(|meant| Unread {
                written: entry.key.to_string(),
                origin: entry.origin(),
                why: format!("{} does not know that key.", reached.unit.words.actor),
                help: format!("Did you mean `{meant}`?"),
            }))
        }
    }
}

/// Either the name or the prefix is right, and the other is near.
fn is_slip_for_key(written: &str, key: &str) -> bool {
    let (Some((prefix, name)), Some((own_prefix, own_name))) =
        (written.split_once('/'), key.split_once('/'))
    else {
        return false;
    };
    let is_cut_short = || own_prefix.ends_with(&format!(".{prefix}")) && prefix.contains('.');
    prefix == own_prefix && is_slip(name, own_name)
        || name == own_name && (is_slip(prefix, own_prefix) || is_cut_short())
}

fn is_slip(written: &str, meant: &str) -> bool {
    let most = if meant.len() > 4 { MOST_EDITS } else { 1 };
    written.len().abs_diff(meant.len()) <= most
        && strsim::osa_distance(&written.to_lowercase(), &meant.to_lowercase()) <= most
}

fn of_value(reached: Reached, guard: &Guard, entry: &Entry, value: &str) -> Option<Unread> {
    let (unit, origin, written) = (reached.unit, entry.origin(), format!("{}: {value}", entry.key));
    if guard.idle.iter().any(|idle| idle.eq_ignore_ascii_case(value)) {
        let why = format!("Its {} forces every object, whatever that says.", unit.words.noun);
        let help = unit.words.narrow_force.to_owned();
        return (guard.is_force && unit.policy.force.is_on()).then_some(Unread {
            written,
            origin,
            why,
            help,
        });
    }
    let is_read =
        |read: &&str| *read == value || guard.ignores_case && read.eq_ignore_ascii_case(value);
    let near = guard.values.iter().find(|read| is_slip(value, read));
    let values = Vec::from_iter(
        near.map_or(guard.values, std::slice::from_ref).iter().map(|at| format!("`{at}`")),
    );
    let why = format!("{} does not know that value, and says nothing.", unit.words.actor);
    let help = format!("Write {}.", values.join(" or "));
    (!guard.values.iter().any(is_read)).then_some(Unread { written, origin, why, help })
}

fn of_option(reached: Reached, guard: &Guard, option: &str, origin: Origin) -> Option<Unread> {
    if guard.values.iter().chain(guard.idle).any(|known| *known == option) {
        return None;
    }
    let compact = option.replace([' ', '"', '\''], "").replace(':', "=");
    let meant = guard.values.iter().find(|known| is_slip(&compact, known))?;
    Some(Unread {
        written: option.to_owned(),
        origin,
        why: format!(
            "{} reads options to the letter, and ignores any other.",
            reached.unit.words.actor
        ),
        help: format!("Did you mean `{meant}`?"),
    })
}

/// A mark against pruning that is added to a live object which is never updated.
fn unapplied(reached: Reached, apply: &Apply) -> Option<Unread> {
    let was_unmarked =
        apply.old.is_some_and(|old| old.marks.keep.or(old.marks.keep_if_applied).is_none());
    let origin = apply.object.marks.keep_if_applied.filter(|_| was_unmarked)?;
    Some(Unread {
        written: "prune: disabled".to_owned(),
        origin,
        why: format!(
            "Another mark keeps {} from updating the live object, so this one never gets there.",
            reached.unit.words.actor
        ),
        help: "Take the other mark away until this one has been applied.".to_owned(),
    })
}
