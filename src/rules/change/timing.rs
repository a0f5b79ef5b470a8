//! When a deletion happens and how sure it is, in words.

use crate::fleet::{Switch, Words};
use crate::plan::{Block, Doubt, Lag, Removal, When};
use crate::rules::Draft;
use crate::rules::subject::Reached;
use crate::rules::wording;

/// Who acts and when, as the start of a sentence that goes on with a verb.
pub fn will(reached: Reached, when: When) -> String {
    let Words { noun, actor, will, .. } = reached.unit.words;
    let once = match when {
        When::Early(_) => return (*will).to_owned(),
        When::Next | When::After(Block::Suspended) => {
            return wording::will(reached.unit).to_owned();
        }
        When::After(Block::Paused(unit)) => format!("{} is resumed", unit.title()),
        When::After(Block::Stalled) => format!("the {noun} can run"),
        When::After(Block::WaitsFor(unit)) => format!("{} no longer fails", unit.title()),
        When::After(Block::Denied) => "its project allows it".to_owned(),
        When::After(Block::BuildFails) => format!("the {noun} builds"),
        When::After(
            Block::Refused(object)
            | Block::Fails(object)
            | Block::Rejected(object)
            | Block::Encrypted(object),
        ) => {
            format!("{} is accepted", object.id.in_words())
        }
    };
    format!("Once {once}, {actor} will")
}

/// The same, where what it does is to prune.
pub fn will_prune(reached: Reached, when: When, prune: Switch) -> String {
    match prune {
        Switch::Unknown => reached.unit.words.will_if_it_prunes.to_owned(),
        Switch::On(_) | Switch::Off => will(reached, when),
    }
}

impl<'a> Draft<'a> {
    /// Adds when a removal falls and what is in doubt. It comes last, since either may change the help.
    pub(super) fn qualified(self, removal: &Removal<'a>) -> Self {
        let marks = removal.object.marks;
        let draft = match marks.is_created_once || marks.skip.is_some() {
            true => {
                let protect = self.unit.words.protect;
                self.help(format!(
                    "To keep it, first {protect}, and take away the mark that keeps it from being \
                     updated. Then remove or move it in a later change."
                ))
            }
            false => self,
        };
        draft.falling(removal.when, "prune").doubting(removal.doubt)
    }

    /// Says what follows from the run in which the deletion falls. `setting` is what must be off
    /// before an early run is harmless.
    pub(super) fn falling(self, when: When<'a>, setting: &str) -> Self {
        let Words { noun, actor, .. } = self.unit.words;
        let why = match when {
            When::Next => return self,
            When::After(block) => {
                let held_up_by = match block.seen_from_behind(self.unit) {
                    Block::WaitsFor(unit) => Some(unit),
                    _ => None,
                };
                let help = format!(
                    "{} What you merge first counts only once it is applied, which it is not while this waits.",
                    self.help
                );
                return Self { held_up_by, help, ..self };
            }
            When::Early(Lag::Race) => format!(
                "This is a race, which the old spec normally wins: the {noun} builds the commit \
                 before its parent has updated or deleted it."
            ),
            When::Early(Lag::OpenRace) => format!(
                "This is a race: it happens if the {noun} builds the commit before its parent has \
                 updated or deleted it."
            ),
            When::Early(Lag::OwnParent) => {
                format!(
                    "The {noun} applies itself, so it builds the commit with its old spec first."
                )
            }
            When::Early(Lag::Blocked(parent)) => format!(
                "The {noun} runs on with its old spec, since {} is held up.",
                parent.title()
            ),
        };
        self.adding(&why).help(format!(
            "Use two merges. First turn `{setting}` off on this {noun}, and change nothing else. \
             Once {actor} has applied that, merge the rest."
        ))
    }

    /// Says why the repository does not prove the deletion, if it does not.
    pub(super) fn doubting(self, doubt: Option<Doubt>) -> Self {
        let Some(doubt) = doubt else { return self };
        self.adding(match doubt {
            Doubt::Supplied => "It stays only if a part that was not rendered now supplies it.",
            Doubt::Scope => "It stays only if its kind has no namespaces, which is not known.",
            Doubt::Edited => "A part that was not rendered may protect or supply it, which is not known.",
            Doubt::Mark => {
                "It is marked against pruning, but also never to be updated, so the mark counts \
                 only if it was applied before that."
            }
            Doubt::Selection => {
                "It stays only where the new settings select the same as the old, which is not known."
            }
            Doubt::Pruning => "That happens once someone prunes or deletes it, which git does not show.",
            Doubt::Past => "The base does not build, so git does not prove that it is live.",
        })
    }

    pub(super) fn adding(self, sentence: &str) -> Self {
        Self { message: format!("{} {sentence}", self.message.trim_end()), ..self }
    }
}
