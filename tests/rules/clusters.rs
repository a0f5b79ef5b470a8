//! Fleets of several clusters: which are found, and what a change makes of them.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

const SYNC: &str = "clusters/prod/flux-system/gotk-sync.yaml";

impl Tree {
    #[track_caller]
    pub fn has_clusters(self, expected: &[&str]) -> Self {
        let list = self.print(None, "list");
        let headings = list.lines().filter_map(|line| line.strip_prefix("Cluster "));
        let names: Vec<_> = headings.filter_map(|rest| rest.split([',', ' ']).next()).collect();
        assert_eq!(names, expected, "{list}");
        self
    }

    /// With a folder's files in a second place too, where they name that place.
    fn copying(self, from: &str, to: &str) -> Self {
        let copies = self.0.clone().into_iter().filter(|(file, _)| file.starts_with(from));
        copies.fold(self, |tree, (file, text)| {
            tree.with(&file.replace(from, to), text.replace(from, to))
        })
    }
}

fn overlay(base: &str, path: &str) -> String {
    format!(
        "resources: [{base}]\npatches:\n- target: {{name: flux-system}}\n  \
         patch: '- {{op: replace, path: /spec/path, value: {path}}}'\n"
    )
}

fn without_claim(tree: Tree) -> Tree {
    tree.replacing("apps/catalog/kustomization.yaml", "  - claim.yaml\n", "")
        .without("apps/catalog/claim.yaml")
}

#[test]
fn overlays_may_give_a_shared_root_its_path() {
    for written in ["UNSET", "shared", "a/eu"] {
        Tree::default()
            .with("shared/root.yaml", flux_kustomization("flux-system", written))
            .with("shared/kustomization.yaml", "resources: [root.yaml]")
            .with("a/eu/kustomization.yaml", overlay("../../shared", "a/eu"))
            .with("b/us/kustomization.yaml", overlay("../../shared", "b/us"))
            .has_clusters(&["a/eu", "b/us"]);
    }
}

#[test]
fn a_bootstrapped_base_is_only_the_template_of_its_overlays() {
    let base = shop().copying("clusters/prod", "clusters/base").without("clusters/prod");
    let base = base.with(
        "clusters/base/kustomization.yaml",
        "resources: [flux-system/gotk-sync.yaml, web.yaml]",
    );
    let base = base.has_clusters(&["clusters/base"]);
    base.with("clusters/eu/kustomization.yaml", overlay("../base", "clusters/eu"))
        .has_clusters(&["clusters/eu"]);
}

#[test]
fn a_variable_in_a_shared_root_stands_for_the_folder_that_includes_it() {
    let listing = "resources: [../../shared/root.yaml, ../../shared/settings.yaml]";
    let root = flux_kustomization("flux-system", "./k/${NAME}")
        + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: outside}]}\n";
    let tree = Tree::default()
        .with("shared/root.yaml", root)
        .with("shared/settings.yaml", manifest("ConfigMap", "settings", ""))
        .with("k/eu/kustomization.yaml", listing)
        .with("k/us/kustomization.yaml", listing)
        .has_clusters(&["k/eu", "k/us"]);
    assert!(tree.print(None, "list").contains("2 of them rendered in full"));
}

#[test]
fn a_cluster_set_up_from_outside_is_found_by_its_place() {
    let web = flux_kustomization("web", "apps/web");
    shop()
        .with("clusters/edge/any.yaml", flux_kustomization("any", "apps/web"))
        .has_clusters(&["clusters/edge", "clusters/prod"]);
    shop()
        .with("clusters/edge/a/web.yaml", &web)
        .with("clusters/edge/b/worker.yaml", flux_kustomization("worker", "apps/worker"))
        .has_clusters(&["clusters/edge", "clusters/prod"]);
    shop()
        .with("clusters/edge/eu/web.yaml", &web)
        .with("clusters/edge/us/web.yaml", &web)
        .has_clusters(&["clusters/edge/eu", "clusters/edge/us", "clusters/prod"]);
    let elsewhere = shop().copying("clusters/prod", "prod/flux").without("clusters");
    elsewhere.with("dev/flux/web.yaml", &web).has_clusters(&["dev/flux", "prod/flux"]);
}

#[test]
fn a_root_that_is_applied_by_hand_names_its_cluster() {
    shop()
        .with("edge/web.yaml", flux_kustomization("any", "apps/web"))
        .with("setup/edge.yaml", flux_kustomization("flux-system", "edge"))
        .has_clusters(&["clusters/prod", "edge"]);
}

#[test]
fn an_app_that_is_turned_off_is_no_cluster() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: wiki}\n";
    for (file, path) in [
        ("apps/wiki/sync.yaml", "apps/wiki/app"),
        ("apps/wiki/sync.yaml", "apps/wiki"),
        ("clusters/disabled/wiki.yaml", "apps/wiki/app"),
    ] {
        for fleet in [shop(), shop().without("clusters/prod/flux-system")] {
            let tree = fleet
                .with(file, flux_kustomization("wiki", path))
                .with("apps/wiki/app/namespace.yaml", namespace);
            let tree = tree.has_clusters(&["clusters/prod"]);
            assert!(!tree.change(|tree| tree.without("apps/wiki/app")).has("prune-stateful"));
        }
    }
}

#[test]
fn entry_points_take_globs() {
    let tree = shop()
        .copying("clusters/prod", "clusters/dev")
        .with("clusters/demo/a.yaml", manifest("ConfigMap", "a", ""));
    tree.clone()
        .with(".kcheck.yaml", "entry-points: [clusters/d*]")
        .has_clusters(&["clusters/demo", "clusters/dev"]);
    let output = tree.with(".kcheck.yaml", "entry-points: [cluster/*]").run(None, "list");
    assert!(String::from_utf8_lossy(&output.stderr).contains("cluster/* matches no folder"));
}

#[test]
fn a_change_to_a_cluster_that_entry_points_leave_out_is_unseen() {
    let tree = shop().copying("clusters/prod", "clusters/dev").without("clusters/dev/catalog.yaml");
    let tree = tree.with(".kcheck.yaml", "entry-points: [clusters/dev]");
    let report = tree.change(without_claim).leaves_unchecked("`clusters/prod` was not checked");
    assert!(report.has("unseen-change note apps/catalog/kustomization.yaml"));
}

#[test]
fn a_cluster_that_follows_another_revision_says_so() {
    let fleet = shop().copying("clusters/prod", "clusters/dev");
    let edit = |tree: Tree| tree.replacing("apps/web/service.yaml", "80", "81");
    for (revision, words) in [("branch: stable", "the branch `stable`"), ("tag: v1", "`v1`")] {
        let tree = fleet.clone().replacing(SYNC, "branch: main", revision);
        tree.change(edit).leaves_unchecked(&format!("`clusters/prod` follows {words}"));
    }
    assert_eq!(
        shop().replacing(SYNC, "branch: main", "branch: trunk").change(edit).not_checked,
        []
    );
}

#[test]
fn a_cluster_moves_safely_in_two_changes() {
    let repointed = shop().copying("clusters/prod", "clusters/eu").replacing(
        SYNC,
        "clusters/prod",
        "clusters/eu",
    );
    shop().to(&repointed).finds(&[]);
    let cleaned = repointed.change(|tree| tree.without("clusters/prod")).plans(&[]);
    assert!(cleaned.findings.iter().all(|finding| finding.severity == "note"));
    assert!(shop().to(&repointed.without("clusters/eu/catalog.yaml")).has("inventory-wipe error"));
}

#[test]
fn a_cluster_that_is_pointed_at_anothers_folder_prunes_what_that_lacks() {
    let base = shop().copying("clusters/prod", "clusters/dev").without("clusters/dev/catalog.yaml");
    assert!(
        base.change(|tree| tree.replacing(SYNC, "clusters/prod", "clusters/dev"))
            .has("inventory-wipe error")
    );
}

#[test]
fn a_root_that_moves_with_its_folder_fails_while_its_children_go_on() {
    let moved = shop().copying("clusters/prod", "clusters/eu").without("clusters/prod");
    shop().to(&moved).finds(&["path-not-found error"]).says("copy the folder to `clusters/eu`");
    assert!(shop().to(&without_claim(moved)).has("prune-stateful error"));
}

#[test]
fn a_cluster_set_up_from_outside_moves_with_its_deletions() {
    let base = shop().without("clusters/prod/flux-system");
    let moved = base.clone().moving("clusters/prod", "clusters/eu");
    base.to(&moved).finds(&[]);
    base.to(&without_claim(moved.clone())).finds(&["prune-stateful error"]);
    let named = |tree: Tree, folder| tree.with(".kcheck.yaml", format!("entry-points: [{folder}]"));
    assert!(
        named(base, "clusters/prod")
            .to(&named(without_claim(moved), "clusters/eu"))
            .has("prune-stateful error")
    );
}

#[test]
fn a_retired_cluster_has_not_moved_to_an_unlike_one() {
    let other = shop()
        .without("clusters/prod")
        .with("clusters/eu/a.yaml", flux_kustomization("a", "apps/catalog"));
    assert!(!shop().to(&other).leaves_unchecked("`clusters/prod` is gone").has("path-not-found"));
}
