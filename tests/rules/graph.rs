//! Dependencies and sources, and how sure their absence is.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

/// The shop with a Kustomization from another repository, which may define anything.
fn with_tenant() -> Tree {
    shop().with(
        "clusters/prod/tenant.yaml",
        flux_kustomization("tenant", ".").replace("name: flux-system}", "name: tenant}"),
    )
}

#[test]
fn deleting_a_dependency_breaks_a_unit_that_is_untouched() {
    let base = with_tenant().setting("web", "dependsOn: [{name: worker}]");
    base.change(|tree| tree.without("clusters/prod/worker.yaml"))
        .finds(&["dependency-missing error clusters/prod/web.yaml:7", "inventory-wipe error"]);
}

#[test]
fn another_repository_may_supply_a_dependency() {
    let wait = |tree: Tree| tree.setting("web", "dependsOn: [{name: billing}]");
    with_tenant().change(wait).finds(&["dependency-missing warning"]);
    with_tenant().setting("worker", "dependsOn: [{name: queue}]").change(wait).finds(&[]);
    with_tenant()
        .change(|tree| tree.setting("web", "dependsOn: [{name: workers}]"))
        .finds(&["dependency-missing warning"])
        .says("`name: worker`");
}

#[test]
fn a_unit_from_elsewhere_excuses_only_what_it_could_supply() {
    let wait = |tree: Tree| tree.setting("web", "dependsOn: [{name: workers}]");
    let misplace = |tree: Tree| {
        tree.replacing("clusters/prod/web.yaml", "    name: flux-system", "    name: flux-sytem")
    };
    let confined = with_tenant().setting("tenant", "targetNamespace: shop");
    assert!(confined.change(wait).has("dependency-missing error"));
    assert!(confined.change(misplace).has("source-missing error"));
    assert!(with_tenant().change(misplace).has("source-missing warning"));
}

#[test]
fn a_loop_can_run_through_a_new_source_or_a_new_child() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: tenant, namespace: flux-system}\nspec: {interval: 1m, url: 'https://example.com/tenant'}\n";
    let making = |tree: Tree, wait: &str| {
        tree.with("sources/tenant.yaml", source)
            .with("clusters/prod/sources.yaml", flux_kustomization("sources", "sources") + wait)
    };
    let waiting = making(with_tenant(), "  dependsOn: [{name: tenant}]\n");
    assert!(shop().to(&waiting).has("dependency-cycle error"));
    assert!(!making(with_tenant(), "").to(&waiting).has("dependency-cycle"));

    let team = shop()
        .with("team/a.yaml", manifest("ConfigMap", "a", ""))
        .with("clusters/prod/team.yaml", flux_kustomization("team", "team"));
    let with_child = team
        .clone()
        .with("team/mail.yaml", flux_kustomization("mail", "mail"))
        .with("mail/README.md", "");
    let wait = |tree: Tree| tree.setting("team", "dependsOn: [{name: mail}]");
    assert!(team.to(&wait(with_child.clone())).has("dependency-cycle error"));
    with_child.change(wait).finds(&[]);
}

#[test]
fn a_parent_that_fails_does_not_make_its_children_missing() {
    let base = shop()
        .moving("clusters/prod/worker.yaml", "team/worker.yaml")
        .with("clusters/prod/team.yaml", flux_kustomization("team", "team"));
    base.setting("web", "dependsOn: [{name: worker}]")
        .change(|tree| tree.with("team/bad.yaml", "a: ["))
        .finds(&["yaml-syntax error team/bad.yaml"]);
}

#[test]
fn a_unit_that_waits_for_ever_applies_nothing() {
    let wait = |tree: Tree| tree.setting("web", "dependsOn: [{name: billing}]");
    let edit = |tree: Tree| tree.replacing("apps/web/service.yaml", "80", "81");
    wait(shop()).change(edit).finds(&[]).plans(&["blocked Service/shop/web"]);
    // The old spec still takes the commit that brings the dependency.
    shop()
        .change(|tree| edit(wait(tree)))
        .finds(&["dependency-missing error"])
        .plans(&["update Kustomization/flux-system/web", "update Service/shop/web"]);
}

#[test]
fn a_release_needs_the_source_that_the_change_deletes() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: charts, namespace: shop}\nspec: {url: 'https://charts.example.com'}\n";
    let base = shop().with("clusters/prod/charts.yaml", source);
    base.change(|tree| tree.without("clusters/prod/charts.yaml"))
        .finds(&["source-missing error apps/catalog/release.yaml:13", "prune note"]);
}

#[test]
fn cycles_are_found_through_one_unit_and_through_a_health_check() {
    shop()
        .change(|tree| tree.setting("web", "dependsOn: [{name: web}]"))
        .finds(&["dependency-cycle error"]);
    let check = "  healthChecks: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, name: web, namespace: flux-system}]";
    let base = shop().appending("clusters/prod/flux-system/gotk-sync.yaml", check);
    base.change(|tree| tree.setting("web", "dependsOn: [{name: flux-system}]"))
        .finds(&["dependency-cycle error clusters/prod/web.yaml:7"]);
}

#[test]
fn two_loops_are_two_findings() {
    let pairs = [
        ("web", "worker"),
        ("worker", "web"),
        ("catalog", "monitoring"),
        ("monitoring", "catalog"),
    ];
    let tree = pairs.iter().fold(shop(), |tree, (from, to)| {
        tree.setting(from, &format!("dependsOn: [{{name: {to}}}]"))
    });
    tree.check_all().finds(&["dependency-cycle error", "dependency-cycle error"]);
}

#[test]
fn a_whole_folder_applied_twice_is_one_finding_unless_it_goes_to_another_cluster() {
    let twin = shop().0["clusters/prod/worker.yaml"].replace("name: worker", "name: worker-twin");
    let tree = shop().with("clusters/prod/worker2.yaml", twin);
    tree.check_all().finds(&["duplicate-owner warning clusters/prod/worker2.yaml:4"]);
    tree.setting("worker2", "kubeConfig: {secretRef: {name: edge}}").check_all().finds(&[]);
}
