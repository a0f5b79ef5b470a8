//! A new object goes into a namespace that nothing creates. Part of `missing-namespace`.

use std::cell::LazyCell;

use super::neighbours::Neighbours;
use crate::fleet::{Cluster, Object, Role, Unit};
use crate::kube::{ObjectId, Scope};
use crate::outcome::Severity;
use crate::plan::{Apply, ClusterPlan, Supply};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::{HashSet, Text};
use crate::yaml::Node;

const BUILT_IN: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

/// By destination and name.
type Namespaces<'a> = HashSet<(&'a Text, &'a str)>;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let others = Neighbours::new(subject.plan.head);
    subject.plan.clusters.iter().flat_map(|cluster| in_cluster(cluster, &others)).collect()
}

fn in_cluster<'a>(cluster: &'a ClusterPlan<'a>, others: &Neighbours) -> Vec<Draft<'a>> {
    let Some(base) = cluster.base.filter(|base| base.entry.is_some()) else { return Vec::new() };
    let (was_used, was_made) = (LazyCell::new(|| used(base)), LazyCell::new(|| made(base)));
    let (is_made, supply) =
        (LazyCell::new(|| made(cluster.head)), LazyCell::new(|| Supply::new(cluster.head)));
    let declares_all = LazyCell::new(|| {
        let homes = base.units.iter().filter(|unit| unit.parent.is_none()).filter_map(Unit::id);
        let homes: HashSet<&str> = homes.map(|id| id.namespace.as_str()).chain(BUILT_IN).collect();
        let mut others = was_used.iter().filter(|(_, name)| !homes.contains(name)).peekable();
        others.peek().is_some() && others.all(|namespace| was_made.contains(namespace))
    });
    let mut seen = HashSet::default();
    let mut drafts = Vec::new();
    for plan in
        cluster.units.iter().filter(|plan| plan.unit.render.is_exact() && !plan.has_unknown_past)
    {
        for (apply, written) in
            plan.applies.iter().filter_map(|apply| Some((apply, newly_named(apply)?)))
        {
            let key @ (destination, name) =
                (plan.unit.destination(), written.as_str().unwrap_or_default());
            let is_there = |all: &Namespaces| all.contains(&key);
            if name.is_empty()
                || BUILT_IN.contains(&name)
                || !seen.insert(key)
                || is_there(&is_made)
                || is_there(&was_used)
                || is_there(&was_made)
            {
                continue;
            }
            let id = ObjectId::new("", "Namespace", "", name);
            let hint = match supply.under_near_name(destination, &id) {
                _ if supply.may_have(destination, &id) || supply.is_mentioned(&id, &apply.id) => {
                    continue;
                }
                Some(near) => format!("Did you mean `{}`?", near.name),
                None if *declares_all => {
                    "Git has all the others, so add this Namespace too.".to_owned()
                }
                None => match others.having(destination, &id) {
                    Some(other) => format!("`{other}` has it, so add it to this cluster too."),
                    None => continue,
                },
            };
            let message = format!(
                "{} needs the namespace `{name}`, which nothing in git creates. The API server \
                 refuses all that goes there.",
                apply.id.in_words()
            );
            let draft =
                Reached { cluster, plan }.draft(message).at(written.origin, "no such Namespace");
            let draft = draft.help(hint + " If it is made outside this repository, all is well.");
            drafts.push(draft.severity(Severity::Warning).detail(&id).about(id));
        }
    }
    drafts
}

/// Where it names a namespace that it did not need in the base.
fn newly_named<'a>(apply: &Apply<'a>) -> Option<&'a Node> {
    let written = namespace_of(apply.object).filter(|_| apply.scope == Some(Scope::Namespaced))?;
    let is_new = apply.old.is_none_or(|old| namespace_of(old) != Some(written));
    (is_new && !written.is_unknown() && apply.object.marks.skip.is_none()).then_some(written)
}

/// That of a release is the one that it installs into.
fn namespace_of(Object { id, node, .. }: &Object) -> Option<&Node> {
    let is_local_release = id.is_helm_release() && node.at(&["spec", "kubeConfig"]).is_none();
    let target = is_local_release.then(|| node.at(&["spec", "targetNamespace"])).flatten();
    target.or_else(|| node.at(&["metadata", "namespace"]))
}

fn used(cluster: &Cluster) -> Namespaces<'_> {
    let named = cluster.objects().flat_map(|(unit, object)| {
        let names = [namespace_of(object).and_then(Node::as_str), Some(&object.id.namespace)];
        names.into_iter().flatten().map(|name| (unit.destination(), name))
    });
    named.filter(|(_, name)| !name.is_empty() && !name.contains("${")).collect()
}

fn made(cluster: &Cluster) -> Namespaces<'_> {
    let by_objects = cluster.objects().filter_map(|(unit, object @ Object { id, node, .. })| {
        let creates = || node.at(&["spec", "install", "createNamespace"])?.as_bool();
        let name = match id.kind.as_str() {
            "Namespace" | "Project" | "SubnamespaceAnchor" => id.name.as_str(),
            _ if id.is_helm_release() && creates()? => namespace_of(object)?.as_str()?,
            _ => return None,
        };
        Some((unit.destination(), name))
    });
    let by_units = cluster
        .units
        .iter()
        .filter(|unit| unit.policy.creates_namespace || !unit.render.is_complete());
    let by_units = by_units.filter_map(|unit| {
        Some((unit.destination(), unit.setting(Role::Namespace)?.value.as_str()?))
    });
    by_objects.chain(by_units).collect()
}
