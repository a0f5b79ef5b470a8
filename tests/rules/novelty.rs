//! Only what a change brings is reported, and each fault once.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

const WORKER: &str = "apps/worker/deployment.yaml";

fn with_bad_worker() -> Tree {
    shop().replacing(WORKER, "- name: worker", "- name: Worker")
}

/// The shop with a second cluster, which applies `apps/web` too.
fn with_staging() -> Tree {
    let mut tree = shop();
    for file in ["flux-system/gotk-sync.yaml", "web.yaml"] {
        let text = tree.0[&format!("clusters/prod/{file}")].replace("/prod", "/staging");
        tree = tree.with(&format!("clusters/staging/{file}"), text);
    }
    tree
}

#[test]
fn an_old_fault_stays_old_when_its_line_and_list_position_move() {
    let sidecar = "      containers:\n        - {name: proxy, image: proxy}\n";
    with_bad_worker()
        .change(|tree| tree.replacing(WORKER, "      containers:\n", sidecar))
        .finds(&[])
        .leaves_unchecked("held up by a fault in Deployment shop/worker");
}

#[test]
fn a_new_fault_beside_an_old_one_is_reported_alone() {
    with_bad_worker()
        .change(|tree| tree.replacing("apps/worker/replicas.yaml", "3", "-3"))
        .finds(&["invalid-spec error apps/worker/replicas.yaml:6"]);
}

#[test]
fn a_warning_that_becomes_an_error_is_new() {
    let base = shop().appending("apps/worker/settings.yaml", "  ZONE: z-${ZONE}");
    base.change(|tree| {
        tree.replacing("clusters/prod/flux-system/gotk-components.yaml", "v2.8.8", "v2.9.0")
    })
    .finds(&["undefined-variable error apps/worker/settings.yaml:7"]);
}

#[test]
fn a_change_to_a_unit_that_still_does_not_build_is_not_checked() {
    let base = shop().without("apps/web/service.yaml");
    base.change(|tree| tree.replacing("apps/web/deployment.yaml", "1.0.0", "2.0.0"))
        .finds(&["unseen-change note apps/web/deployment.yaml:16"])
        .leaves_unchecked("still does not");
}

#[test]
fn mending_a_build_does_not_blame_the_faults_that_it_hid() {
    let base = with_bad_worker().replacing(
        "apps/worker/kustomization.yaml",
        "settings.yaml",
        "setting.yaml",
    );
    base.to(&with_bad_worker()).finds(&[]).leaves_unchecked("does not build in the base");
}

#[test]
fn a_fault_that_clusters_share_is_one_finding_that_lists_them() {
    let report = with_staging()
        .change(|tree| tree.replacing("apps/web/service.yaml", "    - port: 80\n", ""));
    let report = report.finds(&["force-delete error", "empty-ports error"]);
    let clusters: Vec<_> =
        report.findings[1].units.iter().map(|unit| unit.cluster.as_deref().unwrap()).collect();
    assert_eq!(clusters, ["clusters/prod", "clusters/staging"]);
}

#[test]
fn one_line_that_spoils_several_objects_is_one_finding() {
    let labels = "labels:\n  - pairs: {team: not valid}";
    shop()
        .change(|tree| tree.appending("apps/worker/kustomization.yaml", labels))
        .finds(&["invalid-spec error apps/worker/kustomization.yaml"])
        .says("The same goes for");
}

#[test]
fn a_fingerprint_survives_moved_lines() {
    let moved = with_bad_worker().replacing(WORKER, "apiVersion", "# A comment.\n\napiVersion");
    let [before, after] =
        [with_bad_worker(), moved].map(|tree| tree.check_all().findings.remove(0));
    assert_eq!((before.line + 2, before.fingerprint), (after.line, after.fingerprint));
}

#[test]
fn beside_flux_a_folder_that_nothing_applies_draws_only_warnings() {
    let spare = |tree: Tree| tree.with("spare/kustomization.yaml", "resources: [gone.yaml]");
    shop().change(spare).finds(&["build-failed warning"]);
    Tree::default().change(spare).finds(&["build-failed error"]);
}

#[test]
fn editing_a_crd_reaches_objects_that_the_change_does_not_touch() {
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: tills.example.com}\n\
               spec:\n  group: example.com\n  scope: Namespaced\n  names: {kind: Till, plural: tills}\n  versions:\n\
               \x20 - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n";
    let base = shop()
        .with("crds/tills.yaml", crd)
        .with("clusters/prod/crds.yaml", flux_kustomization("crds", "crds"));
    let base = base.listing(
        "apps/worker",
        "till.yaml",
        &manifest("Till", "one", "").replace("v1", "example.com/v1"),
    );
    base.change(|tree| tree.replacing("crds/tills.yaml", "served: true", "served: false"))
        .finds(&["removed-api error apps/worker/till.yaml:1"]);
}

#[test]
fn a_path_keeps_only_the_units_that_read_under_it() {
    let report = Tree::read("examples/after").run(Some(&shop()), "apps/worker --format json");
    crate::report::Report::of(report).finds(&["null-list warning"]);
}

#[test]
fn a_move_keeps_an_old_fault_old() {
    let sync = "clusters/prod/flux-system/gotk-sync.yaml";
    with_bad_worker()
        .change(|tree| {
            tree.replacing(sync, "/prod", "/live").moving("clusters/prod", "clusters/live")
        })
        .finds(&["path-not-found error"]);
    with_bad_worker()
        .without("clusters")
        .change(|tree| tree.moving("apps/worker", "apps/jobs"))
        .finds(&[]);
}
