//! Patches that break or undo each other, and those that only look as if they did.

use crate::kustomize::ErrorKind;

use super::support::{Folder, WEB, web};

const CONTAINER: &str = "/spec/template/spec/containers/0";

fn json(target: &str, operation: &str) -> String {
    format!("- target: {{{target}}}\n  patch: |\n    - {{{operation}}}\n")
}

fn merge(spec: &str) -> String {
    format!(
        "- patch: |\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata: {{name: web}}\n    {spec}\n"
    )
}

fn component(name: &str, patch: &str) -> String {
    format!("-- {name}/kustomization.yaml --\nkind: Component\npatches:\n{patch}")
}

fn siblings(first: &str, second: &str) -> Folder {
    web(&format!("components: [a, b]\n{}{}", component("a", first), component("b", second)))
}

/// The field, whether it is discarded, and the files of the two patches.
fn overwrites(folder: &Folder) -> Vec<String> {
    let build = folder.build();
    build.result.unwrap();
    let file = |origin| folder.line(origin).split(['/', ':']).next().unwrap().to_owned();
    let found = build.trace.review().overwrites.iter();
    found
        .map(|one| {
            format!("{} {} {} {}", one.field, one.discards, file(one.first), file(one.second))
        })
        .collect()
}

#[test]
fn a_component_breaks_a_later_patch() {
    let edit = json(
        "name: web",
        &format!("op: replace, path: {CONTAINER}/resources/limits/memory, value: 2Gi"),
    );
    let removal = format!("op: remove, path: {CONTAINER}/resources");
    let folder = web(&format!(
        "components: [a]\npatches:\n{edit}{}",
        component("a", &json("name: web", &removal))
    ));
    let ErrorKind::Conflict { earlier } = folder.error().kind else {
        panic!("{:?}", folder.error())
    };
    assert_eq!(folder.line(earlier), format!("a/kustomization.yaml: - {{{removal}}}"));
}

#[test]
fn two_components_delete_one_object() {
    let folder = siblings(&merge("$patch: delete"), &merge("$patch: delete"));
    let ErrorKind::Conflict { earlier } = folder.error().kind else {
        panic!("{:?}", folder.error())
    };
    assert_eq!(folder.line(earlier), "a/kustomization.yaml: $patch: delete");
}

#[test]
fn a_patch_that_never_worked_is_no_conflict() {
    let folder = siblings(
        &merge("spec: {replicas: 2}"),
        &json("name: web", "op: remove, path: /spec/paused"),
    );
    assert_eq!(folder.error().kind, ErrorKind::Other);
}

#[test]
fn siblings_undo_each_other() {
    let tolerate =
        |key| merge(&format!("spec: {{template: {{spec: {{tolerations: [{{key: {key}}}]}}}}}}"));
    let (two, three) = (merge("spec: {replicas: 2}"), merge("spec: {replicas: 3}"));
    assert_eq!(overwrites(&siblings(&two, &three)), ["spec.replicas false a b"]);
    assert_eq!(
        overwrites(&siblings(&two, &json("name: web", "op: remove, path: /spec/replicas"))),
        ["spec.replicas true a b"]
    );
    assert_eq!(
        overwrites(&siblings(&tolerate("gpu"), &tolerate("spot"))),
        ["spec.template.spec.tolerations true a b"]
    );
    assert_eq!(overwrites(&web(&format!("patches:\n{two}{three}"))).len(), 1);
}

#[test]
fn agreeing_and_adding_are_no_conflict() {
    let env = |name| {
        merge(&format!(
            "spec: {{template: {{spec: {{containers: [{{name: main, env: [{{name: {name}}}]}}]}}}}}}"
        ))
    };
    let list = json("name: web", "op: add, path: /spec/list, value: [a]");
    for (first, second) in [
        (merge("spec: {replicas: 2}"), merge("spec: {replicas: 2}")),
        (env("A"), env("B")),
        (list.clone(), json("name: web", "op: add, path: /spec/list/0, value: b")),
        (list, merge("spec: {list: [b, a]}")),
    ] {
        assert_eq!(overwrites(&siblings(&first, &second)), [""; 0]);
    }
}

#[test]
fn an_override_is_no_conflict() {
    let (two, three) = (merge("spec: {replicas: 2}"), merge("spec: {replicas: 3}"));
    let base = format!(
        "{}-- base/kustomization.yaml --\nresources: [web.yaml]\npatches:\n{two}",
        WEB.replace("web.yaml", "base/web.yaml")
    );
    let for_all = json("kind: Deployment", "op: add, path: /spec/replicas, value: 2");
    let by_label = "kind: Deployment, labelSelector: '!absent'";
    let by_label = json(by_label, "op: replace, path: /spec/replicas, value: 5");
    assert_eq!(overwrites(&web(&format!("patches:\n{by_label}{for_all}"))).len(), 1);
    for folder in [
        Folder::new(&format!(
            "{base}-- kustomization.yaml --\nresources: [base]\npatches:\n{three}"
        )),
        web(&format!("components: [a]\npatches:\n{three}{}", component("a", &two))),
        web(&format!("patches:\n{for_all}{three}")),
        web(&format!("patches:\n{for_all}{by_label}")),
        siblings(&for_all, &by_label),
    ] {
        assert_eq!(overwrites(&folder), [""; 0]);
    }
}

#[test]
fn a_conflict_is_found_however_many_patches_follow() {
    let (two, three) = (merge("spec: {replicas: 2}"), merge("spec: {replicas: 3}"));
    let add = |n| json("name: web", &format!("op: add, path: /spec/key{n}, value: 1"));
    let folder = web(&format!("patches:\n{two}{three}{}", String::from_iter((0..100).map(add))));
    assert_eq!(overwrites(&folder).len(), 1);
    let histories = folder.build().trace.histories;
    assert_eq!((histories[0].iter().count(), histories[0].recent().count()), (102, 32));
}
