use super::{CATALOG, FINALIZERS, application, fleet};
use crate::tree::{Tree, shop};

const ROOT: &str = "bootstrap/root.yaml";

#[test]
fn the_root_leads_to_every_application() {
    assert_eq!(
        fleet().units(),
        [
            "bootstrap bootstrap complete",
            "bootstrap Application/argocd/root complete",
            "bootstrap Application/argocd/catalog complete",
            "bootstrap ApplicationSet/argocd/services complete",
            "bootstrap Application/argocd/uploads complete",
            "bootstrap Application/argocd/web complete",
        ]
    );
}

#[test]
fn an_application_that_applies_itself_is_the_root() {
    let own = fleet().moving(ROOT, "argocd/root.yaml");
    assert_eq!(own.units()[0], "argocd Application/argocd/root complete");
    own.change(|tree| tree.without(CATALOG)).finds(&["inventory-wipe error"]);
}

#[test]
fn removing_a_root_is_a_warning_and_only_with_the_finalizer() {
    fleet().change(|tree| tree.without(ROOT)).finds(&["inventory-wipe warning"]);
    let report = fleet().replacing(ROOT, FINALIZERS, "").change(|tree| tree.without(ROOT));
    assert!(
        report.findings.iter().all(|finding| finding.severity == "note"),
        "{:#?}",
        report.findings
    );
}

#[test]
fn a_root_that_moves_is_the_same_cluster() {
    fleet().change(|tree| tree.moving("bootstrap/", "install/")).finds(&[]);
}

#[test]
fn a_root_that_stops_parsing_is_reported() {
    let report = fleet().change(|tree| tree.replacing(ROOT, "spec:", "spec: ["));
    report.finds(&["yaml-syntax error bootstrap/root.yaml"]);
}

#[test]
fn roots_that_lead_to_applications_of_one_name_are_separate_clusters() {
    let staging = fleet().0[ROOT].replace("path: argocd", "path: staging");
    let tree = fleet()
        .with("bootstrap/staging.yaml", staging)
        .with("staging/catalog.yaml", application("catalog", "catalog"));
    assert!(
        tree.units().contains(&"bootstrap/staging.yaml Application/argocd/catalog complete".into())
    );
    tree.check_all().finds(&[]);
}

#[test]
fn another_repository_or_revision_is_not_rendered_and_has_no_missing_path() {
    let gone = application("billing", "billing");
    for text in [gone.replace("acme/fleet", "acme/billing"), gone.replace("main", "v1.2.0")] {
        let report = fleet().change(|tree| tree.with("argocd/billing.yaml", text));
        assert!(
            !report.has("path-not-found") && report.has("unseen-change"),
            "{:#?}",
            report.findings
        );
    }
    let by_ssh = gone.replace("https://git.example.com/", "git@git.example.com:");
    fleet()
        .change(|tree| tree.with("argocd/billing.yaml", by_ssh))
        .finds(&["path-not-found error"]);
}

#[test]
fn the_user_can_say_that_an_address_is_this_repository() {
    let mirror = application("billing", "billing").replace("git.example.com", "mirror.example.com");
    let told =
        fleet().with(".kcheck.yaml", "sources: {'https://mirror.example.com/acme/fleet': .}\n");
    told.change(|tree| tree.with("argocd/billing.yaml", mirror)).finds(&["path-not-found error"]);
}

#[test]
fn deleting_the_only_folder_does_not_make_the_address_foreign() {
    let alone =
        fleet().without("argocd").without("services").with(ROOT, application("catalog", "catalog"));
    alone
        .change(|tree| tree.without("catalog"))
        .finds(&["path-not-found error bootstrap/root.yaml:13"]);
}

#[test]
fn a_folder_that_is_deployed_from_another_branch_keeps_its_errors() {
    let pinned = fleet().replacing(CATALOG, "main", "release");
    let report = pinned.change(|tree| tree.without("catalog/claim.yaml"));
    assert!(report.has("build-failed error catalog/kustomization.yaml"), "{:#?}", report.findings);
}

#[test]
fn flux_may_apply_applications() {
    let mut both: Tree = shop().with("clusters/prod/orders.yaml", application("orders", "catalog"));
    both.0.extend(fleet().0.into_iter().filter(|(file, _)| file.starts_with("catalog/")));
    let units = both.units();
    assert!(
        units.contains(&"clusters/prod Application/argocd/orders complete".into()),
        "{units:#?}"
    );
    assert_eq!(units.iter().filter(|unit| unit.contains("orders")).count(), 1);
    both.change(|tree| tree.without("clusters/prod/orders.yaml")).finds(&["inventory-wipe error"]);
}

#[test]
fn a_misspelt_misplaced_or_mistyped_field_is_caught() {
    let change = |old, new| fleet().change(|tree| tree.replacing(CATALOG, old, new));
    change("prune: true", "prun: true").finds(&["ignored-field warning argocd/catalog.yaml:19"]);
    change("      prune: true", "      selfHeal: true\n    prune: true")
        .finds(&["ignored-field warning"]);
    assert!(
        change("prune: true", "prune: 'true'")
            .findings
            .iter()
            .any(|finding| finding.severity == "error")
    );
    assert!(change("  project: shop\n", "").has("build-failed error"));
}

#[test]
fn argo_cds_own_cluster_may_go_by_another_name() {
    let renamed =
        |text: String| text.replace("server: https://kubernetes.default.svc", "name: hub");
    let tree = Tree(fleet().0.into_iter().map(|(file, text)| (file, renamed(text))).collect());
    assert_eq!(tree.units(), fleet().units());
}

#[test]
fn an_application_does_not_make_another_repository_of_the_same_layout_this_one() {
    let twin = application("tenants", "argocd").replace("acme/fleet", "acme/tenants");
    let units = fleet().with("argocd/tenants.yaml", twin).units();
    assert!(
        units.iter().any(|unit| unit.contains("tenants") && !unit.ends_with("complete")),
        "{units:#?}"
    );
}
