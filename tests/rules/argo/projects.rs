use super::{CATALOG, fleet};
use crate::tree::Tree;

const PROJECT: &str = "argocd/project.yaml";
const ROLE: &str =
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: reader}\n";

fn with_role(tree: Tree) -> Tree {
    tree.listing("catalog", "role.yaml", ROLE)
}

#[test]
fn a_denied_kind_stops_the_pruning_too() {
    let report = fleet().change(|tree| with_role(tree).without_claim());
    report.finds(&["project-denied error catalog/role.yaml:2"]).says("clusterResourceWhitelist");
    let allowed =
        fleet().appending(PROJECT, "  clusterResourceWhitelist: [{group: '*', kind: Cluster*}]");
    allowed.change(with_role).finds(&[]);
}

#[test]
fn narrowing_a_project_reaches_applications_that_did_not_change() {
    let denies = |old, new| {
        fleet().change(|tree| tree.replacing(PROJECT, old, new)).has("project-denied error")
    };
    assert!(denies("acme/*", "*"), "a star stops at a slash");
    assert!(denies("https://git.example.com/", "git@git.example.com:"));
    assert!(denies("shop*", "'!shop'"));
    assert!(denies(
        "spec:\n",
        "spec:\n  namespaceResourceBlacklist: [{group: '', kind: Service}]\n"
    ));
    assert!(!denies("acme/*", "**"));
    assert!(!denies("shop*", "'!kube-*'"));
    assert!(!denies("server: https://kubernetes.default.svc", "name: '*'"));
}

#[test]
fn each_objects_own_namespace_must_be_allowed() {
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, namespace: kube-system}\n";
    let report = fleet().change(|tree| tree.listing("catalog", "map.yaml", map));
    report.finds(&["project-denied error catalog/map.yaml:3"]);
}

#[test]
fn a_project_that_is_removed_is_an_error_and_one_outside_git_is_not() {
    assert!(
        fleet()
            .change(|tree| tree.without(PROJECT))
            .has("project-denied error argocd/catalog.yaml:9")
    );
    fleet()
        .change(|tree| with_role(tree).replacing(CATALOG, "project: shop", "project: platform"))
        .finds(&[]);
}
