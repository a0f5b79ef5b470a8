//! Files that nothing lists, files inside a ConfigMap, and whose variable a `${...}` is.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

const LIST: &str = "apps/web/kustomization.yaml";

fn account() -> String {
    manifest("ServiceAccount", "extra", "")
}

#[test]
fn a_file_is_unlisted_though_a_namesake_elsewhere_is_listed() {
    let base = shop().with("shared/account.yaml", account().replace("extra", "shared"));
    let base = base.appending(LIST, "  - ../../shared/account.yaml");
    let adds = |tree: Tree| tree.with("apps/web/account.yaml", account());
    base.change(adds).finds(&["unlisted-file warning apps/web/account.yaml"]);
    base.appending(LIST, "  # - ./account.yaml").change(adds).finds(&[]);
}

#[test]
fn a_folder_is_unlisted() {
    let unlisted = |tree: &Tree, edit: &dyn Fn(Tree) -> Tree| {
        let findings = tree.change(edit).findings.into_iter();
        findings.filter(|it| it.rule == "unlisted-file").map(|it| it.summary()).collect::<Vec<_>>()
    };
    let with_folder = |listed: &'static str| {
        move |tree: Tree| {
            let tree = tree.with("apps/web/extra/account.yaml", account());
            tree.with("apps/web/extra/kustomization.yaml", listed)
        }
    };
    let folder = with_folder("resources: [account.yaml]\n");
    assert_eq!(
        unlisted(&shop(), &folder),
        ["unlisted-file warning apps/web/extra/kustomization.yaml:1"]
    );
    let unit = |tree: Tree| {
        tree.with("apps/web/extra/ks.yaml", flux_kustomization("extra", "./apps/worker"))
    };
    assert_eq!(unlisted(&shop(), &unit), ["unlisted-file warning apps/web/extra/ks.yaml:2"]);

    let set = manifest("ApplicationSet", "all", "").replace("v1", "argoproj.io/v1alpha1");
    let off = shop().appending(LIST, "  # - extra");
    for found in [
        unlisted(&off, &folder),
        unlisted(&off, &unit),
        unlisted(&shop().listing("apps/web", "set.yaml", &set), &folder),
        unlisted(
            &shop().listing("apps/web", "ks.yaml", &flux_kustomization("extra", "./apps/worker")),
            &unit,
        ),
        unlisted(&shop(), &|tree| folder(tree).appending(LIST, "  - extra")),
        unlisted(&shop(), &with_folder("resources: [account.yaml, ../service.yaml]\n")),
        unlisted(&shop(), &with_folder("kind: Component\nresources: [account.yaml]\n")),
    ] {
        assert_eq!(found, [""; 0]);
    }
}

#[test]
fn a_file_in_a_config_map_stops_parsing() {
    let change = |key: &str, old: &str, new: &str| {
        let map = |text| manifest("ConfigMap", "files", &format!("data:\n  {key}: |\n    {text}"));
        let base = shop().listing("apps/web", "files.yaml", &map(old));
        base.change(|tree| tree.with("apps/web/files.yaml", map(new)))
    };
    for (key, old, new) in [("a.yml", "a: [b]", "a: b: c"), ("a.json", "[1]", "[1,]")] {
        change(key, old, new).finds(&["yaml-syntax warning apps/web/files.yaml"]).says(key);
    }
    for (key, old, new) in [
        ("a.txt", "a: [b]", "a: [b"),
        ("a.yaml", "a: [b", "a: [c"),
        ("a.yaml", "a: b", "a: {{ .b }} c"),
        ("a.yaml", "a: b", "{a: !secret b, [c]: d, e: *f, a: g?}"),
        ("a.json", "[1]", "[${SIZE}]"),
    ] {
        change(key, old, new).finds(&[]);
    }
}

#[test]
fn a_generated_file_is_reported_in_that_file() {
    let generator = "configMapGenerator: [{name: files, namespace: shop, files: [b.json=a.json]}]";
    let base = shop().appending(LIST, generator).with("apps/web/a.json", "{\n\"a\": 1\n}\n");
    let report = base.change(|tree| tree.replacing("apps/web/a.json", "1", "one"));
    report.finds(&["yaml-syntax warning apps/web/a.json:2"]);
}

#[test]
fn a_parent_blanks_the_variable_of_its_child() {
    let child =
        flux_kustomization("child", "./apps/child") + "  postBuild: {substitute: {SIZE: '2'}}\n";
    let base = shop().with("apps/child/account.yaml", account()).listing(
        "apps/worker",
        "child.yaml",
        &child,
    );
    let uses = "  commonMetadata: {annotations: {size: 'x${SIZE}'}}";
    let report = base.change(|tree| tree.appending("apps/worker/child.yaml", uses));
    report.says("the parent, Kustomization `flux-system/worker`").says("`$${SIZE}`");
}
