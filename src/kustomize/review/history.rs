//! The patches that one object has got, in order.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Loss, Unmet, compare, unmet};
use crate::kustomize::AppliedPatch;
use crate::kustomize::object::IncludeScope;
use crate::yaml::Node;

/// How many of the latest patches keep the object as it was around them. Each copy may be as large
/// as the object, so an earlier patch keeps only its effect.
const WITH_STATES: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct History(Vec<Arc<Patched>>);

/// One patch applied to one object.
#[derive(Clone, Debug)]
pub struct Patched {
    pub applied: AppliedPatch,
    pub scope: IncludeScope,
    /// The merge document, or the list of operations.
    pub patch: Node,
    pub aim: Aim,
    record: Record,
}

#[derive(Clone, Debug)]
enum Record {
    States { before: Node, after: Node },
    Effect(Effect),
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub losses: Vec<Loss>,
    pub unmet: Vec<Unmet>,
}

/// How a patch chose its objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    ByName,
    /// By a kind, a namespace, labels and the like.
    Broad {
        conditions: usize,
        selected: usize,
    },
}

impl History {
    pub fn push(&mut self, patched: Patched) {
        if let Some(place) = self.0.len().checked_sub(WITH_STATES) {
            let old = Arc::make_mut(&mut self.0[place]);
            old.record = Record::Effect(old.effect().into_owned());
        }
        self.0.push(Arc::new(patched));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Patched> {
        self.0.iter().map(Arc::as_ref)
    }

    /// The latest patches, last first, each with the object before and after it.
    pub fn recent(&self) -> impl Iterator<Item = (&Patched, &Node, &Node)> + Clone {
        self.0.iter().rev().map_while(|patched| match &patched.record {
            Record::States { before, after } => Some((&**patched, before, after)),
            Record::Effect(_) => None,
        })
    }
}

impl Patched {
    pub fn new(
        applied: AppliedPatch,
        scope: IncludeScope,
        patch: Node,
        aim: Aim,
        [before, after]: [Node; 2],
    ) -> Self {
        Self { applied, scope, patch, aim, record: Record::States { before, after } }
    }

    pub fn effect(&self) -> Cow<'_, Effect> {
        match &self.record {
            Record::Effect(effect) => Cow::Borrowed(effect),
            Record::States { before, after } => Cow::Owned(Effect {
                losses: compare::losses(self, before, after),
                unmet: if self.applied.is_merge { unmet::of(&self.patch, after) } else { vec![] },
            }),
        }
    }
}

impl Aim {
    /// Whether a patch with this aim reads as an exception to one with the aim `rule`.
    pub fn is_narrower_than(self, rule: Self) -> bool {
        match (self, rule) {
            (_, Self::ByName) => false,
            (Self::ByName, _) => true,
            (
                Self::Broad { conditions, selected },
                Self::Broad { conditions: fewer, selected: more },
            ) => conditions > fewer || selected < more,
        }
    }
}
