//! FlowSchema and PriorityLevelConfiguration.

use super::admission::star_alone;
use super::toolkit::formats::{DNS_LABEL, DNS_SUBDOMAIN};
use super::toolkit::{Field, Fill, Format, Kind};
use crate::yaml::Node;

pub const KINDS: &[Kind] = &[
    Kind::new("FlowSchema").check(flow_schema),
    Kind::new("PriorityLevelConfiguration").defaults(level_defaults).check(level),
];

/// The schema and the level that Kubernetes keeps for requests that are never queued.
const EXEMPT: &str = "exempt";

const VERBS: &[&str] = &[
    "*",
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "proxy",
];

const URL_PATH: Format = Format::new(
    "`*`, or a path from `/` with no space or `//`, and `/*` only at its end",
    |text| {
        let stem = text.strip_suffix("/*").map_or(text, |_| &text[..text.len() - 1]);
        text == "*" || stem.starts_with('/') && !stem.contains([' ', '*']) && !stem.contains("//")
    },
);

fn flow_schema(schema: Field) {
    let spec = schema.get("spec");
    let highest = if schema.at(&["metadata", "name"]).is_not(EXEMPT) { 2 } else { 1 };
    spec.get("matchingPrecedence").range(highest..=10_000);
    spec.at(&["priorityLevelConfiguration", "name"]).required().format(DNS_SUBDOMAIN);
    if let Some(method) = spec.get("distinguisherMethod").given() {
        method.get("type").required().one_of(&["ByUser", "ByNamespace"]);
    }
    for rule in spec.get("rules").items() {
        rule.get("subjects").required().items().for_each(subject);
        let (resources, others) = (rule.get("resourceRules"), rule.get("nonResourceRules"));
        if others.is_unset() {
            resources.required_when("when there are no `nonResourceRules`");
        }
        resources.items().for_each(resource_rule);
        for rule in others.items() {
            verbs(rule);
            star_alone(rule.get("nonResourceURLs").required()).each_format(URL_PATH);
        }
    }
}

fn subject(subject: Field) {
    let kind = subject.get("kind").required().one_of(&["ServiceAccount", "User", "Group"]);
    for (name, key) in [("ServiceAccount", "serviceAccount"), ("User", "user"), ("Group", "group")]
    {
        if let Some(identity) = subject.get(key).goes_with(kind, "kind", name).given() {
            identity.get("name").required();
        }
    }
    if let Some(account) = subject.get("serviceAccount").given() {
        account.get("namespace").required().format(DNS_LABEL);
        if account.get("name").is_not("*") {
            account.get("name").format(DNS_SUBDOMAIN);
        }
    }
}

fn verbs(rule: Field) {
    for verb in star_alone(rule.get("verbs").required()).items() {
        verb.one_of(VERBS);
    }
}

fn resource_rule(rule: Field) {
    verbs(rule);
    star_alone(rule.get("apiGroups").required());
    star_alone(rule.get("resources").required());
    let namespaces = star_alone(rule.get("namespaces"));
    if rule.get("clusterScope").is_off() {
        namespaces.required_when("unless `clusterScope` is true");
    }
    for namespace in namespaces.items().filter(|namespace| namespace.is_not("*")) {
        namespace.format(DNS_LABEL);
    }
}

fn level_defaults(level: &mut Node) {
    let keys = ["spec", "limited", "limitResponse", "queuing"];
    if let Some(queuing) = keys.into_iter().try_fold(level, |node, key| node.get_mut(key)) {
        queuing.default("queues", 64).default("handSize", 8);
    }
}

fn level(level: Field) {
    let spec = level.get("spec");
    let kind = spec.get("type").required().one_of(&["Limited", "Exempt"]);
    if kind.is("Exempt") && level.at(&["metadata", "name"]).is_not(EXEMPT) {
        kind.fail("can be Exempt only in the level called `exempt`");
    }
    if kind.is("Limited") {
        spec.get("exempt").forbidden("when `type` is Limited");
    }
    let Some(limited) = spec.get("limited").goes_with(kind, "type", "Limited").given() else {
        return;
    };
    limited.get("nominalConcurrencyShares").at_least(0);
    limited.get("lendablePercent").range(0..=100);
    limited.get("borrowingLimitPercent").at_least(0);
    let response = limited.get("limitResponse");
    let action = response.get("type").required().one_of(&["Queue", "Reject"]);
    queuing(response.get("queuing").goes_with(action, "type", "Queue"));
}

fn queuing(queuing: Field) {
    /// A hand of queues is dealt from one hash.
    const HASH_BITS: f64 = 60.0;
    queuing.get("queueLengthLimit").at_least(1);
    let hand = queuing.get("handSize").at_least(1);
    let Some(queues @ 1..) = queuing.get("queues").range(1..=10_000_000).int() else { return };
    let most = queues.min((HASH_BITS / (queues as f64).log2()) as i64);
    if hand.int() > Some(most) {
        hand.must_be(format_args!("at most {most} with this many `queues`"));
    }
}
