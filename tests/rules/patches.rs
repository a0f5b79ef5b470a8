//! Patches that do not do what they say, and near misses that do.

use crate::report::Report;
use crate::tree::{Tree, shop};

const LIST: &str = "apps/web/kustomization.yaml";
const OBJECT: &str = "apps/web/object.yaml";
const PATCH: &str = "apps/web/patch.yaml";

fn document(kind: &str, spec: &str) -> String {
    let version = match kind {
        "Pod" | "Service" => "v1",
        _ => "example.com/v1",
    };
    format!(
        "apiVersion: {version}\nkind: {kind}\nmetadata: {{name: one, namespace: shop}}\nspec:\n  {spec}\n"
    )
}

fn with_object(kind: &str, spec: &str) -> Tree {
    shop().listing("apps/web", "object.yaml", &document(kind, spec))
}

fn patching(tree: Tree, kind: &str, spec: &str) -> Tree {
    tree.with(PATCH, document(kind, spec)).appending(LIST, "patches:\n  - path: patch.yaml")
}

fn patch_added(kind: &str, spec: &str, patch: &str) -> Report {
    with_object(kind, spec).change(|tree| patching(tree, kind, patch))
}

/// The findings of the rules on patches and on what the server refuses.
fn about_patches(report: &Report) -> Vec<String> {
    let rules = ["patch-drops", "patch-conflict", "ignored-field", "invalid-spec", "build-failed"];
    let findings = report.findings.iter().filter(|finding| rules.contains(&&*finding.rule));
    findings.map(|finding| finding.summary().split(':').take(1).collect()).collect()
}

#[track_caller]
fn draws(report: Report, expected: &str) -> Report {
    let messages = Vec::from_iter(report.findings.iter().map(|finding| &finding.message));
    assert_eq!(about_patches(&report).join(", "), expected, "{messages:#?}");
    report
}

const DROPS: &str = "patch-drops warning apps/web/patch.yaml";
const TWO: &str =
    "containers: [{name: a, image: a, env: [{name: A}, {name: B}]}, {name: b, image: b}]";

#[test]
fn a_merge_patch_wipes_what_it_does_not_name() {
    for (kind, spec, patch, lost) in [
        ("Pod", TWO, "containers: [{name: a, env: [{Name: C}]}]", "`spec.containers[a].env[A]`"),
        ("Thing", "tolerations: [{key: a}]", "tolerations: [{key: b}]", "`spec.tolerations[a]`"),
        ("Thing", TWO, "containers: [{name: c, image: c}]", "`spec.containers[b]`"),
        (
            "Thing",
            "containers: [{name: a, image: a}]",
            "containers: [{name: a, tty: true}]",
            "[a].image`",
        ),
        (
            "Thing",
            "steps: [{name: a}, {name: b}]",
            "steps: [{name: a, $patch: delete}]",
            "`spec.steps[b]`",
        ),
        (
            "Thing",
            "steps: [{name: a, run: x}, {name: b, run: y}]",
            "steps: [{name: a, run: z}]",
            "`spec.steps[b]`",
        ),
        (
            "Thing",
            "from: [{secretRef: {name: a}}]",
            "from: [{configMapRef: {name: b}}]",
            "`spec.from[a]`",
        ),
    ] {
        let report = draws(patch_added(kind, spec, patch), DROPS);
        assert!(report.findings.iter().any(|finding| finding.message.contains(lost)), "{patch}");
    }
}

#[test]
fn a_merge_patch_asks_for_the_loss() {
    for (kind, spec, patch) in [
        ("Pod", TWO, "containers: [{name: b, $patch: delete}]"),
        ("Pod", TWO, "containers: [{name: a, env: null}]"),
        ("Pod", TWO, "containers: [{name: a, env: [{$patch: replace}, {name: C}]}]"),
        ("Pod", TWO, "containers: [{name: c, image: c}]"),
        ("Thing", TWO, "containers: []"),
        ("Thing", TWO, "containers: [{name: b, image: b}]"),
        ("Thing", "containers: [{name: a, env: [{name: A}]}]", "containers: [{name: a, env: []}]"),
        ("Thing", "steps: [{name: a}]", "steps: [{name: b, run: x}, {name: c, run: y}]"),
        ("Thing", "select: [{byLabel: a}]", "select: [{byExpression: b}]"),
        ("Thing", "envFrom: [{secretRef: {name: SET_ME}}]", "envFrom: [{secretRef: {name: b}}]"),
        ("Thing", "args: [a, b, c]", "args: [d]"),
        ("Thing", "rules: [{host: a, port: 1}]", "rules: [{host: b, port: 2}]"),
        ("Thing", "env: [{name: A, value: a}]", "env: [{name: A, valueFrom: {secret: a}}]"),
    ] {
        draws(patch_added(kind, spec, patch), "");
    }
}

#[test]
fn a_value_of_a_patch_is_not_applied() {
    let ignored = "ignored-field warning apps/web/patch.yaml";
    let (bare, tcp) =
        ("ports: [{port: 80, targetPort: 1}]", "ports: [{port: 80, protocol: TCP, targetPort: 2}]");
    draws(patch_added("Service", tcp, bare), ignored).says("`protocol`");
    draws(patch_added("Service", tcp, &tcp.replace('2', "3")), "");
    let replace = "containers: [{name: a, image: c, $patch: replace}]";
    draws(patch_added("Pod", TWO, replace), ignored).says("`spec.containers[a].image`");
}

#[test]
fn an_edit_is_lost_in_a_list_that_a_patch_copies() {
    let hosts = "hosts:\n    - {name: a, port: 1}";
    let base = patching(
        with_object("Thing", hosts),
        "Thing",
        &format!("{hosts}\n    - {{name: b, port: 1}}"),
    );
    let gains = |tree: Tree| tree.appending(OBJECT, "    - {name: c, port: 1}");
    draws(base.change(gains), "ignored-field warning apps/web/object.yaml");
    // An overlay sets the same field on purpose.
    draws(base.change(|tree| tree.replacing(OBJECT, "port: 1", "port: 2")), "");
    // Another unit applies the file as it is.
    let shared = base.replacing(
        "apps/worker/kustomization.yaml",
        "resources:",
        "resources:\n  - ../web/object.yaml",
    );
    draws(shared.setting("worker", "nameSuffix: -two").change(gains), "");
}

#[test]
fn a_parent_replaces_the_patches_of_its_children() {
    let patches = |key| {
        format!(
            "[{{target: {{kind: Deployment}}, patch: '- {{op: add, path: /spec/{key}, value: 2}}'}}]"
        )
    };
    let parent = |tree: Tree| {
        let patch = format!(
            "{{kind: Any, metadata: {{name: all}}, spec: {{patches: {}}}}}",
            patches("minReadySeconds")
        );
        let entry = format!(
            "patches:\n- target: {{kind: Kustomization, name: 'w.*'}}\n  patch: |\n    {patch}"
        );
        tree.appending("clusters/prod/kustomization.yaml", &entry)
    };
    let child = |tree: Tree| tree.setting("web", &format!("patches: {}", patches("replicas")));
    let base = shop().with(
        "clusters/prod/kustomization.yaml",
        "resources: [flux-system/gotk-sync.yaml, web.yaml]\n",
    );
    draws(parent(base.clone()).change(child), "ignored-field warning clusters/prod/web.yaml");
    draws(child(base).change(parent), "patch-drops warning clusters/prod/kustomization.yaml");
}

#[test]
fn a_number_comes_to_mean_another_item() {
    let conflict = "patch-conflict warning apps/web/kustomization.yaml";
    let by_number = |first| {
        format!(
            "  - target: {{kind: Pod}}\n    patch: |{first}\n      - {{op: add, path: /spec/containers/0/tty, value: true}}"
        )
    };
    let guard = "\n      - {op: test, path: /spec/containers/0/name, value: b}";
    let both = |first| {
        with_object("Pod", TWO).change(|tree| {
            patching(tree, "Pod", "containers: [{name: b, image: c}]")
                .appending(LIST, &by_number(first))
        })
    };
    draws(both(""), conflict).says("`a` is now item 1");
    draws(both(guard), "");

    let base = with_object("Pod", TWO).appending(LIST, "patches:").appending(LIST, &by_number(""));
    let edit = |old, new| base.change(|tree| tree.replacing(OBJECT, old, new));
    assert!(
        about_patches(&edit("containers: [", "containers: [{name: c, image: c}, "))
            .contains(&conflict.into())
    );
    assert!(!about_patches(&edit("name: a", "name: c")).contains(&conflict.into()));
}

#[test]
fn a_patch_for_one_object_hits_a_new_one() {
    let with_target = |target| {
        patching(with_object("Thing", "size: 1"), "Thing", "size: 2")
            .appending(LIST, &format!("    target: {target}"))
    };
    let gains = |name: &'static str| {
        move |tree: Tree| {
            tree.appending(
                OBJECT,
                &format!("---\n{}", document("Thing", "size: 1").replace("one", name)),
            )
        }
    };
    let base = with_target("{kind: Thing}");
    draws(base.change(gains("two")), "patch-conflict warning apps/web/kustomization.yaml")
        .says("Thing shop/two too");
    draws(gains("two")(base.clone()).change(gains("three")), "");
    draws(base.replacing(PATCH, "one", "all").change(gains("two")), "");
    draws(with_target("{kind: Thing, name: '.*'}").change(gains("two")), "");
}

fn on_flux(version: &str) -> Tree {
    shop().with(
        "clusters/prod/flux-system/gotk-components.yaml",
        format!("# Flux Version: {version}\n"),
    )
}

#[test]
fn an_image_of_the_controller_loses_a_pinned_tag() {
    let mirror = |version, fields: &str| {
        let base = on_flux(version)
            .appending(LIST, "images: [{name: registry.example.com/web, newTag: v2}]");
        base.change(|tree| {
            tree.setting("web", &format!("images: [{{name: registry.example.com/web, {fields}}}]"))
        })
    };
    draws(mirror("v2.8.8", "newName: mirror/web"), "patch-conflict warning clusters/prod/web.yaml");
    draws(mirror("v2.8.8", "newName: mirror/web, newTag: v2"), "");
    draws(mirror("v2.9.4", "newName: mirror/web"), "");
}

/// kustomize 5.4.3 crashes on the first order, and builds the second.
#[test]
fn an_old_kustomize_crashes_after_a_delete() {
    let delete =
        "{apiVersion: v1, kind: Service, metadata: {name: one, namespace: shop}, $patch: delete}\n";
    let edit = document("Thing", "size: 2");
    let change = |version, documents: [&str; 2]| {
        let objects = [document("Service", "clusterIP: None"), document("Thing", "size: 1")];
        let base = on_flux(version).listing("apps/web", "object.yaml", &objects.join("---\n"));
        base.change(|tree| patching(tree, "Thing", "").with(PATCH, documents.join("---\n")))
    };
    draws(change("v2.6.0", [delete, &edit]), "build-failed error apps/web/patch.yaml");
    draws(change("v2.6.0", [&edit, delete]), "");
    draws(change("v2.7.0", [delete, &edit]), "");
}

#[test]
fn a_fault_is_reported_in_the_patch_that_causes_it() {
    for (kind, spec, patch) in [
        ("Service", "ports: [{name: web, port: 80}]", "ports: [{name: web, port: 81}]"),
        ("Service", "ports: [{port: 80}]", "ports: [{name: admin, port: 81}]"),
        ("Pod", TWO, "containers: [{name: b, image: null}]"),
    ] {
        draws(patch_added(kind, spec, patch), "invalid-spec error apps/web/patch.yaml");
    }
}

#[test]
fn a_new_object_meets_patches_that_were_there() {
    let for_all = |path, value| {
        format!(
            "  - target: {{kind: Thing}}\n    patch: |\n      - {{op: add, path: /spec/{path}, value: {value}}}"
        )
    };
    let gains = |tree: Tree, spec| {
        tree.with("apps/web/two.yaml", document("Thing", spec).replace("one", "two")).replacing(
            LIST,
            "resources:",
            "resources:\n  - two.yaml",
        )
    };
    let base = with_object("Thing", "size: 1").appending(LIST, "patches:");
    let base = base
        .appending(LIST, &for_all("select", "{a: b}"))
        .appending(LIST, &for_all("env", "[{name: A}]"));
    draws(base.change(|tree| gains(tree, "select: {placeholder: none}")), "");
    draws(
        base.change(|tree| gains(tree, "env: [{name: B}]")),
        "ignored-field warning apps/web/two.yaml",
    );

    let exception = "  - {target: {kind: Thing, labelSelector: '!a'}, path: patch.yaml}";
    let with_exception = |tree: Tree| {
        tree.with(PATCH, document("Thing", "env: [{name: C}]").replace("one", "all"))
            .appending(LIST, exception)
    };
    draws(base.change(with_exception), DROPS);
    draws(with_exception(base).change(|tree| gains(tree, "size: 1")), "");
}
