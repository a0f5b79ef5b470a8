//! What force deletes, in either run of a unit, and whether it comes back.

use super::{Apply, Block, Effect, UnitPlan, When};
use crate::kube::ObjectId;
use crate::text::HashSet;

#[derive(Clone, Copy)]
pub struct Forced<'p, 'a> {
    pub apply: &'p Apply<'a>,
    pub when: When<'a>,
    /// It is created again, by the same run or the next.
    pub returns: bool,
}

impl<'a> UnitPlan<'a> {
    pub fn forced(&self) -> impl Iterator<Item = Forced<'_, 'a>> {
        let is_forced = |apply: &&Apply| matches!(apply.effect, Effect::Recreate | Effect::Destroy);
        // Force deletes during the dry run, which a refusal elsewhere in the stage does not undo.
        let is_cut_short = |block: Option<Block>, apply: &Apply| {
            block.is_some_and(|at| matches!(at, Block::Refused(_)) && at.holds_back(apply.object))
        };
        let own = self.applies.iter().filter(is_forced).map(move |apply| {
            let when = match self.block {
                Some(Block::Refused(refused) | Block::Fails(refused))
                    if apply.object.marks.stage <= refused.marks.stage =>
                {
                    When::Next
                }
                block => block.into(),
            };
            let returns = apply.effect == Effect::Recreate
                && !(when.is_at_once() && is_cut_short(self.block, apply));
            Forced { apply, when, returns }
        });
        let mut all: Vec<Forced> = own.collect();
        let early = self.early.as_ref();
        if let Some(early) = early.filter(|at| matches!(at.block, None | Some(Block::Refused(_)))) {
            let is_mended = self.head.is_some() && self.block.is_none();
            let forced = early.applies.iter().filter(is_forced).map(|apply| {
                let returns = apply.effect == Effect::Recreate && !is_cut_short(early.block, apply);
                Forced { apply, when: When::Early(early.lag), returns: returns || is_mended }
            });
            all.extend(forced);
            all.sort_by_key(|forced| !forced.when.is_at_once());
            let mut seen: HashSet<&ObjectId> = HashSet::default();
            all.retain(|forced| seen.insert(&forced.apply.id));
        }
        all.into_iter()
    }
}
