//! FluxInstances and ResourceSets.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

const INSTANCE: &str = "clusters/prod/instance.yaml";
const SYNC: &str = "  sync: {kind: GitRepository, url: 'https://git.example.com/shop/fleet', ref: refs/heads/main, path: clusters/prod}\n";
const SET: &str = "clusters/prod/teams.yaml";

const NAMESPACES: &str = "  resources:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: << inputs.team >>
";

fn object(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "apiVersion: fluxcd.controlplane.io/v1\nkind: {kind}\n\
         metadata:\n  name: {name}\n  namespace: flux-system\nspec:\n{spec}"
    )
}

fn operated() -> Tree {
    let spec = format!("  distribution: {{version: 2.x, registry: example.com}}\n{SYNC}");
    shop()
        .without("clusters/prod/flux-system")
        .with(INSTANCE, object("FluxInstance", "flux", &spec))
}

/// The shop with a set that has two inputs, on lines 8 and 9.
fn teams(rest: &str) -> Tree {
    shop().with(
        SET,
        object(
            "ResourceSet",
            "teams",
            &format!("  inputs:\n  - team: red\n  - team: blue\n{rest}"),
        ),
    )
}

fn provider(name: &str, spec: &str) -> String {
    object("ResourceSetInputProvider", name, &format!("  {spec}\n"))
        .replace("metadata:\n", "metadata:\n  labels: {role: team}\n")
}

fn annotated(tree: Tree, before: &str, annotation: &str) -> Tree {
    let indent = &before[..before.len() - before.trim_start().len()];
    tree.replacing(
        SET,
        before,
        &format!("{indent}annotations:\n{indent}  fluxcd.controlplane.io/{annotation}\n{before}"),
    )
}

#[track_caller]
fn names(tree: &Tree) -> Vec<String> {
    let output = tree.print(None, "build --flux ResourceSet/flux-system/teams");
    output.lines().filter_map(|line| line.strip_prefix("  name: ")).map(String::from).collect()
}

#[test]
fn the_root_goes_with_the_sync_of_its_instance() {
    operated().check_all().finds(&[]);
    operated()
        .change(|tree| tree.replacing(INSTANCE, SYNC, ""))
        .finds(&["inventory-wipe error"])
        .says("Namespace shop");
    let renamed =
        operated().change(|tree| tree.replacing(INSTANCE, "{kind: Git", "{name: fleet, kind: Git"));
    assert!(renamed.has("inventory-wipe error"));
}

#[test]
fn removing_an_instance_is_one_finding_on_it() {
    let report = operated().change(|tree| tree.without(INSTANCE)).finds(&["prune-stateful error"]);
    assert_eq!(report.findings[0].object.as_deref(), Some("FluxInstance/flux-system/flux"));
}

#[test]
fn a_misspelt_field_is_refused_and_wipes_nothing() {
    operated()
        .change(|tree| tree.replacing(INSTANCE, "sync:", "synk:"))
        .finds(&["malformed-spec error"]);
    operated()
        .change(|tree| tree.replacing(INSTANCE, "path:", "pth:"))
        .finds(&["malformed-spec error"]);
    assert!(
        !operated()
            .change(|tree| tree.appending(INSTANCE, "  novelty: true"))
            .has("malformed-spec error")
    );
}

#[test]
fn each_patch_of_an_instance_applies_alone() {
    let patches = "  kustomize:\n    patches:\n    \
        - patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: source-controller}}'\n    \
        - {target: {kind: Kustomization}, patch: '- {op: replace, path: /spec/prune, value: false}'}";
    let base = operated().appending(INSTANCE, patches);
    base.change(|tree| tree.without("clusters/prod/catalog.yaml")).finds(&["orphaned note"]);
    base.change(|tree| {
        tree.appending(
            INSTANCE,
            "    - {target: {kind: Bucket}, patch: '- {op: remove, path: /spec}'}",
        )
    })
    .finds(&["patch-no-match warning clusters/prod/instance.yaml:13"]);
}

#[test]
fn overlays_and_variables_may_give_an_instance_its_path() {
    let shared = |path: &str| operated().0[INSTANCE].replace("clusters/prod", path);
    let overlay = |folder: &str| {
        format!(
            "resources: [../../setup/instance.yaml]\npatches:\n- target: {{kind: FluxInstance}}\n  \
             patch: '- {{op: replace, path: /spec/sync/path, value: {folder}}}'"
        )
    };
    let tree = Tree::default()
        .with("k/a/kustomization.yaml", overlay("k/a"))
        .with("k/b/kustomization.yaml", overlay("k/b"));
    let tree = tree.with("setup/instance.yaml", shared("UNSET")).has_clusters(&["k/a", "k/b"]);
    assert_eq!(tree.check_all().finds(&[]).not_checked, []);
    Tree::default()
        .with("setup/instance.yaml", shared("'k/${NAME}'"))
        .with("k/a/kustomization.yaml", "resources: []")
        .with("k/b/kustomization.yaml", "resources: []")
        .has_clusters(&["k/a", "k/b"]);
}

#[test]
fn a_multitenant_instance_refuses_a_source_in_another_namespace() {
    let tenant = flux_kustomization("extra", "extra")
        .replace("  namespace: flux-system", "  namespace: shop")
        .replace("name: flux-system}", "name: flux-system, namespace: flux-system}");
    let added = |tree: Tree| {
        tree.with("clusters/prod/extra.yaml", &tenant)
            .with("extra/a.yaml", manifest("ConfigMap", "a", ""))
    };
    let confined = |tree: Tree| tree.appending(INSTANCE, "  cluster: {multitenant: true}");
    operated().change(added).finds(&[]);
    confined(operated()).change(added).finds(&["source-missing error clusters/prod/extra.yaml"]);
    assert!(
        added(operated()).change(confined).has("source-missing error clusters/prod/extra.yaml")
    );
}

#[test]
fn a_copied_cluster_that_still_syncs_the_original_is_never_applied() {
    let copy = |tree: Tree| tree.with("clusters/dr/instance.yaml", operated().0[INSTANCE].clone());
    operated().change(copy).finds(&["unlisted-file warning clusters/dr/instance.yaml"]);
    operated()
        .change(|tree| copy(tree).replacing("clusters/dr/instance.yaml", "/prod", "/dr"))
        .finds(&[]);
}

#[test]
fn a_finding_points_at_the_input_or_the_template() {
    let base = teams(NAMESPACES);
    base.change(|tree| tree.replacing(SET, "blue", "green"))
        .finds(&["prune-stateful error clusters/prod/teams.yaml:9"]);
    base.change(|tree| tree.replacing(SET, "inputs.team", "inputs.tema"))
        .finds(&["build-failed error clusters/prod/teams.yaml:14"])
        .says("`team`");
    let added = base
        .change(|tree| tree.replacing(SET, "  resources:", "  - team: Not_Valid\n  resources:"));
    added.finds(&["invalid-spec error clusters/prod/teams.yaml:10"]);
}

#[test]
fn what_a_set_makes_is_followed_and_its_removal_is_one_finding() {
    let child =
        flux_kustomization("<< inputs.team >>", "teams/<< inputs.team >>").replace('\n', "\n    ");
    let claim = |name: &str| {
        shop().0["apps/catalog/claim.yaml"].replacen(
            "  name: ",
            &format!("  namespace: shop\n  name: {name}-"),
            1,
        )
    };
    let base = teams(&format!("  resourcesTemplate: |\n    {child}"))
        .with("teams/red/a.yaml", claim("red"))
        .with("teams/red/b.yaml", manifest("ConfigMap", "b", ""))
        .with("teams/blue/a.yaml", claim("blue"));
    base.change(|tree| tree.without("teams/red/a.yaml")).finds(&["prune-stateful error"]);
    base.change(|tree| tree.replacing(SET, "  - team: blue\n", ""))
        .finds(&["inventory-wipe error clusters/prod/teams.yaml"]);
    let report = base.change(|tree| tree.without(SET)).finds(&["prune-stateful error"]);
    assert_eq!(report.findings[0].object.as_deref(), Some("ResourceSet/flux-system/teams"));
    assert!(
        report
            .changes
            .iter()
            .any(|change| change.object.contains("/red-") && change.action == "delete")
    );
}

#[test]
fn marks_keep_or_drop_what_a_set_makes() {
    const NAME: &str = "      name: <<";
    let drop_blue = |tree: Tree| tree.replacing(SET, "  - team: blue\n", "");
    annotated(teams(NAMESPACES), NAME, "prune: disabled")
        .change(drop_blue)
        .finds(&["orphaned note"]);
    let only_red = "reconcile: << if eq inputs.team \"red\" >>enabled<< else >>disabled<< end >>";
    teams(NAMESPACES)
        .change(|tree| annotated(tree, NAME, only_red))
        .finds(&["prune-stateful error"])
        .says("Namespace blue");
    let paused = annotated(teams(NAMESPACES), "  name: teams", "reconcile: disabled");
    assert!(!paused.change(|tree| tree.without(SET)).has("prune-stateful"));
}

#[test]
fn static_providers_are_flattened_or_permuted() {
    let from = "  inputsFrom: [{selector: {matchLabels: {role: team}}}]\n";
    let with = |rest: &str| {
        teams(&format!("{from}{rest}"))
            .with(
                "clusters/prod/p1.yaml",
                provider("Big-one", "{type: Static, defaultValues: {team: green}}")
                    .replace("Big", "big"),
            )
            .with(
                "clusters/prod/p2.yaml",
                provider("other", "{type: Static}").replace("role: team", "role: none"),
            )
    };
    assert_eq!(names(&with(NAMESPACES)), ["red", "blue", "green"]);
    let product = NAMESPACES
        .replace("<< inputs.team >>", "<< inputs.teams.team >>-<< inputs.big_one.team >>");
    assert_eq!(
        names(&with(&format!("  inputStrategy: {{name: Permute}}\n{product}"))),
        ["red-green", "blue-green"]
    );
    assert!(
        with(NAMESPACES)
            .change(|tree| tree.replacing("clusters/prod/p1.yaml", "green", "pink"))
            .has("prune-stateful error")
    );
}

#[test]
fn inputs_from_a_service_hide_only_what_is_made_from_them() {
    let base = teams(&format!("  inputsFrom: [{{name: requests}}]\n{NAMESPACES}")).with(
        "clusters/prod/p.yaml",
        provider("requests", "{type: GitHubPullRequest, url: 'https://git.example.com/a'}"),
    );
    base.check_all().finds(&[]);
    assert!(
        base.change(|tree| tree.replacing(SET, "  - team: blue\n", "")).has("prune-stateful error")
    );
    base.change(|tree| tree.replacing("clusters/prod/p.yaml", "com/a", "com/b"))
        .finds(&["unseen-change note clusters/prod/p.yaml"]);
}

#[test]
fn the_first_object_wins_within_a_step_and_fails_across_steps() {
    let entry = "{apiVersion: v1, kind: Namespace, metadata: {name: shared}}";
    assert_eq!(
        names(&teams(&format!("  steps: [{{name: a, resources: [{entry}, {entry}]}}]"))),
        ["shared"]
    );
    teams(&format!(
        "  steps: [{{name: a, resources: [{entry}]}}, {{name: b, resources: [{entry}]}}]"
    ))
    .check_all()
    .finds(&["build-failed error"])
    .says("two steps make Namespace shared");
}

#[test]
fn a_copied_secret_has_the_type_of_its_original() {
    let copy = "  resources:\n  - apiVersion: v1\n    kind: Secret\n    metadata: {name: pull, namespace: shop, \
                annotations: {fluxcd.controlplane.io/copyFrom: shop/original}}\n";
    teams(copy)
        .change(|tree| tree.appending(SET, "    type: kubernetes.io/dockerconfigjson"))
        .finds(&[]);
}

#[test]
fn a_copied_config_map_supplies_the_variables_of_the_original() {
    let copy = "  resources:\n  - {apiVersion: v1, kind: ConfigMap, metadata: {name: vars, namespace: flux-system, \
                annotations: {fluxcd.controlplane.io/copyFrom: shop/original}}}\n";
    let user = flux_kustomization("extra", "extra")
        + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n";
    let tree = teams(copy)
        .with("clusters/prod/extra.yaml", user)
        .with("extra/a.yaml", manifest("ConfigMap", "a", "data: {zone: 'in-${ZONE}'}"));
    tree.check_all().finds(&[]);
    let known = tree
        .with("clusters/prod/original.yaml", manifest("ConfigMap", "original", "data: {ZONE: eu}"));
    assert!(known.print(None, "build --flux flux-system/extra").contains("zone: in-eu"));
}
