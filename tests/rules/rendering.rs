//! What kustomize-controller makes of one Kustomization, as `build --flux` prints it.

use crate::tree::{Tree, manifest, shop};

const SETTINGS: &str = "apps/worker/settings.yaml";

fn worker(tree: &Tree) -> String {
    tree.print(None, "build --flux flux-system/worker")
}

fn with_sources(tree: Tree, sources: &str) -> Tree {
    tree.replacing(
        "clusters/prod/worker.yaml",
        "  postBuild:\n",
        &format!("  postBuild:\n    substituteFrom: [{sources}]\n"),
    )
}

fn variables(kind: &str, name: &str, data: &str) -> String {
    manifest(kind, name, data).replace("shop", "flux-system")
}

#[test]
fn every_field_that_edits_the_build_takes_effect() {
    let fields = [
        "namePrefix: a-",
        "nameSuffix: -z",
        "commonMetadata: {labels: {team: orders}, annotations: {owner: shop}}",
        "images: [{name: registry.example.com/worker, newTag: 2.0.0}]",
        "components: [../../components/absent]",
        "ignoreMissingComponents: true",
        "patches: [{target: {name: settings}, patch: '- {op: add, path: /data/ADDED, value: $$5}'}]",
    ];
    insta::assert_snapshot!(worker(
        &fields.iter().fold(shop(), |tree, field| tree.setting("worker", field))
    ));
}

#[test]
fn a_child_runs_as_its_parent_patched_it() {
    let parent = "resources: [flux-system/gotk-sync.yaml, worker.yaml]\npatches:\n- target: {name: worker}\n  patch: '- {op: replace, path: /spec/postBuild/substitute/REGION, value: south}'";
    assert!(
        worker(&shop().with("clusters/prod/kustomization.yaml", parent)).contains("orders-south")
    );
}

#[test]
fn later_sources_of_variables_win_and_inline_ones_beat_them() {
    let tree = with_sources(shop(), "{kind: ConfigMap, name: a}, {kind: ConfigMap, name: b}")
        .appending(SETTINGS, "  ALL: ${A}-${B}");
    let tree = tree
        .with("clusters/prod/a.yaml", variables("ConfigMap", "a", "data: {A: a, B: a, REGION: a}"));
    let built =
        worker(&tree.with("clusters/prod/b.yaml", variables("ConfigMap", "b", "data: {B: b}")));
    assert!(built.contains("ALL: a-b") && built.contains("orders-north"), "{built}");
}

#[test]
fn a_change_to_variables_reaches_the_units_that_use_them() {
    let base = with_sources(shop(), "{kind: ConfigMap, name: sizes}").replacing(
        "apps/worker/replicas.yaml",
        "3",
        "${SIZE}",
    );
    let base =
        base.with("clusters/prod/sizes.yaml", variables("ConfigMap", "sizes", "data: {SIZE: '3'}"));
    base.change(|tree| tree.replacing("clusters/prod/sizes.yaml", "'3'", "'-3'"))
        .finds(&["invalid-spec error clusters/prod/sizes.yaml:6"]);
}

#[test]
fn an_encrypted_or_outside_variable_passes_every_check() {
    let tree = with_sources(shop(), "{kind: Secret, name: sizes}").replacing(
        "apps/worker/replicas.yaml",
        "3",
        "${SIZE}",
    );
    tree.check_all().finds(&[]).leaves_unchecked("`SIZE`");
    let encrypted = "stringData: {SIZE: 'ENC[AES256_GCM,data:Mw==,type:str]'}\nsops: {mac: x}";
    let tree = tree.with("clusters/prod/sizes.yaml", variables("Secret", "sizes", encrypted));
    tree.appending("clusters/prod/flux-system/gotk-sync.yaml", "  decryption: {provider: sops}")
        .check_all()
        .finds(&[])
        .leaves_unchecked("`SIZE`");
}

#[test]
fn without_a_variable_nothing_is_substituted() {
    let tree = shop().replacing(
        "clusters/prod/worker.yaml",
        "    substitute:\n      REGION: north\n",
        "    substitute: {}\n",
    );
    assert!(worker(&tree.appending(SETTINGS, "  KEPT: $$ ${A:=b}")).contains("KEPT: $$ ${A:=b}"));
}

#[test]
fn a_variable_in_a_long_script_is_found_on_its_own_line() {
    let script = "  run: |\n    echo $${name} ${names:=all}\n    echo ${name}";
    shop()
        .change(|tree| tree.appending(SETTINGS, script))
        .finds(&["undefined-variable warning apps/worker/settings.yaml:9"]);
}

/// Each case was built with kustomize 5.3.0.
#[test]
fn a_null_is_fatal_on_old_kustomize_only_in_a_searched_list_after_a_merge_patch() {
    let old = shop()
        .replacing("clusters/prod/flux-system/gotk-components.yaml", "v2.8.8", "v2.2.3")
        .without("clusters/prod/catalog.yaml")
        .without("apps/catalog");
    let null =
        |key: &str| old.clone().appending("apps/worker/deployment.yaml", &format!("      {key}:"));
    null("volumes").check_all().finds(&["null-list error"]);
    null("tolerations").check_all().finds(&["null-list warning"]);
    null("volumes")
        .replacing("apps/worker/kustomization.yaml", "patches:\n  - path: replicas.yaml\n", "")
        .check_all()
        .finds(&["null-list warning"]);
}

#[test]
fn a_name_that_is_unknown_or_ambiguous_is_refused_with_a_hint() {
    let refusal = |tree: &Tree, name: &str| {
        let output = tree.run(None, &format!("build --flux {name}"));
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal(&shop(), "worker").contains("Did you mean `flux-system/worker`?"));
    let sync = shop().0["clusters/prod/flux-system/gotk-sync.yaml"].replace("/prod", "/test");
    let two = shop().with("clusters/test/flux-system/gotk-sync.yaml", sync);
    assert!(refusal(&two, "flux-system/flux-system").contains("`--cluster`"));
    assert!(
        two.print(None, "build --flux flux-system/flux-system --cluster clusters/test")
            .contains("./clusters/test")
    );
}

#[test]
fn flux_renders_no_chart() {
    let chart =
        |tree: Tree| tree.appending("apps/web/kustomization.yaml", "helmCharts: [{name: cache}]");
    shop()
        .change(chart)
        .finds(&["build-failed error apps/web/kustomization.yaml:6"])
        .says("HelmRelease");
    shop()
        .without("clusters")
        .change(chart)
        .finds(&["unseen-change note"])
        .leaves_unchecked("--enable-helm");
}

#[test]
fn one_missing_variable_is_one_fault_however_much_it_spoils() {
    let named = |kind| manifest(kind, "${REGION}", "");
    let base = shop().listing("apps/worker", "a.yaml", &named("ConfigMap")).listing(
        "apps/worker",
        "b.yaml",
        &named("ServiceAccount"),
    );
    let report =
        base.change(|tree| tree.replacing("clusters/prod/worker.yaml", "REGION", "REGIONS"));
    report
        .finds(&["invalid-spec error", "undefined-variable warning"])
        .says("Did you mean `REGIONS`?");
}

#[test]
fn dropping_post_build_leaves_expressions_as_they_are_written() {
    let drop = |tree: Tree| {
        tree.replacing(
            "clusters/prod/worker.yaml",
            "  postBuild:\n    substitute:\n      REGION: north\n",
            "",
        )
    };
    shop().change(drop).finds(&["undefined-variable warning apps/worker/settings.yaml:6"]);
    shop().change(|tree| drop(tree).replacing(SETTINGS, "${REGION}", "north")).finds(&[]);
}

#[test]
fn a_secret_stays_hidden_when_it_is_substituted_into_a_child() {
    let sources = "  postBuild: {substituteFrom: [{kind: Secret, name: keys}]}";
    let base = shop().appending("clusters/prod/flux-system/gotk-sync.yaml", sources);
    let base = base.with(
        "clusters/prod/keys.yaml",
        variables("Secret", "keys", "stringData: {KEY: hunter2pw}"),
    );
    let patch =
        "patches: [{target: {name: settings}, patch: '- {op: add, path: /data/K, value: ${KEY}}'}]";
    let plan = base.clone().setting("worker", patch).print(Some(&base), "plan --diff");
    assert!(plan.contains("+ data.K: (hidden)") && !plan.contains("hunter2pw"), "{plan}");
}

#[test]
fn a_failed_render_prints_nothing_and_says_where() {
    let output = shop().without(SETTINGS).run(None, "build --flux flux-system/worker");
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("apps/worker/kustomization.yaml:5"));
}

#[test]
fn a_fault_that_a_variable_causes_stands_at_the_variable() {
    let (claim, definition) = ("apps/catalog/claim.yaml", "clusters/prod/catalog.yaml");
    let base = shop()
        .replacing(claim, "storageClassName: standard", "storageClassName: ${CLASS}")
        .appending(definition, "  postBuild: {substitute: {CLASS: standard}}");
    let edit = |tree: Tree| tree.replacing(definition, "standard", "fast");
    base.change(edit).finds(&["immutable-change error clusters/prod/catalog.yaml:14"]);
    // A waiver at the place of use covers it too.
    base.replacing(claim, "${CLASS}", "${CLASS} # kcheck: ignore[immutable-change] moved by hand")
        .change(edit)
        .finds(&[]);
}

#[test]
fn a_base_that_nothing_uses_may_leave_a_required_field_to_its_overlays() {
    let service = crate::tree::manifest("Service", "search", "spec: {ports: [{name: http}]}");
    let add = |folder: &str| {
        shop().change(|tree| {
            tree.with(&format!("{folder}/kustomization.yaml"), "resources: [service.yaml]")
                .with(&format!("{folder}/service.yaml"), &service)
        })
    };
    add("apps/base/search").finds(&[]);
    assert!(add("apps/search").has("invalid-spec warning"));
}
