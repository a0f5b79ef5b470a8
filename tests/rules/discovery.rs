//! Entry points and sources, as repositories declare them or fail to.

use crate::tree::{Tree, flux_kustomization, shop};

const INSTANCE: &str = "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux, namespace: flux-system}\n\
    spec:\n  distribution: {version: 2.7.x}\n  sync: {kind: GitRepository, url: 'https://git.example.com/shop/fleet', path: clusters/prod}\n";

fn unbootstrapped() -> Tree {
    shop().without("clusters/prod/flux-system")
}

/// Checks that the only cluster has this heading, and renders all that the shop has.
#[track_caller]
fn assert_cluster(tree: &Tree, heading: &str) {
    let list = tree.print(None, "list");
    assert_eq!(list.lines().next(), Some(heading), "{list}");
    let units = if list.contains("FluxInstance") {
        "1 FluxInstance, 5 Kustomizations, 6"
    } else {
        "5 Kustomizations, 5"
    };
    assert!(list.ends_with(&format!("1 cluster, {units} of them rendered in full.\n")), "{list}");
    tree.check_all().finds(&[]);
}

#[test]
fn lists_a_bootstrapped_cluster_as_a_tree() {
    let tree = shop().replacing("clusters/prod/worker.yaml", "apps/worker", "apps/gone");
    insta::assert_snapshot!(tree.print(None, "list"));
}

#[test]
fn finds_a_flux_instance() {
    assert_cluster(
        &unbootstrapped().with("bootstrap/instance.yaml", INSTANCE),
        "Cluster clusters/prod, Flux 2.7",
    );
}

#[test]
fn finds_the_values_of_the_instance_chart_in_a_file_or_a_config_map() {
    let values =
        "instance:\n  sync: {url: 'https://git.example.com/shop/fleet', path: clusters/prod}\n";
    assert_cluster(
        &unbootstrapped().with("bootstrap/values.yaml", values),
        "Cluster clusters/prod",
    );
    let config_map = format!("kind: ConfigMap\ndata:\n  values.yaml: {values:?}\n");
    assert_cluster(
        &unbootstrapped().with("bootstrap/values.yaml", config_map),
        "Cluster clusters/prod",
    );
}

#[test]
fn the_patches_of_an_instance_apply_to_its_root() {
    let patch = "  kustomize:\n    patches:\n    - target: {kind: Kustomization}\n      patch: '- {op: replace, path: /spec/prune, value: false}'";
    let base = unbootstrapped()
        .with("bootstrap/instance.yaml", INSTANCE)
        .appending("bootstrap/instance.yaml", patch);
    base.change(|tree| tree.without("clusters/prod/catalog.yaml")).finds(&["orphaned note"]);
}

#[test]
fn finds_a_root_that_applies_itself_or_that_is_not_in_git() {
    assert_cluster(
        &unbootstrapped()
            .with("clusters/prod/root.yaml", flux_kustomization("root", "clusters/prod")),
        "Cluster clusters/prod (inferred)",
    );
    assert_cluster(&unbootstrapped(), "Cluster clusters/prod (inferred)");
}

#[test]
fn an_artifact_may_be_made_from_a_subfolder() {
    assert_cluster(&shop().moving("", "kubernetes/"), "Cluster kubernetes/clusters/prod, Flux 2.8");
}

#[test]
fn paths_may_be_relative_to_the_output_of_an_artifact_generator() {
    let generator = "apiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: split, namespace: flux-system}\n\
        spec:\n  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n\
        \x20 artifacts: [{name: web, copy: [{from: '@repo/apps/web/**', to: '@artifact/out/'}]}]\n";
    let tree = shop().with("clusters/prod/split.yaml", generator).replacing(
        "clusters/prod/web.yaml",
        "./apps/web",
        "./out",
    );
    let tree = tree.replacing(
        "clusters/prod/web.yaml",
        "GitRepository\n    name: flux-system",
        "ExternalArtifact\n    name: web",
    );
    assert_cluster(&tree, "Cluster clusters/prod, Flux 2.8");
    assert!(
        tree.change(|tree| tree.replacing("apps/web/service.yaml", "80", "80800"))
            .has("force-delete")
    );
    let unlist = |tree: Tree| {
        tree.replacing("apps/web/kustomization.yaml", "  - service.yaml\n", "")
            .without("apps/web/service.yaml")
    };
    tree.change(unlist).finds(&["prune note apps/web/kustomization.yaml:4"]);
}

#[test]
fn a_source_with_the_same_address_is_this_repository_unless_it_is_pinned() {
    let source = |revision: &str| {
        let source = format!(
            "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: apps, namespace: flux-system}}\nspec: {{interval: 1m, url: 'https://git.example.com/shop/fleet.git', ref: {{{revision}}}}}"
        );
        let tree = shop().with("clusters/prod/source.yaml", source).replacing(
            "clusters/prod/web.yaml",
            "    name: flux-system",
            "    name: apps",
        );
        tree.replacing("clusters/prod/web.yaml", "./apps/web", "./gone").check_all()
    };
    source("branch: main").finds(&["path-not-found error"]);
    source("tag: v1").finds(&[]).leaves_unchecked("`sources`");
}

#[test]
fn an_entry_point_that_cannot_be_placed_is_said_once() {
    let instance = INSTANCE.replace("clusters/prod", "elsewhere");
    let report = unbootstrapped()
        .with("bootstrap/instance.yaml", instance)
        .without("apps/catalog")
        .without("clusters/prod/catalog.yaml")
        .check_all();
    assert_eq!(report.finds(&[]).leaves_unchecked("`entry-points`").not_checked.len(), 1);
}

#[test]
fn breaking_the_file_that_declares_a_cluster_does_not_hide_it() {
    let sync = "clusters/prod/flux-system/gotk-sync.yaml";
    shop()
        .change(|tree| tree.appending(sync, "  ["))
        .finds(&["yaml-syntax error clusters/prod/flux-system/gotk-sync.yaml"]);
    shop()
        .change(|tree| tree.replacing(sync, "./clusters/prod", "./cluster/prod"))
        .finds(&["path-not-found error"]);
}

#[test]
fn ignoring_a_file_prunes_it_from_a_scanned_folder_and_breaks_a_listed_one() {
    shop()
        .change(|tree| tree.with(".sourceignore", "namespace.yaml"))
        .finds(&["prune-stateful error .sourceignore:1"]);
    shop()
        .change(|tree| tree.with("apps/.sourceignore", "service.yaml"))
        .finds(&["build-failed error apps/web/kustomization.yaml:5"]);
}

#[test]
fn the_first_ignore_pattern_turns_the_defaults_off() {
    let base = shop().with("clusters/prod/.sops.yaml", "creation_rules: []");
    base.check_all().finds(&[]);
    base.change(|tree| tree.with(".sourceignore", "*.md"))
        .finds(&["build-failed error clusters/prod/.sops.yaml"]);
}

#[test]
fn a_hidden_folder_holds_a_cluster_only_where_no_other_does() {
    let hidden = shop().moving("", ".deploy/");
    assert_cluster(&hidden, "Cluster .deploy/clusters/prod, Flux 2.8");
    assert_cluster(
        &Tree(shop().0.into_iter().chain(hidden.0).collect()),
        "Cluster clusters/prod, Flux 2.8",
    );
}

#[test]
fn a_template_does_not_speak_for_the_cluster_that_it_points_at() {
    let sync = shop().0["clusters/prod/flux-system/gotk-sync.yaml"].clone();
    let tree = shop().with("clusters/_template/flux-system/gotk-sync.yaml", sync);
    assert_cluster(&tree, "Cluster clusters/prod, Flux 2.8");
}

#[test]
fn a_kustomization_that_no_known_cluster_applies_is_not_checked() {
    let base = shop().with("misc/web.yaml", flux_kustomization("other", "apps/web"));
    base.change(|tree| tree.without("misc"))
        .finds(&["unseen-change note"])
        .leaves_unchecked("`entry-points`");
}
