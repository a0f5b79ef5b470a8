//! Answers look-ups while a cluster is still being walked, and remembers what it answered.
//!
//! A unit may need an object that a later one applies. So a walk guesses from the walk before it,
//! and is right once every answer agrees with the catalog that it ends with.

use crate::fleet::Catalog;
use crate::kube::ObjectId;
use crate::yaml::Node;

#[derive(Default)]
pub struct Lookups {
    pub(super) current: Catalog,
    previous: Catalog,
    answers: Vec<(ObjectId, Option<Node>)>,
}

impl Lookups {
    pub(super) fn after(previous: Catalog) -> Self {
        Self { previous, ..Self::default() }
    }

    pub fn get(&mut self, id: &ObjectId) -> Option<Node> {
        let answer = self.previous.get(id).or_else(|| self.current.get(id)).cloned();
        self.answers.push((id.clone(), answer.clone()));
        answer
    }

    /// An object that was not what the walk took it to be.
    pub(super) fn unsettled(&self) -> Option<&ObjectId> {
        let wrong =
            self.answers.iter().find(|(id, answer)| self.current.get(id) != answer.as_ref());
        wrong.map(|(id, _)| id)
    }
}
