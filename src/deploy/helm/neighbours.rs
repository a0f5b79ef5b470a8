//! What a change does around the releases that it leaves alone.

use super::release::Release;
use super::values::Values;
use crate::fleet::{Cluster, Object, Unit};
use crate::kube;
use crate::text::{HashMap, HashSet, Text};

/// What a chart's pods may need, and what a chart may name after its release.
const NEEDED: [&str; 4] = ["ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount"];
const OWNED: [&str; 7] = [
    "DaemonSet",
    "Deployment",
    "Ingress",
    "PersistentVolumeClaim",
    "Service",
    "ServiceAccount",
    "StatefulSet",
];

pub struct Neighbours {
    /// The namespaces and names of such objects.
    deleted: HashSet<(Text, Text)>,
    added: HashSet<(Text, Text)>,
    /// The API groups of the edited custom resources that the repository has no CRD of.
    pub groups: HashSet<Text>,
}

impl Neighbours {
    pub fn of(base: &Cluster, head: &Cluster) -> Self {
        let [old, new] = [(base, head), (head, base)].map(|(ours, theirs)| {
            let is_edited =
                |unit: &&Unit| theirs.unit(&unit.name).is_none_or(|at| !at.is_same(unit));
            let objects = ours.units.iter().filter(is_edited).flat_map(|unit| &unit.render.objects);
            objects.map(|object| (&object.id, object)).collect::<HashMap<_, _>>()
        });
        let only_in =
            |ours: &HashMap<&kube::ObjectId, &Object>, theirs: &HashMap<_, _>, kinds: &[&str]| {
                let is_meant =
                    |at: &&&Object| at.unhashed_name.is_none() && kinds.contains(&&*at.id.kind);
                let ids = ours.values().filter(is_meant).map(|object| &object.id);
                let ids = ids.filter(|id| !theirs.contains_key(*id));
                ids.map(|id| (id.namespace.clone(), id.name.clone())).collect()
            };
        let edited =
            new.values().filter(|at| old.get(&at.id).is_none_or(|old| old.node != at.node));
        let mut groups: HashSet<Text> = edited.map(|object| object.id.group.clone()).collect();
        groups.retain(|group| !kube::is_built_in(group) && !group.ends_with(".toolkit.fluxcd.io"));
        if !groups.is_empty() {
            for (_, crd) in
                head.objects().filter(|(_, at)| at.id.kind == "CustomResourceDefinition")
            {
                groups.remove(crd.node.text_at(&["spec", "group"]));
            }
        }
        Self { deleted: only_in(&old, &new, &NEEDED), added: only_in(&new, &old, &OWNED), groups }
    }

    /// Whether the release's values name something that is deleted, or its own name is taken.
    pub fn concern(&self, release: &Release) -> bool {
        let (namespace, name) = (release.namespace().value, release.short_name());
        let is_deleted = |name: &Text| self.deleted.contains(&(namespace.clone(), name.clone()));
        self.added.contains(&(namespace.clone(), name))
            || !self.deleted.is_empty()
                && Values::of(release).merged.any_scalar(&|scalar| is_deleted(&scalar.text))
    }
}
