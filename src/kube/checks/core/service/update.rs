//! What the server keeps, clears and refuses when a Service is updated.

use crate::kube::checks::toolkit::{Field, Fill, same};
use crate::text::HashSet;
use crate::yaml::Node;

type Condition = fn(&Node) -> bool;

/// A field that only some Services may have is cleared, if it is unchanged, when it stops applying.
const CONDITIONAL: &[(&str, Condition)] = &[
    ("clusterIP", has_cluster_ip),
    ("clusterIPs", has_cluster_ip),
    ("ipFamilies", has_cluster_ip),
    ("ipFamilyPolicy", has_cluster_ip),
    ("allocateLoadBalancerNodePorts", is_load_balancer),
    ("loadBalancerClass", is_load_balancer),
    ("externalTrafficPolicy", is_external),
    ("healthCheckNodePort", has_health_check),
];

pub fn carry(service: &mut Node, live: &Node) {
    let (spec, Some(live)) = (service.ensure("spec"), live.get("spec")) else { return };
    for (key, applies) in CONDITIONAL {
        if applies(live) && !applies(spec) && is_unchanged(key, spec, live) {
            spec.unset(key);
        }
    }
    if has_cluster_ip(spec) {
        for key in ["clusterIP", "ipFamilyPolicy"] {
            if let Some(kept) = live.get(key) {
                spec.default(key, kept.clone());
            }
        }
    }
    if has_node_ports(live) && !has_node_ports(spec) && keeps_node_ports(spec, live) {
        spec.each("ports", |port| _ = port.unset("nodePort"));
    }
    let policy = |spec: &Node| spec.text_at(&["ipFamilyPolicy"]) == "SingleStack";
    for key in ["clusterIPs", "ipFamilies"] {
        if policy(spec) && same(spec.get(key), live.get(key)) {
            spec.with(key, |list| list.as_list_mut().into_iter().for_each(|list| list.truncate(1)));
        }
    }
}

pub fn check(new: Field, old: Field) {
    let (new, old) = (new.get("spec"), old.get("spec"));
    let both = |test: &dyn Fn(Field) -> bool| test(new) && test(old);
    if both(&|spec| spec.get("type").is_not("ExternalName")) {
        let (address, earlier) = (new.get("clusterIP"), old.get("clusterIP"));
        // An address that base leaves to the server may be the very one that is now written.
        if earlier.is_set() {
            address.immutable(earlier);
        } else if earlier.is_unset() && address.is("None") {
            address.fail("cannot become None once the Service has an address");
        }
        let [family, earlier] = [new, old].map(|spec| spec.get("ipFamilies").items().next());
        if let (Some(family), Some(earlier), true) = (family, earlier, address.is_not("None")) {
            family.immutable(earlier);
        }
    }
    if both(&|spec| spec.get("type").is("LoadBalancer")) {
        let condition = "while `type` stays LoadBalancer";
        new.get("loadBalancerClass").immutable_when(old.get("loadBalancerClass"), condition);
        if both(&|spec| spec.get("healthCheckNodePort").is_set()) {
            new.keeps(old, &["healthCheckNodePort"]);
        }
    }
}

/// Whether the field may be as in the live object, where the server has filled in what was absent.
fn is_unchanged(key: &str, spec: &Node, live: &Node) -> bool {
    // The server goes by the list, and forgets the single address once the list is removed.
    if key == "clusterIP" && live.get("clusterIPs").is_some() && spec.get("clusterIPs").is_none() {
        return true;
    }
    if live.get(key).is_some() {
        return same(spec.get(key), live.get(key));
    }
    match key {
        "ipFamilies" => spec.get(key).is_some_and(|families| families.items().len() == 1),
        "ipFamilyPolicy" => spec.text_at(&[key]) == "SingleStack",
        "externalTrafficPolicy" => spec.text_at(&[key]) == "Cluster",
        "allocateLoadBalancerNodePorts" => spec.get(key).and_then(Node::as_bool) == Some(true),
        _ => false,
    }
}

fn keeps_node_ports(spec: &Node, live: &Node) -> bool {
    fn numbers(spec: &Node) -> impl Iterator<Item = &Node> {
        spec.get("ports").into_iter().flat_map(Node::items).filter_map(|port| port.get("nodePort"))
    }
    let earlier: HashSet<_> = numbers(live).map(Node::text).collect();
    numbers(live).any(Node::is_unknown) || numbers(spec).all(|port| earlier.contains(&port.text()))
}

/// Whether the type is one of these, or may be.
fn is_of_type(spec: &Node, types: &[&str]) -> bool {
    spec.get("type").is_some_and(Node::is_unknown) || types.contains(&spec.text_at(&["type"]))
}

fn has_cluster_ip(spec: &Node) -> bool {
    spec.text_at(&["type"]) != "ExternalName"
}

fn is_load_balancer(spec: &Node) -> bool {
    is_of_type(spec, &["LoadBalancer"])
}

fn has_node_ports(spec: &Node) -> bool {
    is_of_type(spec, &["NodePort", "LoadBalancer"])
}

fn is_external(spec: &Node) -> bool {
    has_node_ports(spec) || has_cluster_ip(spec) && spec.get("externalIPs").is_some()
}

fn has_health_check(spec: &Node) -> bool {
    is_load_balancer(spec)
        && spec.text_at(&["externalTrafficPolicy"]) != "Cluster"
        && spec.get("externalTrafficPolicy").is_some()
}
