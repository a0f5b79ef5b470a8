use std::process::Command;

use super::{SERVICES, fleet};
use crate::report::Report;
use crate::tree::Tree;

const GO: &str = "goTemplate: true";
const GIT: &str = "repoURL: 'https://git.example.com/acme/fleet.git', revision: main";

/// The fleet with another set in the place of its own. `name` and `path` go into its template.
fn set(settings: &str, generators: &str, [name, path]: [&str; 2]) -> Tree {
    let text = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: services, namespace: argocd}}\n\
         spec:\n  generators: [{generators}]\n  template:\n    metadata:\n      name: '{name}'\n    spec:\n      \
         project: default\n      source:\n        repoURL: https://git.example.com/acme/fleet.git\n        path: '{path}'\n      \
         destination: {{name: in-cluster, namespace: '{name}'}}\n      syncPolicy: {{automated: {{prune: true}}}}\n  {settings}\n"
    );
    fleet().with(SERVICES, text)
}

/// The names of the Applications that the set generates.
fn names(tree: &Tree) -> Vec<String> {
    let names = tree.units().into_iter().skip(4).filter(|unit| unit.starts_with("bootstrap"));
    names.map(|unit| unit.split(' ').nth(1).unwrap().replace("Application/argocd/", "")).collect()
}

#[test]
fn generators_give_what_argo_cd_gives() {
    let folders = format!("{{git: {{{GIT}, directories: [{{path: 'services/*'}}]}}}}");
    let regions = "{list: {elements: [{region: eu}, {region: us}]}}";
    let matrix = format!("{{matrix: {{generators: [{regions}, {folders}]}}}}");
    let dependent = "{matrix: {generators: [{list: {elements: [{all: [{n: a}, {n: b}]}]}}, {list: {elementsYaml: '{{ toJson .all }}'}}]}}".replace("n:", "id:");
    let merge = "{merge: {mergeKeys: [id], generators: [{list: {elements: [{id: a, tier: low}, {id: b, tier: low}]}}, \
                 {list: {elements: [{id: b, tier: high}, {id: c, tier: high}]}}]}}";
    let excluding = folders.replace("}]", "}, {path: '*/web', exclude: true}]");
    let selected = "{list: {elements: [{id: a}, {id: b}]}, selector: {matchExpressions: [{key: id, operator: NotIn, values: [a]}]}}";
    for (settings, generators, name, expected) in [
        ("", &*folders, "{{path[1]}}", &["uploads", "web"][..]),
        ("", &excluding, "{{ path.basename }}", &["uploads"]),
        (
            "",
            &matrix,
            "{{region}}-{{path.basename}}",
            &["eu-uploads", "eu-web", "us-uploads", "us-web"],
        ),
        (GO, &dependent, "{{ .id }}", &["a", "b"]),
        ("", merge, "{{id}}-{{tier}}", &["a-low", "b-high"]),
        (GO, selected, "{{ .id }}", &["b"]),
        (
            GO,
            "{list: {elements: [{size: 1000000}]}}",
            "n{{ .size | toString | normalize }}",
            &["n1e-06"],
        ),
    ] {
        assert_eq!(names(&set(settings, generators, [name, "catalog"])), expected, "{generators}");
    }
}

#[test]
fn a_file_gives_its_parameters_and_takes_the_blame_for_them() {
    let files = format!("{{git: {{{GIT}, files: [{{path: 'teams/*.yaml'}}]}}}}");
    let base = set(GO, &files, ["{{ .team.name }}", "{{ .folder }}"]);
    let base = base.with("teams/deep/a.yaml", "team: {name: media}\nfolder: services/uploads\n");
    assert_eq!(names(&base), ["media"]);
    let report = base.change(|tree| tree.replacing("teams/deep/a.yaml", "uploads", "upload"));
    report.finds(&["path-not-found error teams/deep/a.yaml:2"]);
    let copy = |tree: Tree| tree.with("teams/b.yaml", "team: {name: media}\nfolder: catalog\n");
    assert!(base.change(copy).has("generator-failed error"));
    base.change(|tree| tree.with("teams/b.yaml", "team: [\n"))
        .finds(&["generator-failed error teams/b.yaml"]);
}

#[test]
fn a_set_that_fails_deletes_nothing() {
    let report = fleet().change(|tree| {
        tree.replacing(SERVICES, ".path.basename", ".path.basenam").without("services/uploads")
    });
    report
        .finds(&["generator-failed error argocd/services.yaml:17"])
        .says("Did you mean `basename`?");
}

#[test]
fn what_is_no_longer_generated_is_deleted_with_its_objects() {
    fleet()
        .change(|tree| tree.without("services/uploads"))
        .finds(&["inventory-wipe error"])
        .says("preserveResourcesOnDeletion");
    fleet()
        .change(|tree| tree.replacing(SERVICES, "services/*", "service/*"))
        .finds(&["inventory-wipe error argocd/services.yaml:14"]);
    fleet().change(|tree| tree.without(SERVICES)).finds(&["inventory-wipe error"]);
}

#[test]
fn a_set_may_preserve_the_objects_or_the_applications() {
    let is_harmless = |policy: &str, edit: fn(Tree) -> Tree| {
        let report =
            fleet().appending(SERVICES, &format!("  syncPolicy: {{{policy}}}")).change(edit);
        report.findings.iter().all(|finding| finding.severity == "note")
    };
    assert!(
        is_harmless("preserveResourcesOnDeletion: true", |tree| tree.without("services/uploads"))
    );
    assert!(is_harmless("preserveResourcesOnDeletion: true", |tree| tree.without(SERVICES)));
    assert!(is_harmless("applicationsSync: create-update", |tree| tree.without("services/uploads")));
    assert!(!is_harmless("applicationsSync: create-update", |tree| tree.without(SERVICES)));
}

#[test]
fn a_template_patch_is_merged_in() {
    let patch = "  templatePatch: |\n    {{- if eq .path.basename \"uploads\" }}\n    spec: {destination: {namespace: shop-media}}\n    {{- end }}";
    fleet()
        .change(|tree| tree.appending(SERVICES, patch))
        .finds(&["prune-stateful error argocd/services.yaml:32"]);
}

#[test]
fn clusters_outside_git_give_possible_applications() {
    let clusters = "{clusters: {selector: {matchLabels: {tier: prod}}}}";
    let base = set("", clusters, ["media-{{name}}", "services/uploads"]);
    base.check_all().finds(&[]);
    assert!(
        base.change(|tree| tree.replacing(SERVICES, "name: 'media-", "name: 'files-"))
            .has("inventory-wipe error")
    );
    base.change(|tree| tree.replacing(SERVICES, "tier: prod", "tier: live"))
        .finds(&["inventory-wipe warning", "unseen-change note"]);
    base.change(|tree| tree.without("services/uploads")).finds(&["path-not-found warning"]);
    set("", clusters, ["media-{{name}}", "never/there"]).check_all().finds(&[]);
}

#[test]
fn a_merge_names_clusters_that_git_does_not_show() {
    let merge = |elements: &str| {
        let clusters = "{clusters: {values: {folder: web}}}";
        let generators = format!(
            "{{merge: {{mergeKeys: [name], generators: [{clusters}, {{list: {{elements: [{elements}]}}}}]}}}}"
        );
        set("", &generators, ["app-{{name}}", "services/{{values.folder}}"])
    };
    let named = merge("{name: east, values.folder: uploads}");
    assert_eq!(names(&named)[1], "app-east");
    assert!(!named.to(&merge("")).has("inventory-wipe"), "the cluster falls back to the default");
}

#[test]
fn a_clusters_secret_in_git_is_proof_and_is_not_printed() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: east\n  namespace: argocd\n  labels:\n    \
        argocd.argoproj.io/secret-type: cluster\n    tier: prod\nstringData: {name: east, server: 'https://hidden.example.com'}\n";
    let base = set(
        "",
        "{clusters: {selector: {matchLabels: {tier: prod}}}}",
        ["media-{{name}}", "services/uploads"],
    );
    let base = base.with("argocd/east.yaml", secret).replacing(
        SERVICES,
        "name: in-cluster",
        "server: '{{server}}'",
    );
    assert_eq!(names(&base), ["media-east"]);
    base.change(|tree| tree.without("services/uploads")).finds(&["path-not-found error"]);
    assert!(!base.print(Some(&fleet().without("services")), "plan --diff").contains("hidden"));
}

#[test]
#[cfg(unix)]
fn work_past_a_bound_is_refused() {
    let elements =
        |key: &str| Vec::from_iter((0..150).map(|n| format!("{{{key}: e{n}}}"))).join(", ");
    let lists = ["a", "b"].map(|key| format!("{{list: {{elements: [{}]}}}}", elements(key)));
    let product = format!("{{matrix: {{generators: [{}]}}}}", lists.join(", "));
    let one = "{list: {elements: [{a: b}]}}";
    for (tree, limit) in [
        (set("", &product, ["{{a}}-{{b}}", "catalog"]), "more than 20000 results"),
        (set(GO, one, ["{{ range 99999999999 }}{{ end }}", "catalog"]), "more than 5000000 steps"),
        (
            set(
                GO,
                one,
                ["{{ define \"t\" }}{{ template \"t\" }}{{ end }}{{ template \"t\" }}", "catalog"],
            ),
            "128 deep",
        ),
    ] {
        let mut in_2_gb = Command::new("sh");
        in_2_gb.args(["-c", "ulimit -v 2000000; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_kcheck")]);
        Report::of(tree.run_as(in_2_gb, None, "--all --format json"))
            .finds(&["generator-failed error argocd/services.yaml"])
            .says(limit);
    }
}

#[test]
fn preserving_resources_in_the_template_is_misplaced_and_preserves_nothing() {
    let misplaced = fleet().appending(SERVICES, "        preserveResourcesOnDeletion: true");
    fleet().to(&misplaced).finds(&["ignored-field warning argocd/services.yaml:30"]);
    assert!(misplaced.change(|tree| tree.without("services/uploads")).has("inventory-wipe error"));
}

#[test]
fn a_set_that_an_overlay_deletes_is_reported_there_even_if_its_file_changes_too() {
    let listed = "resources: [catalog.yaml, project.yaml, services.yaml]\n";
    let patch = "patches: [{patch: '{$patch: delete, apiVersion: argoproj.io/v1alpha1, \
                 kind: ApplicationSet, metadata: {name: services, namespace: argocd}}'}]";
    let report = fleet().with("argocd/kustomization.yaml", listed).change(|tree| {
        tree.appending("argocd/kustomization.yaml", patch).appending(SERVICES, "# retired")
    });
    report.finds(&["inventory-wipe error argocd/kustomization.yaml:2"]);
}
