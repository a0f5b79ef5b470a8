//! What a change does around the releases that it leaves alone.

use super::change::Pair;
use super::release::Release;
use super::values::Values;
use crate::fleet::{Cluster, Object, Unit};
use crate::kube::{self, ObjectId};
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
    /// `releases` are those that change.
    pub fn of(base: &Cluster, head: &Cluster, releases: &[Pair]) -> Self {
        let old = objects(edited(base, head).chain(releases.iter().flat_map(|(old, _)| old)));
        let new = objects(edited(head, base).chain(releases.iter().flat_map(|(_, new)| new)));
        let is_edited =
            |object: &&&Object| old.get(&object.id).is_none_or(|old| !old.has_body_of(object));
        let mut groups: HashSet<Text> =
            new.values().filter(is_edited).map(|at| at.id.group.clone()).collect();
        groups.retain(|group| !kube::is_built_in(group) && !group.ends_with(".toolkit.fluxcd.io"));
        if !groups.is_empty() {
            let all = head.objects().map(|(_, object)| object).chain(new.values().copied());
            for crd in all.filter(|object| object.id.kind == "CustomResourceDefinition") {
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

type Objects<'a> = HashMap<&'a ObjectId, &'a Object>;

fn edited<'a>(ours: &'a Cluster, theirs: &Cluster) -> impl Iterator<Item = &'a Unit> {
    ours.units
        .iter()
        .filter(|unit| theirs.unit(&unit.name).is_none_or(|other| !other.is_same(unit)))
}

fn objects<'a>(units: impl Iterator<Item = &'a Unit>) -> Objects<'a> {
    units.flat_map(|unit| &unit.render.objects).map(|object| (&object.id, object)).collect()
}

fn only_in(ours: &Objects, theirs: &Objects, kinds: &[&str]) -> HashSet<(Text, Text)> {
    let named =
        ours.values().filter(|object| object.unhashed_name.is_none()).map(|object| &object.id);
    let ids = named.filter(|id| kinds.contains(&id.kind.as_str()) && !theirs.contains_key(id));
    ids.map(|id| (id.namespace.clone(), id.name.clone())).collect()
}
