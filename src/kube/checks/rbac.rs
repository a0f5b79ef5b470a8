//! Roles and their bindings.

use super::toolkit::formats::{DNS_SUBDOMAIN, PATH_SEGMENT};
use super::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

const GROUP: &str = "rbac.authorization.k8s.io";

pub const KINDS: &[Kind] = &[
    Kind::new("Role").named(PATH_SEGMENT).check(role),
    Kind::new("ClusterRole").named(PATH_SEGMENT).check(cluster_role),
    binding_kind("RoleBinding").check(role_binding),
    binding_kind("ClusterRoleBinding").check(cluster_role_binding),
];

const fn binding_kind(kind: &'static str) -> Kind {
    Kind::new(kind).named(PATH_SEGMENT).defaults(binding_defaults).update(binding_update)
}

fn role(role: Field) {
    for item in role.get("rules").items() {
        item.get("nonResourceURLs").forbidden("in a Role, only in a ClusterRole");
        rule(item);
    }
}

fn cluster_role(role: Field) {
    role.get("rules").items().for_each(rule);
    let selectors = role.at(&["aggregationRule", "clusterRoleSelectors"]);
    // Flux sends a role as it is written, so an empty list keeps the rule around it.
    if role.get("aggregationRule").is_set() || selectors.is_written() {
        selectors.required();
    }
    for selector in selectors.items() {
        selector.label_selector();
    }
}

fn rule(rule: Field) {
    rule.get("verbs").required();
    let urls = rule.get("nonResourceURLs");
    if urls.is_unset() {
        rule.requires(&["apiGroups", "resources"]);
    } else if urls.is_set() {
        for key in ["apiGroups", "resources", "resourceNames"] {
            rule.get(key).forbidden("in a rule that has `nonResourceURLs`");
        }
    }
}

fn binding_defaults(binding: &mut Node) {
    binding.ensure("roleRef").default("apiGroup", GROUP);
}

fn role_binding(binding: Field) {
    role_and_subjects(binding, &["Role", "ClusterRole"]);
}

fn cluster_role_binding(binding: Field) {
    role_and_subjects(binding, &["ClusterRole"]);
    for subject in binding.get("subjects").items() {
        if subject.get("kind").is("ServiceAccount") {
            subject.get("namespace").required_when("for a ServiceAccount in a ClusterRoleBinding");
        }
    }
}

fn role_and_subjects(binding: Field, role_kinds: &[&str]) {
    let role = binding.get("roleRef");
    role.get("apiGroup").one_of(&[GROUP]);
    role.get("kind").required().one_of(role_kinds);
    role.get("name").required().format(PATH_SEGMENT);
    for subject in binding.get("subjects").items() {
        let (name, group) = (subject.get("name").required(), subject.get("apiGroup"));
        match subject.get("kind").required().one_of(&["ServiceAccount", "User", "Group"]).str() {
            Some("ServiceAccount") => {
                name.format(DNS_SUBDOMAIN);
                group.forbidden("for a ServiceAccount");
            }
            Some("User" | "Group") => _ = group.one_of(&[GROUP]),
            _ => {}
        }
    }
}

fn binding_update(new: Field, old: Field) {
    new.keeps(old, &["roleRef"]);
}
