//! The ConfigMaps, Secrets, claims and ServiceAccounts that an object cannot run without.

use super::{Object, Reference};
use crate::yaml::Node;

/// Where a reference stands, the key of its name, and the kind it names. A list on the way stands
/// for each of its items.
type Place = (&'static [&'static str], &'static str, &'static str);

const IN_POD: [Place; 7] = [
    (&[], "serviceAccountName", "ServiceAccount"),
    (&["imagePullSecrets"], "name", "Secret"),
    (&["volumes", "configMap"], "name", "ConfigMap"),
    (&["volumes", "secret"], "secretName", "Secret"),
    (&["volumes", "persistentVolumeClaim"], "claimName", "PersistentVolumeClaim"),
    (&["volumes", "projected", "sources", "configMap"], "name", "ConfigMap"),
    (&["volumes", "projected", "sources", "secret"], "name", "Secret"),
];

const IN_CONTAINER: [Place; 4] = [
    (&["envFrom", "configMapRef"], "name", "ConfigMap"),
    (&["envFrom", "secretRef"], "name", "Secret"),
    (&["env", "valueFrom", "configMapKeyRef"], "name", "ConfigMap"),
    (&["env", "valueFrom", "secretKeyRef"], "name", "Secret"),
];

pub fn needs(object: &Object) -> Vec<Reference> {
    let Object { id, node, .. } = object;
    let pod: &[&str] = match (id.group.as_str(), id.kind.as_str()) {
        ("", "Pod") => &["spec"],
        ("apps", _) | ("batch", "Job") | ("", "ReplicationController") => {
            &["spec", "template", "spec"]
        }
        ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template", "spec"],
        _ if id.is_helm_release() => {
            let sources = reach(node, &["spec", "valuesFrom"]).into_iter();
            return sources
                .map(|source| Reference::new(source, "", source.text_at(&["kind"]), id))
                .collect();
        }
        _ => return Vec::new(),
    };
    let Some(pod) = node.at(pod) else { return Vec::new() };
    let containers = [reach(pod, &["containers"]), reach(pod, &["initContainers"])].concat();
    let in_containers =
        containers.into_iter().flat_map(|container| IN_CONTAINER.map(|place| (container, place)));
    let mut found = Vec::new();
    for (start, (keys, key, kind)) in
        IN_POD.map(|place| (pod, place)).into_iter().chain(in_containers)
    {
        let holders = reach(start, keys).into_iter().filter(|holder| holder.get(key).is_some());
        found.extend(holders.map(|holder| Reference::by_key(holder, key, "", kind, id)));
    }
    found
}

/// The source of a HelmRelease's chart.
pub fn chart_source(object: &Object) -> Option<Reference> {
    let Object { id, node, .. } = object;
    let spec = node.get("spec").filter(|_| id.is_helm_release() && !id.namespace.is_empty())?;
    let source = spec.get("chartRef").or_else(|| spec.at(&["chart", "spec", "sourceRef"]))?;
    let reference =
        Reference::new(source, "source.toolkit.fluxcd.io", source.text_at(&["kind"]), id);
    Some(Reference { is_unknown: reference.is_unknown || object.has_unknown_id(), ..reference })
}

fn reach<'a>(node: &'a Node, keys: &[&str]) -> Vec<&'a Node> {
    keys.iter().fold(vec![node], |nodes, key| {
        let values = nodes.into_iter().filter_map(|node| node.get(key));
        values.flat_map(|value| value.as_list().unwrap_or(std::slice::from_ref(value))).collect()
    })
}
