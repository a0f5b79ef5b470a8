//! What a report tells a reviewer before any fold is opened.

use crate::fleet::*;
use crate::repo::{Repo, each, items};

const RELEASE: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: NAME
  namespace: shop
  labels: {helm.sh/chart: NAME-1}
  annotations: {checksum/config: NAME-1}
spec:
  interval: 1h
  timeout: 10m
  chart:
    spec: {chart: NAME, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}
  values:
    image: {repository: example.com/NAME, tag: v1@sha256:1111111111111111}
    sidecar: {image: 'example.com:5000/proxy:2.0'}
    script: |
      echo NAME
      sleep 1
      exit
";

const RELEASES: [&str; 3] = ["cache", "queue", "search"];

/// Two clusters that apply three releases, with each of these edits made to them all.
fn edited(edits: &[(&str, &str)]) -> Repo {
    let repo = Repo::fleet();
    let write = |text: &str| {
        for name in RELEASES {
            repo.write(&format!("apps/db/{name}.yaml"), text.replace("NAME", name));
        }
    };
    write(RELEASE);
    repo.write_cluster("test", &["db"]).commit("Install");
    write(&edits.iter().fold(RELEASE.to_owned(), |text, (old, new)| text.replace(old, new)));
    repo
}

fn unfolded(repo: &Repo) -> String {
    let report = repo.kcheck("--base HEAD --diff --format markdown").stdout;
    report.split("<details>").next().unwrap().to_owned()
}

#[test]
fn versions_are_told_old_to_new() {
    let repo = edited(&[("1.0.0", "1.1.0"), ("v1@sha256:1", "v2@sha256:2"), (":2.0", ":2.1")]);
    let report = unfolded(&repo);
    for line in [
        "- `clusters/prod` and `clusters/test`, each: 3 to update",
        "- Chart `cache`: 1.0.0 to 1.1.0 in `HelmRelease/shop/cache` on 2 clusters",
        "- Image `example.com/queue`: v1 to v2 in `HelmRelease/shop/queue` on 2 clusters",
        "- Image `example.com:5000/proxy`: 2.0 to 2.1 in 3 HelmReleases on 2 clusters",
    ] {
        assert!(report.lines().any(|found| found == line), "no {line} in:\n{report}");
    }
    assert!(!report.contains("spec."), "{report}");
    repo.kcheck("--base HEAD --diff").says("Chart cache: 1.0.0 to 1.1.0");
    let change = &repo.json("--base HEAD --diff")["changes"][0];
    assert_eq!(each(&change["versions"], "artifact"), ["chart", "image", "image"]);

    let rebuilt = unfolded(&edited(&[("sha256:1", "sha256:2")]));
    assert!(
        rebuilt.contains("`v1@sha256:111111111111…` to `v1@sha256:211111111111…`"),
        "{rebuilt}"
    );
}

#[test]
fn equal_changes_are_told_once() {
    let repo = edited(&[("10m", "15m"), ("NAME-1", "NAME-2"), ("sleep 1", "sleep 2")]);
    for words in ["plan --diff", "--diff", "plan --diff --format markdown"] {
        let run = (repo.kcheck(&format!("{words} --base HEAD")))
            .says("`spec.timeout`: 10m to 15m in 3 HelmReleases on 2 clusters")
            .says("`spec.values.script`: `sleep 1` to `sleep 2` in 3 HelmReleases")
            .says("Version labels change in 3 HelmReleases")
            .says("Checksums change in 3 HelmReleases")
            .says("HelmRelease/shop/search")
            .never_says("queue-2");
        assert_eq!(run.stdout.matches("+ ").count(), 1);
    }
    let changes = &repo.json("plan --diff --base HEAD")["changes"];
    assert!(items(changes).iter().all(|change| items(&change["fields"]).len() == 4));
}

#[test]
fn every_cluster_has_its_plan() {
    let repo = Repo::fleet();
    (1..=17).fold(&repo, |repo, at| repo.write_cluster(&format!("c{at:02}"), &[])).commit("Grow");
    for (at, name) in (1..=17).flat_map(|at| (0..at).map(move |name| (at, format!("a{name}")))) {
        repo.write(&format!("clusters/c{at:02}/{name}.yaml"), account(&name));
    }
    let report = unfolded(&repo);
    assert!(
        report.contains("- `clusters/c16`: 16 to create") && !report.contains("c17"),
        "{report}"
    );
    repo.kcheck("--base HEAD --format markdown").says("- `clusters/c17`: 17 to create");
}

#[test]
fn two_kinds_of_one_name_show_their_groups() {
    let repo = Repo::fleet();
    let bucket = |group| {
        format!("apiVersion: {group}/v1\nkind: Bucket\nmetadata: {{name: a, namespace: shop}}\n")
    };
    repo.write(
        "apps/db/buckets.yaml",
        [bucket("one.example"), bucket("two.example")].join("---\n"),
    );
    let both = ["Bucket.one.example", "Bucket.two.example"];
    repo.kcheck("plan").says(both[0]).says(both[1]);
    repo.commit("Add");
    let run = repo.remove("apps/db/buckets.yaml").kcheck("--base HEAD --diff");
    run.says(both[0]).says("The same goes for Bucket.two.example shop/a");
}

#[test]
fn equal_notes_on_several_clusters_are_one() {
    let repo = Repo::fleet();
    repo.write_cluster("test", &[]);
    let places = ["clusters/prod/account.yaml", "clusters/test/account.yaml"];
    places.iter().fold(&repo, |repo, path| repo.write(path, account("a"))).commit("Add");
    let report = places.iter().fold(&repo, |repo, path| repo.remove(path)).json("--base HEAD");
    assert_eq!(each(&report["findings"], "rule"), ["prune"]);
    assert_eq!(
        each(&report["findings"][0]["units"], "cluster"),
        ["clusters/prod", "clusters/test"]
    );
}

#[test]
fn a_removal_that_each_cluster_makes_is_one_finding_with_one_line() {
    let repo = Repo::fleet();
    repo.write_cluster("test", &[]);
    let claim = repo.read(CLAIM_PATH).replace("orders", "carts");
    let shop = |cluster: &str| format!("clusters/{cluster}/shop");
    repo.write("shared/account.yaml", account("a"));
    repo.write("shared/kustomization.yaml", "resources: [account.yaml]");
    for folder in ["prod", "test"].map(shop) {
        repo.write(&format!("{folder}/claim.yaml"), &claim);
        repo.write(
            &format!("{folder}/kustomization.yaml"),
            "resources: [claim.yaml, ../../../shared]",
        );
    }
    repo.commit("Open the shop");
    repo.git(&format!("rm -r {} {}", shop("prod"), shop("test")));
    let report = repo.finds("--base HEAD", &[DROPPED]).json();
    let line = "Kcheck-Allow: removal:clusters/prod/shop,removal:clusters/test/shop";
    assert_eq!(each(&report["findings"], "waiver"), [line]);
    repo.commit(&format!("Close the shop\n\n{line}"));
    repo.kcheck("--base HEAD~1 --fail-on note").exits(0);
}

#[test]
fn help_sends_nobody_into_a_generated_file() {
    let (repo, generated) = (Repo::fleet(), "clusters/prod/flux-system/gotk-components.yaml");
    repo.write(
        generated,
        [account("a"), repo.read(CLAIM_PATH).replace("orders", "b")].join("---\n"),
    );
    repo.commit("Bootstrap");
    let report = repo.write(generated, account("a")).json("--base HEAD");
    assert!(each(&report["findings"], "help")[0].starts_with("This file is generated"));
}

#[test]
fn the_version_of_kustomize_can_be_given_for_a_cluster() {
    let repo = Repo::empty();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    repo.run("cp", &format!("-R {examples}/after .")).exits(0);
    let after = repo.at("after");
    after.finds("--all apps/worker", &[]);
    after.finds("--all apps/worker --kustomize-version 5.2", &["null-list"]);
}
