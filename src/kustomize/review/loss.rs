//! A value that a patch changed or removed.

use super::items;
use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::yaml::{FieldPath, Node, Step};

/// Lists that people expect a patch to add to: those that a Deployment merges by key, wherever they
/// stand, and those whose items have nothing to do with each other.
pub const ADDITIVE: [&str; 15] = [
    "containers",
    "initContainers",
    "env",
    "volumes",
    "volumeMounts",
    "imagePullSecrets",
    "envFrom",
    "tolerations",
    "patches",
    "components",
    "postRenderers",
    "substituteFrom",
    "valuesFrom",
    "dependsOn",
    "healthChecks",
];

#[derive(Clone, Debug)]
pub struct Loss {
    /// As the patch found it.
    pub object: ObjectId,
    /// For a list's item, that of the list.
    pub field: FieldPath,
    pub old: Node,
    pub(super) is_item: bool,
    /// The part of the patch that did it.
    pub cause: Origin,
    /// Whether one scalar took the place of another.
    pub is_override: bool,
    pub accident: Option<Accident>,
}

impl Loss {
    /// Whether it is, or is in, something that people expect a patch to add to.
    pub fn is_additive(&self) -> bool {
        let mut keys = self.field.0.iter().filter_map(Step::key);
        keys.any(|key| key == "postBuild" || ADDITIVE.contains(&key.as_str()))
    }

    /// What is lost, in words.
    pub fn what(&self) -> String {
        match (items::shown_name(&self.old), self.is_item) {
            (Some(item), true) => format!("`{}[{item}]`", self.field),
            (None, true) => format!("an item of `{}`", self.field),
            (_, false) => format!("`{}`", self.field),
        }
    }
}

/// How something came to be removed by a patch that does not name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accident {
    /// The list is merged by a key that an item lacks, or that two items share.
    BadKey,
    /// The patch is written as if the list were merged, and it is replaced.
    NotMerged,
    /// The same, and the patch has a `$patch: delete`, which means nothing there.
    DeleteNotUnderstood,
    /// The patch means to write a list or a map anew, and its copy lacks this.
    LeftOut,
}
