//! Service.

mod addresses;
mod update;

use crate::kube::FaultKind;
use crate::kube::checks::toolkit::formats::{
    CIDR, DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, QUALIFIED_NAME,
};
use crate::kube::checks::toolkit::{Field, Fill, Format, Kind};
use crate::yaml::Node;

pub const KIND: Kind = Kind::new("Service")
    .named(DNS_1035_LABEL)
    .defaults(defaults)
    .check(check)
    .carry(update::carry)
    .update(update::check);

const EXTERNAL_NAME: Format = Format::new("a host name in lower case, without a port", |text| {
    DNS_SUBDOMAIN.accepts(text.strip_suffix('.').unwrap_or(text))
});
const SOURCE_RANGE: Format =
    Format::new("an address range such as `10.0.0.0/8`", |text| CIDR.accepts(text.trim()));
const SOURCE_RANGES: Format = Format::new("address ranges with commas between them", |text| {
    text.trim().is_empty() || text.split(',').all(|range| SOURCE_RANGE.accepts(range))
});
const ONLY_LOAD_BALANCER: &str = "unless `type` is LoadBalancer";

/// Other defaults are left out: none is invalid, and the server clears those that stop applying.
fn defaults(service: &mut Node) {
    service.ensure("spec").default("type", "ClusterIP");
}

fn check(service: Field) {
    let spec = service.get("spec");
    spec.get("type").one_of(&["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]);
    if spec.get("type").is("ExternalName") {
        spec.get("externalName").required_when("when `type` is ExternalName").format(EXTERNAL_NAME);
    }
    ports(spec);
    spec.get("selector").labels();
    addresses::check(spec);
    traffic(spec);

    let annotations = service.at(&["metadata", "annotations"]);
    load_balancer(spec, annotations);
    let mode = annotations.get("service.kubernetes.io/topology-mode");
    let hints = annotations.get("service.kubernetes.io/topology-aware-hints");
    if mode.is_set() && hints.is_set() && mode.differs(hints) {
        mode.fail("must equal the older annotation `topology-aware-hints` when both are set");
    }
}

fn ports(spec: Field) {
    let (ports, kind) = (spec.get("ports"), spec.get("type"));
    if ports.is_unset() && kind.is_not("ExternalName") && spec.get("clusterIP").is_not("None") {
        ports.report_written(FaultKind::EmptyPorts, |written| {
            let state = match written {
                None => "missing",
                Some(node) if node.is_null() => "null",
                Some(_) => "empty",
            };
            let problem = format!("is {state}, but a Service needs at least one port");
            let advice = "Add a port. Only headless and ExternalName Services may have none.";
            (problem, Some(advice.into()))
        });
    }
    for port in ports.items() {
        if ports.items().len() > 1 {
            port.get("name").required_when("when the Service has more than one port");
        }
        port.get("name").format(DNS_LABEL);
        port.get("port").required().port();
        port.get("protocol").protocol();
        port.get("targetPort").port();
        port.get("appProtocol").format(QUALIFIED_NAME);
        if kind.is("ClusterIP") {
            port.get("nodePort").forbidden("when `type` is ClusterIP");
        } else if kind.is("NodePort") || kind.is("LoadBalancer") {
            node_port(port.get("nodePort"));
        }
    }
    ports.distinct_by("name");
    let repeated = Field::repeats(ports.items(), |port| {
        Some((port.get("nodePort").int()?, port.get("protocol").str()?))
    });
    for port in repeated {
        port.get("nodePort").fail("is taken by an earlier port with the same protocol");
    }
}

/// Each cluster chooses its own range, so only a number that none can allow is refused.
fn node_port(port: Field) {
    if port.int().is_some_and(|number| !(1..=65535).contains(&number)) {
        let problem = format!("must be in the cluster's range of node ports, not {}", port.shown());
        let advice = "The usual range is 30000 to 32767.";
        port.report(FaultKind::InvalidAfterDryRun, problem, Some(advice.into()));
    }
}

fn traffic(spec: Field) {
    if spec.get("sessionAffinity").one_of(&["ClientIP", "None"]).is("ClientIP") {
        spec.at(&["sessionAffinityConfig", "clientIP", "timeoutSeconds"]).range(1..=86400);
    }
    spec.get("internalTrafficPolicy").one_of(&["Cluster", "Local"]);
    spec.get("trafficDistribution").one_of(&["PreferClose", "PreferSameZone", "PreferSameNode"]);

    let (kind, policy) = (spec.get("type"), spec.get("externalTrafficPolicy"));
    if kind.is("ExternalName") || kind.is("ClusterIP") && spec.get("externalIPs").is_unset() {
        policy.forbidden("unless `type` is NodePort or LoadBalancer, or there are `externalIPs`");
    }
    policy.one_of(&["Cluster", "Local"]);
    let health = spec.get("healthCheckNodePort");
    if kind.is_not("LoadBalancer") || policy.is_not("Local") {
        health.forbidden("unless `type` is LoadBalancer and `externalTrafficPolicy` is Local");
    }
    health.port();
}

fn load_balancer(spec: Field, annotations: Field) {
    let ranges = spec.get("loadBalancerSourceRanges").each_format(SOURCE_RANGE);
    let annotation = annotations.get("service.beta.kubernetes.io/load-balancer-source-ranges");
    let class = spec.get("loadBalancerClass").format(QUALIFIED_NAME);
    if ranges.is_unset() {
        annotation.format(SOURCE_RANGES);
    }
    if spec.get("type").is_not("LoadBalancer") {
        for field in [ranges, annotation, class, spec.get("allocateLoadBalancerNodePorts")] {
            field.forbidden(ONLY_LOAD_BALANCER);
        }
    }
}
