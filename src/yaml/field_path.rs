//! The name of a field inside a document, such as `spec.containers[web].image`.

use std::fmt;

use super::Node;
use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldPath(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// A list item known by its `name`, which survives edits to its neighbours.
    Named(Text),
}

impl Step {
    pub fn key(&self) -> Option<&Text> {
        if let Self::Key(key) = self { Some(key) } else { None }
    }

    /// The step to a list item: by its name if it has one that may be shown.
    pub fn item(index: usize, item: &Node) -> Self {
        match item.get("name").and_then(Node::as_scalar) {
            Some(name) if !name.secret && !name.text.is_empty() => Self::Named(name.text.clone()),
            _ => Self::Index(index),
        }
    }
}

impl FieldPath {
    pub fn of_keys(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| Step::Key((*key).into())).collect())
    }

    /// Whether `prefix` is this field or one that holds it.
    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }
}

impl Node {
    /// The node at a field, if there is one.
    pub fn field(&self, field: &FieldPath) -> Option<&Self> {
        field.0.iter().try_fold(self, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().get(*index),
            Step::Named(name) => node.items().iter().find(|item| item.text_at(&["name"]) == name),
        })
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if key.contains('.') => write!(f, "[{key}]"),
            Step::Key(key) if depth == 0 => write!(f, "{key}"),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Named(name) => write!(f, "[{name}]"),
        })
    }
}
