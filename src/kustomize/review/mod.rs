//! What a build's patches did that their authors may not have meant. Worked out on demand, from
//! the history of each object.

mod cause;
mod compare;
mod history;
mod items;
mod loss;
mod overreach;
mod overwrites;
mod picks;
mod unmet;

pub(super) use history::{Aim, History, Patched};
pub use loss::{Accident, Loss};
pub use overreach::Overreach;
pub use overwrites::Overwrite;
pub use picks::Pick;
pub use unmet::{Obstacle, Unmet};

#[derive(Clone, Debug, Default)]
pub struct Review {
    /// Where sibling patches or components undo each other.
    pub overwrites: Vec<Overwrite>,
    /// What a patch removed without asking to. Each has an [`Accident`].
    pub losses: Vec<Loss>,
    /// What a merge patch writes, and its result does not have.
    pub unmet: Vec<Unmet>,
    /// The list items that JSON patches address by number.
    pub picks: Vec<Pick>,
}

impl Review {
    pub(super) fn of(histories: &[History]) -> Self {
        let mut review = Self::default();
        for history in histories {
            let mut siblings = overwrites::Siblings::default();
            for patched in history.iter() {
                let effect = patched.effect();
                let overwrites = siblings.undone_by(patched, &effect.losses);
                // One fault is one finding, and a conflict says more than a loss.
                let is_conflict = !overwrites.is_empty();
                let accidents = effect.losses.iter().filter(|loss| loss.accident.is_some());
                review.losses.extend(accidents.filter(|_| !is_conflict).cloned());
                review.overwrites.extend(overwrites);
                review.unmet.extend_from_slice(&effect.unmet);
            }
            review.picks.extend(picks::of(history));
        }
        review
    }
}
