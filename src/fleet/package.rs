//! What only a unit that is rendered from a chart has.

use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::text::{HashMap, Text};

/// A chart's objects stand on no line of the repository, so their render says what is down to which.
#[derive(Default)]
pub struct Attribution {
    /// For each object that only the base has, the edit that takes it out.
    pub dropped_by: HashMap<ObjectId, Origin>,
    pub unused: Vec<UnusedValue>,
}

/// A key of the values that has no effect.
pub struct UnusedValue {
    pub path: Vec<Text>,
    pub origin: Origin,
    /// The path that it may be meant for.
    pub near: Option<Text>,
    /// The base's chart used it.
    pub was_used: bool,
}

/// A change of identity, for which all that the unit has applied is deleted before it is applied anew.
#[derive(Clone)]
pub struct Reinstall {
    /// Such as "release name".
    pub what: &'static str,
    pub old: Text,
    pub new: Text,
    pub origin: Origin,
    pub help: &'static str,
}
