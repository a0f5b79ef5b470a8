//! Changes that go wrong in many places at once. A healthy fleet never runs the code that reports.

use tempfile::TempDir;

use crate::repositories::{commit, flux_kustomization, write};

/// What there is `size` of, the size to start from, and the repository with the change in its
/// working tree.
pub type Case = (&'static str, usize, fn(usize) -> TempDir);

pub const CASES: [Case; 8] = [
    ("Kustomizations that lose their path", 400, renamed_folder),
    ("Namespaces in a deleted file", 400, deleted_file),
    ("clusters with no gotk-sync.yaml", 200, inferred_clusters),
    ("units that share as many variables", 200, shared_variables),
    ("misspelt bases", 400, misspelt_bases),
    ("misspelt variables", 400, misspelt_variables),
    ("waivers with a path", 300, path_waivers),
    ("patches on one object", 300, patches_on_one_object),
];

type Files = Vec<(String, String)>;

fn renamed_folder(size: usize) -> TempDir {
    let units = each(size, |n| flux_kustomization(&format!("app-{n}"), &format!("apps/app-{n}")));
    let apps = (0..size).map(|n| (format!("apps/app-{n}/map.yaml"), config_map(n, "a: b")));
    let root = cluster([("clusters/prod/apps.yaml".into(), units)].into_iter().chain(apps), vec![]);
    std::fs::rename(root.path().join("apps"), root.path().join("workloads")).unwrap();
    root
}

fn deleted_file(size: usize) -> TempDir {
    let file = "clusters/prod/namespaces.yaml";
    let namespace = |n| format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: team-{n}}}\n");
    let maps = (0..size).map(|n| (format!("clusters/prod/team-{n}.yaml"), config_map(n, "a: b")));
    let root = cluster(maps.chain([(file.into(), each(size, namespace))]), vec![]);
    std::fs::remove_file(root.path().join(file)).unwrap();
    root
}

fn inferred_clusters(size: usize) -> TempDir {
    let site = |n| {
        [
            (format!("sites/{n}/shop.yaml"), flux_kustomization("shop", "shop")),
            (format!("sites/{n}/kustomization.yaml"), "resources: [shop.yaml]\n".into()),
        ]
    };
    let shop = |text| ("shop/objects.yaml".to_owned(), text);
    change((0..size).flat_map(site).chain([shop(claim(0))]), vec![shop(config_map(0, "a: b"))])
}

fn shared_variables(size: usize) -> TempDir {
    cluster([], with_variables(size, "mode: in-${SETTING_0}"))
}

fn misspelt_variables(size: usize) -> TempDir {
    let mut files = with_variables(size, "a: b");
    files[1].1 = files[1].1.split("---\n").take(1).collect();
    let uses = String::from_iter((0..size).map(|n| format!("key-{n}: in-${{SETING_{n}}}\n  ")));
    files[2].1 = config_map(0, &uses);
    cluster([], files)
}

/// A ConfigMap of variables, the units that read it, and the one file that they all build.
fn with_variables(size: usize, data: &str) -> Files {
    let values = String::from_iter((0..size).map(|n| format!("SETTING_{n}: text\n  ")));
    let source = config_map(0, &values).replace("team-0", "flux-system");
    let unit = |n| {
        flux_kustomization(&format!("app-{n}"), "web")
            + &format!("  targetNamespace: team-{n}\n")
            + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}\n"
    };
    vec![
        ("clusters/prod/variables.yaml".into(), source),
        ("clusters/prod/apps.yaml".into(), each(size, unit)),
        ("web/map.yaml".into(), config_map(0, data)),
    ]
}

fn misspelt_bases(size: usize) -> TempDir {
    let base = |n| (format!("bases/team-{n}/kustomization.yaml"), "resources: []\n".to_owned());
    let overlay = |n| {
        let text = format!("resources: [../../bases/teams-{n}]\n");
        (format!("overlays/{n}/kustomization.yaml"), text)
    };
    change((0..size).map(base), (0..size).map(overlay).collect())
}

fn path_waivers(size: usize) -> TempDir {
    let waiver = |n| format!("- {{rule: prune-stateful, path: 'apps/{n}/*', reason: A cache.}}\n");
    let config = format!("waivers:\n{}", String::from_iter((0..size).map(waiver)));
    let claims = |text| ("clusters/prod/claims.yaml".to_owned(), text);
    cluster([(".kcheck.yaml".into(), config), claims(each(size, claim))], vec![claims(claim(0))])
}

fn patches_on_one_object(size: usize) -> TempDir {
    let patch = |n| {
        format!(
            "- target: {{kind: ConfigMap}}\n  patch: '[{{op: add, path: /data/k{n}, value: v}}]'\n"
        )
    };
    let listing = |patches: String| {
        ("kustomization.yaml".to_owned(), format!("resources: [map.yaml]\npatches:\n{patches}"))
    };
    let base = [("map.yaml".into(), config_map(0, "a: b")), listing(patch(size))];
    change(base, vec![listing((0..size).map(patch).collect())])
}

fn cluster(base: impl IntoIterator<Item = (String, String)>, head: Files) -> TempDir {
    let root = flux_kustomization("flux-system", "clusters/prod");
    change(
        base.into_iter().chain([("clusters/prod/flux-system/gotk-sync.yaml".into(), root)]),
        head,
    )
}

fn change(base: impl IntoIterator<Item = (String, String)>, head: Files) -> TempDir {
    let root = TempDir::new().unwrap();
    base.into_iter().for_each(|(path, text)| write(root.path(), &path, &text));
    let root = commit(root);
    head.iter().for_each(|(path, text)| write(root.path(), path, text));
    root
}

fn each(size: usize, document: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..size).map(document)).join("---\n")
}

fn config_map(team: usize, data: &str) -> String {
    let metadata = format!("metadata: {{name: settings, namespace: team-{team}}}");
    format!("apiVersion: v1\nkind: ConfigMap\n{metadata}\ndata:\n  {data}\n")
}

fn claim(number: usize) -> String {
    let metadata = format!("metadata: {{name: data-{number}, namespace: shop}}");
    let spec = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";
    format!("apiVersion: v1\nkind: PersistentVolumeClaim\n{metadata}\n{spec}\n")
}
