//! The values of a merge patch that its result does not have.

use super::items;
use crate::kube::ObjectId;
use crate::kustomize::patch::DIRECTIVE;
use crate::repo::Origin;
use crate::text::HashMap;
use crate::yaml::{Entry, FieldPath, Node, Step, Value};

#[derive(Clone, Debug)]
pub struct Unmet {
    pub object: ObjectId,
    pub field: FieldPath,
    /// Where the patch writes the value.
    pub origin: Origin,
    pub obstacle: Obstacle,
}

/// The quirk of kustomize that is in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// Items are merged by two keys, and only one side writes this second one.
    SecondKey(&'static str),
    /// `$patch: replace` at the top of an object, or in a keyed item, leaves the old content.
    Replace,
    /// An item lacks the key by which its list is merged.
    NoKey,
    /// Another item of the patch has the same key.
    SameKey,
}

pub fn of(patch: &Node, after: &Node) -> Vec<Unmet> {
    let mut search = Search { after, field: Vec::new() };
    search.node(patch, Some(after), None)
}

struct Search<'a> {
    after: &'a Node,
    field: Vec<Step>,
}

impl Search<'_> {
    fn node(
        &mut self,
        patch: &Node,
        result: Option<&Node>,
        obstacle: Option<Obstacle>,
    ) -> Vec<Unmet> {
        let obstacle = match patch.text_at(&[DIRECTIVE]) {
            "delete" => return Vec::new(),
            "replace" => Some(Obstacle::Replace),
            _ => obstacle,
        };
        match &patch.value {
            _ if patch.is_null() || result.is_some_and(|it| it.shares(patch)) => Vec::new(),
            Value::Scalar(_) if result.is_some_and(|it| it.written() == patch.written()) => vec![],
            Value::Scalar(_) => Vec::from_iter(obstacle.map(|obstacle| Unmet {
                object: ObjectId::of(self.after),
                field: FieldPath(self.field.clone()),
                origin: patch.origin,
                obstacle,
            })),
            Value::List(patches) => self.list(patches, result.map_or(&[], Node::items), obstacle),
            Value::Map(map) => {
                let mut found = Vec::new();
                for (ours, theirs) in Entry::join(&map.entries, result.map_or(&[], Node::entries)) {
                    let Some(ours) = ours.filter(|ours| self.is_value(&ours.key)) else { continue };
                    self.field.push(Step::Key(ours.key.clone()));
                    found.extend(self.node(&ours.value, theirs.map(|it| &it.value), obstacle));
                    self.field.pop();
                }
                found
            }
        }
    }

    fn list(
        &mut self,
        patches: &[Node],
        results: &[Node],
        obstacle: Option<Obstacle>,
    ) -> Vec<Unmet> {
        /// A port is there once for each protocol.
        const MOST_TRIED: usize = 4;
        fn key(item: &Node) -> (&str, &str) {
            items::merge_key(item).unwrap_or(("", item.written()))
        }
        // That two items share a key is only the last guess, which an inner list may better.
        let outer = obstacle.filter(|obstacle| *obstacle != Obstacle::SameKey);
        let mut by_key: HashMap<_, Vec<&Node>> = HashMap::default();
        results.iter().for_each(|item| by_key.entry(key(item)).or_default().push(item));
        let mut found = Vec::new();
        for (index, patch) in patches.iter().enumerate() {
            let tried: Vec<Option<&Node>> = match by_key.get(&key(patch)) {
                Some(namesakes) => namesakes.iter().copied().take(MOST_TRIED).map(Some).collect(),
                None => vec![None],
            };
            self.field.push(Step::item(index, patch));
            let outcomes = tried.into_iter().map(|result| {
                self.node(
                    patch,
                    result,
                    Some(outer.unwrap_or_else(|| obstacle_between(patch, result))),
                )
            });
            found.extend(outcomes.min_by_key(Vec::len).unwrap_or_default());
            self.field.pop();
        }
        found
    }

    /// Whether a key of the map at hand sets something, rather than saying what to patch and how.
    fn is_value(&self, key: &str) -> bool {
        match &self.field[..] {
            _ if key == DIRECTIVE => false,
            [] => !matches!(key, "apiVersion" | "kind"),
            [Step::Key(only)] if only == "metadata" => !matches!(key, "name" | "namespace"),
            _ => true,
        }
    }
}

fn obstacle_between(patch: &Node, result: Option<&Node>) -> Obstacle {
    let Some(result) = result else { return Obstacle::NoKey };
    let is_one_sided = |key: &&str| patch.get(key).is_some() != result.get(key).is_some();
    let second = ["protocol", "whenUnsatisfiable"].into_iter().find(is_one_sided);
    second.map_or(Obstacle::SameKey, Obstacle::SecondKey)
}
