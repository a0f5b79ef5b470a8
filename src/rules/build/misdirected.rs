//! An override that hits something other than it was written for. These are reported as
//! `patch-conflict`.

use crate::kube::ObjectId;
use crate::kustomize::{LostPin, Overreach, Pick, Trace};
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet, Text};

pub(super) fn check<'a>(subject: &Subject<'a>, reached: Reached<'a>) -> Vec<Draft<'a>> {
    let trace = &reached.unit.render.trace;
    let earlier = reached.plan.base.map(|unit| &unit.render.trace);
    let mut drafts = moved_items(subject, reached, earlier);

    // A patch that has long been applied to several objects is meant for them.
    let general = earlier.iter().flat_map(|trace| &trace.overreaches);
    let general: HashSet<_> = general.map(|overreach| &overreach.named).collect();
    for overreach in trace.overreaches.iter().filter(|it| !general.contains(&it.named)) {
        drafts.extend(overreach.others.iter().map(|other| too_wide(reached, overreach, other)));
    }

    let is_used =
        |pin: &&LostPin| trace.selections.iter().any(|it| it.entry == pin.by && it.matched);
    drafts.extend(trace.lost_pins.iter().filter(is_used).map(|pin| unpinned(reached, pin)));
    drafts
}

/// A number in a JSON patch that means another item than it did before a merge patch, or before
/// the change.
fn moved_items<'a>(
    subject: &Subject,
    reached: Reached<'a>,
    earlier: Option<&Trace>,
) -> Vec<Draft<'a>> {
    let key = |pick: &Pick| {
        let file = subject.lines.file(pick.origin).map(|file| file.path.clone());
        (pick.object.clone(), file, pick.path.clone(), pick.field.0.len())
    };
    let mut before: HashMap<_, Vec<&Text>> = HashMap::default();
    for pick in earlier.iter().flat_map(|trace| &trace.review().picks) {
        before.entry(key(pick)).or_default().push(&pick.item);
    }
    let draft = |pick: &Pick| {
        let (meant, by) = match &pick.displacement {
            Some(displacement) => (&displacement.item, Some(displacement.by)),
            None if subject.lines.touches(pick.origin) => return None,
            None => (before.get(&key(pick)).filter(|items| !items.contains(&&pick.item))?[0], None),
        };
        Some(moved(reached, pick, meant, pick.index_of(meant)?, by))
    };
    reached.unit.render.trace.review().picks.iter().filter_map(draft).collect()
}

fn moved<'a>(
    reached: Reached<'a>,
    pick: &Pick,
    meant: &str,
    now: usize,
    by: Option<Origin>,
) -> Draft<'a> {
    let Pick { object, field, index, item, .. } = pick;
    let mover = if by.is_some() { "an earlier merge patch" } else { "this change" };
    let message = format!(
        "This JSON patch is for item {index} of `{field}` in {}. That was `{meant}`, but {mover} \
         moves it, so the patch hits `{item}`.",
        object.in_words()
    );
    let help = format!(
        "`{meant}` is now item {now}. Correct the number, or use a merge patch, which finds an item \
         by its name. If `{item}` is meant, say so with a `test` operation before this one."
    );
    let draft = reached.draft(message).at(pick.origin, "hits another item").help(help);
    let draft = draft.related(by, "kustomize puts the items of this patch first");
    draft.about(object.clone()).detail(format_args!("{field} {meant} {item}"))
}

fn too_wide<'a>(reached: Reached<'a>, overreach: &Overreach, other: &ObjectId) -> Draft<'a> {
    let Overreach { target, name, named, .. } = overreach;
    let message = format!(
        "This patch names {}, but its target does not, so it is applied to {} too.",
        named.in_words(),
        other.in_words()
    );
    let help = format!(
        "Add `name: {}` to the target. If the patch is for all of them, give it a name that none \
         has, such as `all`.",
        named.name
    );
    let draft = reached.draft(message).at(*target, "selects every name").help(help);
    draft.related(*name, "a target overrides this name").about(other.clone()).detail(named)
}

fn unpinned<'a>(reached: Reached<'a>, LostPin { image, key, origin, by }: &LostPin) -> Draft<'a> {
    let message = format!(
        "This release of {} puts this entry in the place of the kustomization's entry for \
         `{image}`, so the `{key}` there is lost.",
        reached.unit.words.actor
    );
    let draft = reached.draft(message).at(*by, "replaces the whole entry");
    let draft = draft.related(*origin, "this is lost").help(format!("Write `{key}` here too."));
    draft.detail(format_args!("{image} {key}"))
}
