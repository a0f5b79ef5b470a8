//! Synthetic repositories of any size.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Each cluster applies its own overlay of each app. An overlay has a component, a patch and an
/// image, over a base with a Deployment, a Service and a generated ConfigMap.
pub fn fleet(clusters: usize, apps: usize) -> TempDir {
    let root = TempDir::new().unwrap();
    let put = |path: String, text: String| write(root.path(), &path, &text);
    let component = "kind: Component\npatches:\n- target: {kind: Deployment}\n  patch: |\n    kind: Deployment\n    metadata: {name: any}\n    spec: {template: {spec: {securityContext: {runAsNonRoot: true}}}}\n";
    put("components/hardened/kustomization.yaml".into(), component.into());
    for app in (0..apps).map(|app| format!("app-{app}")) {
        put(format!("apps/{app}/base/app.yaml"), workload(&app));
        put(
            format!("apps/{app}/base/kustomization.yaml"),
            format!(
                "resources: [app.yaml]\nconfigMapGenerator: [{{name: {app}, literals: [LEVEL=info]}}]\n"
            ),
        );
        for cluster in (0..clusters).map(|cluster| format!("cluster-{cluster}")) {
            let overlay = format!(
                "namespace: {app}\nresources: [../base]\ncomponents: [../../../components/hardened]\n\
                 images: [{{name: {app}, newTag: v2}}]\npatches:\n{}",
                replicas_patch(&app)
            );
            put(format!("apps/{app}/{cluster}/kustomization.yaml"), overlay);
            let definition = flux_kustomization(&app, &format!("apps/{app}/{cluster}"));
            let namespace = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {app}}}\n");
            put(
                format!("clusters/{cluster}/{app}.yaml"),
                format!(
                    "{definition}  postBuild: {{substitute: {{CLUSTER: {cluster}}}}}\n---\n{namespace}"
                ),
            );
        }
    }
    for folder in (0..clusters).map(|cluster| format!("clusters/cluster-{cluster}")) {
        put(
            format!("{folder}/flux-system/gotk-sync.yaml"),
            flux_kustomization("flux-system", &folder),
        );
    }
    commit(root)
}

/// The same fleet, where each cluster has one ApplicationSet in the place of its Kustomizations.
pub fn argo_fleet(clusters: usize, apps: usize) -> TempDir {
    let root = fleet(clusters, apps);
    let source = |path: &str| {
        format!(
            "project: default, source: {{repoURL: fleet, path: '{path}'}}, \
             destination: {{name: in-cluster, namespace: argocd}}, syncPolicy: {{automated: {{prune: true}}}}"
        )
    };
    for cluster in (0..clusters).map(|cluster| format!("cluster-{cluster}")) {
        let folder = format!("clusters/{cluster}");
        fs::remove_dir_all(root.path().join(&folder)).unwrap();
        let objects = format!(
            "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: root, namespace: argocd}}
spec: {{{}}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: apps, namespace: argocd}}
spec:
  goTemplate: true
  generators: [{{git: {{repoURL: fleet, directories: [{{path: apps/*/{cluster}}}]}}}}]
  template:
    metadata: {{name: '{{{{ index .path.segments 1 }}}}'}}
    spec: {{{}}}
",
            source(&folder),
            source("{{ .path.path }}")
        );
        write(root.path(), &format!("{folder}/argocd.yaml"), &objects);
        for app in (0..apps).map(|app| format!("app-{app}")) {
            let namespace = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {app}}}\n");
            write(root.path(), &format!("{folder}/{app}.yaml"), &namespace);
        }
    }
    commit(root)
}

pub fn edit_one_overlay(root: &Path) {
    let path = root.join("apps/app-0/cluster-0/kustomization.yaml");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("v2", "v3")).unwrap();
}

/// One cluster, in which each app is a release of the chart that `helm create` writes.
pub fn releases(apps: usize) -> TempDir {
    let root = TempDir::new().unwrap();
    let created = Command::new("helm").args(["create", "chart"]).current_dir(root.path()).output();
    assert!(created.unwrap().status.success(), "`helm create` failed");
    let put = |path: String, text: String| write(root.path(), &path, &text);
    for app in (0..apps).map(|app| format!("app-{app}")) {
        let release = format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {app}, namespace: flux-system}}
spec:
  interval: 1h
  chart: {{spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}
  values: {{replicaCount: 2, image: {{repository: {app}}}}}
"
        );
        put(format!("apps/{app}/release.yaml"), release);
        put(format!("cluster/{app}.yaml"), flux_kustomization(&app, &format!("apps/{app}")));
    }
    put("cluster/flux-system/gotk-sync.yaml".into(), flux_kustomization("flux-system", "cluster"));
    commit(root)
}

pub fn edit_one_value(root: &Path) {
    let path = root.join("apps/app-0/release.yaml");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("Count: 2", "Count: 3")).unwrap();
}

/// Every object is renamed, so that every reference must be followed.
pub fn one_large_build(objects: usize) -> TempDir {
    let apps = || (0..objects / 3).map(|app| format!("app-{app}"));
    let generators =
        String::from_iter(apps().map(|app| format!("- {{name: {app}, literals: [LEVEL=info]}}\n")));
    single_build(
        apps(),
        &format!("namespace: shop\nnamePrefix: prod-\nconfigMapGenerator:\n{generators}"),
    )
}

/// One patch for each workload.
pub fn many_patches(patches: usize) -> TempDir {
    let apps = || (0..patches).map(|app| format!("app-{app}"));
    single_build(
        apps(),
        &format!("patches:\n{}", String::from_iter(apps().map(|app| replicas_patch(&app)))),
    )
}

fn single_build(apps: impl Iterator<Item = String>, fields: &str) -> TempDir {
    let root = TempDir::new().unwrap();
    write(root.path(), "apps.yaml", &Vec::from_iter(apps.map(|app| workload(&app))).join("---\n"));
    write(root.path(), "kustomization.yaml", &format!("resources: [apps.yaml]\n{fields}"));
    commit(root)
}

fn replicas_patch(app: &str) -> String {
    format!(
        "- target: {{kind: Deployment, name: {app}}}\n  patch: |\n    - {{op: add, path: /spec/replicas, value: 3}}\n"
    )
}

fn workload(app: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata: {{name: {app}}}
spec:
  selector: {{matchLabels: {{app: {app}}}}}
  template:
    metadata: {{labels: {{app: {app}}}}}
    spec:
      containers:
      - name: main
        image: {app}:v1
        ports: [{{name: http, containerPort: 8080}}]
        env: [{{name: CLUSTER, value: 'in-${{CLUSTER}}'}}]
        envFrom: [{{configMapRef: {{name: {app}}}}}]
        readinessProbe: {{httpGet: {{path: /ready, port: http}}}}
        resources: {{requests: {{cpu: 100m, memory: 64Mi}}, limits: {{memory: 128Mi}}}}
---
apiVersion: v1
kind: Service
metadata: {{name: {app}}}
spec:
  selector: {{app: {app}}}
  ports: [{{port: 80, targetPort: http}}]
"
    )
}

pub fn flux_kustomization(name: &str, path: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {name}, namespace: flux-system}}
spec:
  interval: 10m
  path: {path}
  prune: true
  sourceRef: {{kind: GitRepository, name: flux-system}}
"
    )
}

pub fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn commit(root: TempDir) -> TempDir {
    let identity =
        "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false -c gc.auto=0";
    for words in ["init -q", "add --all", &format!("{identity} commit -qm start")] {
        let status = Command::new("git").args(words.split(' ')).current_dir(root.path()).status();
        assert!(status.unwrap().success(), "`git {words}` failed");
    }
    root
}
