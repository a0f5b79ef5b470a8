//! A value that is written, and that no unit's output has. These are reported as `ignored-field`.

use std::sync::OnceLock;

use crate::kustomize::{Accident, Loss, Obstacle, Unmet};
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::HashSet;
use crate::yaml::Node;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let lost_edits = LostEdits::new(subject);
    let mut drafts = Vec::new();
    for reached in super::built(subject) {
        let review = reached.unit.render.trace.review();
        // One cause loses many values, and the first speaks for them.
        let mut told = HashSet::default();
        for loss in &review.losses {
            let edit = lost_edits.in_loss(loss).filter(|_| told.insert((&loss.object, loss.cause)));
            drafts.extend(edit.map(|edit| overwritten(reached, loss, edit)));
        }
        // `patch-drops` says more of an item without its key.
        let dropping = review.losses.iter().filter(|loss| loss.accident == Some(Accident::BadKey));
        let mut told: HashSet<_> = dropping.map(|loss| (&loss.object, Obstacle::NoKey)).collect();
        for unmet in &review.unmet {
            if lost_edits.reaches_nothing(unmet.origin)
                && told.insert((&unmet.object, unmet.obstacle))
            {
                drafts.push(not_applied(reached, unmet));
            }
        }
    }
    drafts
}

/// Tells whether what one unit loses reaches the output of another.
pub(super) struct LostEdits<'s, 'a> {
    subject: &'s Subject<'a>,
    outputs: OnceLock<Outputs<'a>>,
}

struct Outputs<'a> {
    /// Where each value of each object of the head is written.
    origins: HashSet<Origin>,
    /// The files of units that are not built, which might have anything of theirs.
    untried: HashSet<&'a str>,
}

impl<'s, 'a> LostEdits<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>) -> Self {
        Self { subject, outputs: OnceLock::new() }
    }

    /// A value that the change writes, and that a patch which it leaves alone takes away again.
    pub fn in_loss<'l>(&self, loss: &'l Loss) -> Option<&'l Node> {
        let lines = self.subject.lines;
        // A new file often has a placeholder for what a patch is known to write anew.
        let base = lines.comparison.base.as_ref()?;
        let is_new_file = base.entry(&lines.file(loss.old.origin)?.path).is_none();
        if is_new_file && loss.accident == Some(Accident::LeftOut) && !loss.is_additive() {
            return None;
        }
        let mut edits = loss.old.scalars().filter(|value| lines.touches_within(value.origin));
        let edit = edits.find(|edit| self.reaches_nothing(edit.origin))?;
        (!lines.touches(loss.cause)).then_some(edit)
    }

    fn reaches_nothing(&self, origin: Origin) -> bool {
        let outputs = self.outputs.get_or_init(|| {
            let units = || self.subject.plan.head.units();
            let objects = units().flat_map(|unit| &unit.render.objects);
            let unbuilt = units().filter(|unit| !unit.render.is_built());
            Outputs {
                origins: objects.flat_map(|it| it.node.scalars()).map(|it| it.origin).collect(),
                untried: unbuilt.flat_map(|it| &it.render.reads).map(|it| it.as_str()).collect(),
            }
        });
        let file = self.subject.lines.file(origin);
        file.is_some_and(|file| !outputs.untried.contains(file.path.as_str()))
            && !outputs.origins.contains(&origin)
    }
}

fn overwritten<'a>(reached: Reached<'a>, loss: &Loss, edit: &Node) -> Draft<'a> {
    let (lost, object) = (loss.what(), loss.object.in_words());
    let message = format!(
        "This edit reaches no output: a patch replaces what holds it, so {object} loses {lost}."
    );
    let help = "Make the edit in the patch too, or have the patch add its part and leave the rest: \
                a JSON patch can add one item, with a path that ends in `/-`, or one key.";
    let value = edit.as_scalar().map_or("", |scalar| scalar.shown());
    let draft = reached.draft(message).at(edit.origin, "has no effect").help(help);
    let draft = draft.related(loss.cause, "this replaces it").about(loss.object.clone());
    draft.detail(format_args!("{lost} {value}"))
}

fn not_applied<'a>(reached: Reached<'a>, unmet: &Unmet) -> Draft<'a> {
    let Unmet { object, field, origin, obstacle } = unmet;
    let (why, help) = match obstacle {
        Obstacle::SecondKey(key) => (
            format!(
                "only one of the two writes the item's `{key}`, so kustomize leaves it as it is"
            ),
            format!("Write `{key}` in both the patch and the object, or in neither."),
        ),
        Obstacle::Replace => (
            "kustomize keeps the old content where an object or a keyed item has `$patch: replace`"
                .into(),
            "Remove the directive and set unwanted fields to `null`, or use a JSON patch.".into(),
        ),
        Obstacle::NoKey => (
            "an item lacks the key by which kustomize merges the list".into(),
            "Give each item its key, such as `name`, in the right case.".into(),
        ),
        Obstacle::SameKey => (
            "another item of the patch has the same key, and kustomize takes only one".into(),
            "Make one item of the two.".into(),
        ),
    };
    let message = format!("This patch does not set `{field}` of {}: {why}.", object.in_words());
    reached
        .draft(message)
        .at(*origin, "has no effect")
        .help(help)
        .about(object.clone())
        .detail(field)
}
