//! What a build gives.

use std::sync::Arc;

use super::object::Id;
use super::{BuildError, Trace};
use crate::repo::{File, Origin};
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Build {
    pub result: Result<Vec<Built>, BuildError>,
    /// Also of a failed build, as far as it got.
    pub trace: Trace,
}

/// One object of the output. Scalars are as JSON would hold them: decimal numbers, `true`,
/// `false`, and no [`crate::yaml::Tag::Time`].
#[derive(Clone, Debug)]
pub struct Built {
    pub node: Node,
    /// Its name before the content hash was appended, if one was.
    pub unhashed_name: Option<Text>,
    /// The files that a generator made it from.
    pub generator_inputs: Vec<Arc<File>>,
    /// The patches applied to it, in order.
    pub patches: Vec<AppliedPatch>,
}

impl From<Node> for Built {
    fn from(node: Node) -> Self {
        let (unhashed_name, generator_inputs, patches) = Default::default();
        Self { node, unhashed_name, generator_inputs, patches }
    }
}

impl Built {
    /// The namespace that kustomize files it under; `None` for a type it knows to have none.
    pub fn effective_namespace(&self) -> Option<Text> {
        let id = Id::of(&self.node);
        (!id.is_cluster_scoped).then(|| id.view().namespace.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AppliedPatch {
    /// Its entry in a kustomization.
    pub entry: Origin,
    /// Its document, or its list of operations.
    pub text: Origin,
    pub is_merge: bool,
    pub in_component: bool,
}
