//! Things that are not there, and things that come too late.

use crate::tree::{Tree, flux_kustomization, manifest, shop};

const WORKER: &str = "apps/worker/deployment.yaml";
const RELEASE: &str = "apps/catalog/release.yaml";
const DANGLING: &str = "dangling-reference warning";

fn custom(api_version: &str, kind: &str, name: &str, spec: &str) -> String {
    manifest(kind, name, &format!("spec: {spec}")).replacen("v1", api_version, 1)
}

fn release(name: &str, rest: &str) -> String {
    let spec = format!("{{interval: 1h, chartRef: {{kind: OCIRepository, name: {name}}}, {rest}}}");
    custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, &spec)
}

fn external_secret(name: &str, target: &str) -> String {
    custom("external-secrets.io/v1", "ExternalSecret", name, &format!("{{target: {target}}}"))
}

/// With a new Deployment among the worker's, whose pods have these further fields.
fn running(tree: Tree, fields: &str) -> Tree {
    let pod = format!("{{containers: [{{name: a, image: a}}], {fields}}}");
    let spec = format!(
        "{{selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, spec: {pod}}}}}"
    );
    tree.listing("apps/worker", "mailer.yaml", &custom("apps/v1", "Deployment", "mailer", &spec))
}

fn mounting(tree: Tree, volume: &str) -> Tree {
    running(tree, &format!("volumes: [{{name: v, {volume}}}]"))
}

#[test]
fn a_near_name_is_evidence_and_a_strange_one_is_not() {
    let claim = |name: &str| format!("persistentVolumeClaim: {{claimName: {name}}}");
    shop().change(|tree| mounting(tree, &claim("photo"))).finds(&[DANGLING]).says("`photos`");
    shop().change(|tree| mounting(tree, &claim("photos"))).finds(&[]);
    shop().change(|tree| mounting(tree, &claim("archive"))).finds(&[]);
    shop().change(|tree| mounting(tree, "configMap: {name: setings, optional: true}")).finds(&[]);
}

#[test]
fn what_the_base_already_uses_exists() {
    let base = shop().replacing(WORKER, "name: settings", "name: setings");
    base.change(|tree| mounting(tree, "configMap: {name: setings}")).finds(&[]);
}

#[test]
fn what_an_operator_or_a_chart_makes_counts() {
    let base =
        shop().listing("apps/web", "key.yaml", &external_secret("vault", "{name: mail-key}"));
    base.change(|tree| mounting(tree, "secret: {secretName: mail-key}")).finds(&[]);
    base.change(|tree| mounting(tree, "secret: {secretName: mail-keys}")).finds(&[DANGLING]);
    let asking =
        shop().listing("apps/web", "tool.yaml", &release("tool", "values: {name: setting}"));
    asking.change(|tree| mounting(tree, "configMap: {name: setting}")).finds(&[]);
}

#[test]
fn another_namespace_is_evidence_unless_the_object_is_copied_from_there() {
    let with_key = |rest: &str| {
        shop()
            .with(
                "clusters/prod/key.yaml",
                manifest("Secret", "key", rest).replace("shop", "flux-system"),
            )
            .change(|tree| mounting(tree, "secret: {secretName: key}"))
    };
    with_key("").finds(&[DANGLING]).says("`flux-system`");
    with_key("  annotations: {reflector.v1.k8s.emberstack.com/reflection-allowed: 'true'}")
        .finds(&[]);
}

#[test]
fn another_cluster_is_evidence() {
    let fleet = shop()
        .with(
            "clusters/test/flux-system/gotk-sync.yaml",
            shop().0["clusters/prod/flux-system/gotk-sync.yaml"]
                .replace("clusters/prod", "clusters/test"),
        )
        .with("clusters/test/worker.yaml", &shop().0["clusters/prod/worker.yaml"]);
    let key = manifest("Secret", "mail-key", "");
    let report = fleet.change(|tree| {
        mounting(tree, "secret: {secretName: mail-key}").with("clusters/test/key.yaml", key)
    });
    report.finds(&[DANGLING]).says("`clusters/test` has it");
}

#[test]
fn a_new_app_has_only_what_git_gives_it() {
    let app = |tree: Tree| {
        let tree = running(tree, "serviceAccountName: mailer");
        let deployment =
            tree.0["apps/worker/mailer.yaml"].replace("namespace: shop", "namespace: mail");
        shop()
            .with("apps/mail/mailer.yaml", deployment)
            .with("clusters/prod/mail.yaml", flux_kustomization("mail", "apps/mail"))
    };
    let report = shop().change(app);
    assert!(
        report.has(DANGLING) && report.has("missing-namespace warning apps/mail/mailer.yaml:5")
    );
    let whole = app(shop())
        .with(
            "apps/mail/account.yaml",
            manifest("ServiceAccount", "mailer", "").replace("shop", "mail"),
        )
        .with(
            "apps/mail/namespace.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: mail}}",
        );
    shop().to(&whole).finds(&[]);
    // A repository that leaves one Namespace to others may leave this one too.
    let undeclared = |tree: Tree| tree.without("clusters/prod/namespace.yaml");
    assert!(!undeclared(shop()).to(&undeclared(app(shop()))).has("missing-namespace"));
}

#[test]
fn a_release_may_create_its_own_namespace() {
    let install = |rest: &str| {
        let release = release("mail", &format!("targetNamespace: mail, {rest}"));
        shop().change(|tree| tree.listing("apps/web", "mail.yaml", &release))
    };
    assert!(install("").has("missing-namespace warning"));
    assert!(!install("install: {createNamespace: true}").has("missing-namespace"));
}

#[test]
fn a_key_must_be_there_and_stay_there() {
    let reading = |tree: Tree, key: &str| {
        mounting(tree, &format!("configMap: {{name: queues, items: [{{key: {key}, path: a}}]}}"))
    };
    let base = shop().listing(
        "apps/worker",
        "queues.yaml",
        &manifest("ConfigMap", "queues", "data: {inbox: a}"),
    );
    base.change(|tree| reading(tree, "inbox")).finds(&[]);
    base.change(|tree| reading(tree, "inbx")).finds(&[DANGLING]).says("`inbox`");
    reading(base, "inbox")
        .change(|tree| tree.replacing("apps/worker/queues.yaml", "inbox", "outbox"))
        .finds(&["dangling-reference warning apps/worker/mailer.yaml"]);
}

#[test]
fn values_that_miss_a_generators_hash() {
    let generated = |options: &str| {
        shop()
            .appending(RELEASE, "  valuesFrom: [{kind: ConfigMap, name: catalog-values}]")
            .appending("apps/catalog/kustomization.yaml", &format!("configMapGenerator: [{{name: catalog-values, literals: [values.yaml=], {options}}}]"))
    };
    assert!(shop().to(&generated("")).has(DANGLING) && generated("").check_all().has(DANGLING));
    assert!(!shop().to(&generated("options: {disableNameSuffixHash: true}")).has(DANGLING));
}

#[test]
fn a_health_check_must_name_something() {
    let checking = |tree: Tree, api_version: &str, kind: &str, name: &str| {
        let check =
            format!("{{apiVersion: {api_version}, kind: {kind}, name: {name}, namespace: shop}}");
        tree.setting("catalog", &format!("healthChecks: [{check}]"))
    };
    let helm = "helm.toolkit.fluxcd.io/v2";
    shop().change(|tree| checking(tree, helm, "HelmRelease", "catalog")).finds(&[]);
    shop()
        .change(|tree| checking(tree, helm, "HelmRelease", "store"))
        .finds(&[DANGLING])
        .says("never be ready");
    // The chart may well make it.
    shop().change(|tree| checking(tree, "apps/v1", "Deployment", "workers")).finds(&[]);
    let report = checking(shop(), "apps/v1", "Deployment", "web")
        .change(|tree| tree.replacing("apps/web/kustomization.yaml", "  - deployment.yaml\n", ""));
    assert!(report.has("dangling-reference warning clusters/prod/catalog.yaml"));
}

#[test]
fn releases_depend_on_releases() {
    let depending = |tree: Tree, on: &str| {
        tree.listing(
            "apps/web",
            "cache.yaml",
            &release("cache", &format!("dependsOn: [{{name: {on}}}]")),
        )
    };
    assert!(!shop().change(|tree| depending(tree, "catalog")).has("dependency-missing"));
    shop().change(|tree| depending(tree, "catalogs")).says("`name: catalog`");
    shop().change(|tree| depending(tree, "worker")).says("only on HelmReleases");
    let base = depending(shop(), "catalog");
    let unlisted = base
        .change(|tree| tree.replacing("apps/catalog/kustomization.yaml", "  - release.yaml\n", ""));
    assert!(unlisted.has("dependency-missing error apps/web/cache.yaml"));
    assert!(
        base.change(|tree| tree.appending(RELEASE, "  dependsOn: [{name: cache}]"))
            .has("dependency-cycle error")
    );
}

#[test]
fn a_secret_has_one_writer() {
    let stub = |tree: Tree, body: &str| {
        tree.listing("apps/web", "stub.yaml", &manifest("Secret", "key", body))
    };
    let synced = |tree: Tree, target: &str| {
        tree.listing("apps/worker", "key.yaml", &external_secret("key", target))
    };
    let filled = "stringData: {a: b}";
    assert!(synced(shop(), "{}").change(|tree| stub(tree, filled)).has("duplicate-owner warning"));
    assert!(stub(shop(), filled).change(|tree| synced(tree, "{}")).has("duplicate-owner warning"));
    assert!(!synced(shop(), "{}").change(|tree| stub(tree, "")).has("duplicate-owner"));
    assert!(
        !stub(shop(), filled)
            .change(|tree| synced(tree, "{creationPolicy: Merge}"))
            .has("duplicate-owner")
    );
}

#[test]
fn a_kind_comes_after_the_chart_that_installs_it() {
    let issuer = custom("cert-manager.io/v1", "Issuer", "own", "{selfSigned: {}}");
    let install = |tree: Tree| tree.listing("apps/web", "tls.yaml", &release("cert-manager", ""));
    let issue = |tree: Tree, folder| tree.listing(folder, "issuer.yaml", &issuer);
    assert!(
        shop()
            .change(|tree| issue(install(tree), "apps/web"))
            .has("apply-order warning apps/web/issuer.yaml")
    );
    assert!(!install(shop()).change(|tree| issue(tree, "apps/web")).has("apply-order"));
    let apart = |tree: Tree| issue(install(tree), "apps/worker");
    assert!(!shop().change(apart).has("apply-order"));
    assert!(shop().setting("web", "dependsOn: [{name: worker}]").change(apart).has("apply-order"));
}

#[test]
fn a_bare_pod_comes_after_its_account() {
    let pod = manifest(
        "Pod",
        "probe",
        "spec: {serviceAccountName: probe, containers: [{name: a, image: a}]}",
    );
    let account = |tree: Tree| {
        tree.listing("apps/web", "account.yaml", &manifest("ServiceAccount", "probe", ""))
    };
    let run = |tree: Tree| tree.listing("apps/web", "pod.yaml", &pod);
    assert!(shop().change(|tree| run(account(tree))).has("apply-order warning"));
    assert!(!account(shop()).change(run).has("apply-order"));
    assert!(
        !shop()
            .change(|tree| running(account(tree), "serviceAccountName: probe"))
            .has("apply-order")
    );
}

#[test]
fn a_kustomization_cannot_apply_its_own_variables() {
    let variables = manifest("ConfigMap", "vars", "data: {A: b}").replace("shop", "flux-system");
    let reading = flux_kustomization("mail", "apps/mail")
        + "  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n";
    let app = shop()
        .with("clusters/prod/mail.yaml", reading)
        .with("apps/mail/a.yaml", manifest("ConfigMap", "a", ""));
    shop().to(&app.clone().with("apps/mail/vars.yaml", &variables)).finds(&["apply-order warning"]);
    shop().to(&app.with("clusters/prod/vars.yaml", &variables)).finds(&[]);
}
