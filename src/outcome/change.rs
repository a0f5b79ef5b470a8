//! What happens to one object in one cluster.

use serde::Serialize;

use super::UnitName;
use crate::kube::ObjectId;
use crate::yaml::FieldPath;

/// In the order that a plan lists them: the most destructive first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Delete,
    Recreate,
    Orphan,
    Blocked,
    Create,
    Update,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub unit: UnitName,
    pub unit_kind: &'static str,
    /// `false` for a folder beside known clusters, none of which applies it.
    pub is_applied: bool,
    pub object: ObjectId,
    pub action: Action,
    /// A few words on why, where the action alone does not say: "its Namespace is deleted".
    pub cause: Option<String>,
    /// What differs in an object that both sides have. Filled only when a diff was asked for.
    pub fields: Vec<FieldChange>,
    pub versions: Vec<VersionChange>,
}

/// A changed field that says which version of something to run.
#[derive(Clone, Debug)]
pub struct VersionChange {
    pub artifact: Artifact,
    pub name: String,
    /// An index into the change's `fields`.
    pub field: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Artifact {
    Chart,
    Image,
    /// A repository of manifests.
    Source,
}

/// Values are YAML text, perhaps of several lines, with those of Secrets already hidden.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldChange {
    pub field: FieldPath,
    pub before: Option<String>,
    pub after: Option<String>,
}
