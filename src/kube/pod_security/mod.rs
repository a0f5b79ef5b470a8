//! Pod Security admission: the level that a Namespace enforces, and where a pod falls short of it.

mod baseline;
mod restricted;

use super::checks::toolkit::{Field, Review};
use super::{Fault, ObjectId, Version};
use crate::repo::Origin;
use crate::yaml::Node;

const LEVEL_LABEL: &str = "pod-security.kubernetes.io/enforce";
const VERSION_LABEL: &str = "pod-security.kubernetes.io/enforce-version";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Baseline,
    Restricted,
}

#[derive(Clone, Copy, Debug)]
pub struct Enforcement {
    level: Level,
    /// The release whose rules hold; the newest if `None`.
    version: Option<Version>,
    /// The label that sets the level.
    pub origin: Origin,
}

/// A pod, or a template for one.
#[derive(Clone, Copy)]
struct Pod<'a> {
    metadata: Field<'a>,
    spec: Field<'a>,
    version: Option<Version>,
}

impl Enforcement {
    /// `None` if the Namespace is not known to hold any pod back.
    pub fn of(namespace: &Node, kube: Option<Version>) -> Option<Self> {
        let labels = namespace.at(&["metadata", "labels"])?;
        let level = match labels.text_at(&[LEVEL_LABEL]) {
            "baseline" => Level::Baseline,
            "restricted" => Level::Restricted,
            _ => return None,
        };
        let pinned = match labels.text_at(&[VERSION_LABEL]) {
            "" | "latest" => None,
            pinned => Some(pinned.parse().ok()?),
        };
        let version = pinned.into_iter().chain(kube).min();
        Some(Self { level, version, origin: labels.entry(LEVEL_LABEL)?.origin() })
    }

    pub fn level(&self) -> &'static str {
        match self.level {
            Level::Baseline => "baseline",
            Level::Restricted => "restricted",
        }
    }

    /// Why the pods of this object are refused.
    pub fn violations(&self, id: &ObjectId, object: &Node) -> Vec<Fault> {
        let Some(keys) = pod_template(id) else { return Vec::new() };
        let review = Review::new(object, object);
        let template = review.root().at(keys);
        let pod = Pod {
            metadata: template.get("metadata"),
            spec: template.get("spec"),
            version: self.version,
        };
        // Of two faults in one field the first is kept, and the stricter says what to write.
        if self.level == Level::Restricted {
            restricted::check(pod);
        }
        baseline::check(pod);
        review.finish()
    }
}

/// The keys that lead to the `metadata` and `spec` of the object's pods, if its kind has any.
pub fn pod_template(id: &ObjectId) -> Option<&'static [&'static str]> {
    match (id.group.as_str(), id.kind.as_str()) {
        ("", "Pod") => Some(&[]),
        ("apps", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
        | ("batch", "Job")
        | ("", "ReplicationController") => Some(&["spec", "template"]),
        ("batch", "CronJob") => Some(&["spec", "jobTemplate", "spec", "template"]),
        _ => None,
    }
}

impl<'a> Pod<'a> {
    /// Whether the rules are those of release 1.`minor` or later.
    fn since(self, minor: u32) -> bool {
        self.version.is_none_or(|version| version >= Version(1, minor))
    }

    fn containers(self) -> impl Iterator<Item = Field<'a>> {
        ["initContainers", "containers"].into_iter().flat_map(move |key| self.spec.get(key).items())
    }

    fn context(self) -> Field<'a> {
        self.spec.get("securityContext")
    }

    fn container_contexts(self) -> impl Iterator<Item = Field<'a>> {
        self.containers().map(|container| container.get("securityContext"))
    }

    /// The pod's `securityContext`, and that of each container.
    fn contexts(self) -> impl Iterator<Item = Field<'a>> {
        [self.context()].into_iter().chain(self.container_contexts())
    }

    /// Whether root in it may be nobody on the node, which later releases allow for.
    fn may_have_own_users(self) -> bool {
        let host_users = self.spec.get("hostUsers");
        self.since(35) && (host_users.is_false() || host_users.is_unknown())
    }
}

/// Set, and to more than null.
fn is_given(field: Field) -> bool {
    field.node().is_some_and(|node| !node.is_null())
}
