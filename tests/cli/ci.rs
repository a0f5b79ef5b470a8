//! The base that a CI event gives. scripts/test_action.py tests the Action around this.

use serde_json::{Value, json};

use crate::fleet::*;
use crate::repo::{Repo, Run, each};

impl Repo {
    /// As in a GitHub job that has checked out `HEAD`.
    pub fn on_github(&self, event: &str, payload: Value) -> Self {
        let file = self.spare_path(&format!("{event}.json"));
        self.write(&file, payload.to_string())
            .with("GITHUB_EVENT_NAME", event)
            .with("GITHUB_EVENT_PATH", &file)
            .with("GITHUB_SHA", &self.git("rev-parse HEAD"))
    }

    /// Checks out the merge of `change` into `main`, and gives the id of `main`.
    pub fn test_merge(&self) -> String {
        self.git("switch --detach main");
        self.git("merge --no-ff --no-edit change");
        self.git("rev-parse main")
    }
}

#[test]
fn a_pull_request_is_not_blamed_for_what_its_target_gained() {
    let repo = Repo::fleet();
    let (stale, tip) = (repo.git("rev-parse main"), repo.drop_claim().commit("Drop"));
    repo.on_main(Repo::break_service);
    let pull =
        json!({"pull_request": {"head": {"sha": tip}, "base": {"ref": "main", "sha": stale}}});
    repo.on_github("pull_request", pull.clone()).finds("", &[DROPPED]);
    repo.test_merge();
    repo.on_github("pull_request", pull.clone()).finds("", &[DROPPED]);
    repo.git("switch main");
    repo.on_github("pull_request_target", pull).refuses("", "Run kcheck on pull_request");
}

#[test]
fn a_base_that_the_clone_lacks_is_no_pass() {
    let origin = Repo::fleet();
    let before = origin.git("rev-parse HEAD");
    origin.drop_claim().commit("Drop");
    origin.add_account("a").commit("Add");
    let job = origin.git_clone("job", "--depth=1").on_github("push", json!({"before": before}));
    job.refuses("", &format!("git fetch --depth=1 origin {before}"));
    assert_eq!(job.kcheck("ci-base").stdout.trim(), before);
    job.git(&format!("fetch --depth=1 origin {before}"));
    job.finds("", &[DROPPED]);
    job.finds(&format!("--base {before}"), &[DROPPED]);
}

#[test]
fn gitlab_merge_requests_and_pushes() {
    let repo = Repo::fleet();
    let base = repo.break_service().commit("Break");
    let job =
        repo.with("GITLAB_CI", "true").with("CI_COMMIT_SHA", &repo.drop_claim().commit("Drop"));
    job.with("CI_COMMIT_BEFORE_SHA", &base).finds("", &[DROPPED]);
    job.with("CI_COMMIT_BEFORE_SHA", &"0".repeat(40)).finds("", &[BROKEN, DROPPED]);
    let request = job.with("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base);
    request.finds("", &[DROPPED]);
    let description = format!("Kcheck-Allow: {DROPPED_CLAIM}");
    request.with("CI_MERGE_REQUEST_DESCRIPTION", &description).finds("", &[]);
}

#[test]
fn the_event_of_another_repository_does_not_count() {
    let repo = Repo::fleet();
    let job = repo.on_github("push", json!({"before": "1".repeat(40)}));
    repo.drop_claim();
    job.with("GITHUB_SHA", &"2".repeat(40)).finds("", &[DROPPED]).says("does not count");
}

#[test]
fn a_scheduled_job_checks_everything() {
    let repo = Repo::fleet();
    repo.on_main(Repo::break_service);
    repo.git("switch main");
    repo.on_github("schedule", json!({})).finds("", &[BROKEN]).says("checks everything");
}

/// The jobs of GitHub and of GitLab for a push of `HEAD` to the branch `change`.
fn pushes(repo: &Repo, before: &str, default_branch: &str) -> [Repo; 2] {
    let payload = json!({
        "ref": "refs/heads/change",
        "before": before,
        "forced": true,
        "repository": {"default_branch": default_branch},
    });
    let gitlab = (repo.with("GITLAB_CI", "true"))
        .with("CI_COMMIT_SHA", &repo.git("rev-parse HEAD"))
        .with("CI_COMMIT_BEFORE_SHA", before)
        .with("CI_COMMIT_BRANCH", "change")
        .with("CI_DEFAULT_BRANCH", default_branch)
        .with("CI_PROJECT_PATH", "acme/fleet");
    [repo.on_github("push", payload).with("GITHUB_REPOSITORY", "acme/fleet"), gitlab]
}

#[test]
fn a_push_to_a_side_branch_answers_for_the_whole_branch() {
    let repo = Repo::fleet();
    let before = repo.drop_claim().commit("Drop");
    repo.write("README.md", "Hello.").commit("Greet");
    for job in pushes(&repo, &before, "main") {
        job.finds("", &[DROPPED]);
    }
    for job in pushes(&repo.git_clone("shallow", "--depth=2"), &before, "main") {
        job.refuses("", "cannot tell where the pushed branch left `main`");
    }
    for job in pushes(&repo, &before, "change") {
        job.finds("", &[]);
    }
}

#[test]
fn a_branch_that_a_source_follows_is_compared_with_the_previous_push() {
    for (repository, expected) in [("fleet.git", &[][..]), ("other", &[DROPPED])] {
        let repo = Repo::fleet();
        let source = format!("{repository}', ref: {{branch: change}}");
        repo.replace("clusters/prod/flux-system/gotk-sync.yaml", "fleet'", &source);
        let before = repo.drop_claim().commit("Drop");
        repo.write("README.md", "Hello.").commit("Greet");
        for job in pushes(&repo, &before, "main") {
            job.finds("", expected);
        }
    }
}

#[test]
fn a_force_push_whose_old_tip_is_gone_is_no_pass() {
    let repo = Repo::fleet();
    repo.drop_claim().commit("Drop");
    for job in pushes(&repo, &"1".repeat(40), "change") {
        job.refuses("", "the base of the CI event");
    }
}

#[test]
fn the_gitlab_recipe_leaves_a_report_on_both_sides_of_a_merge_request() {
    let (_, manual) = include_str!("../../docs/ci.md").split_once("## GitLab CI\n").unwrap();
    let jobs: Value = serde_yaml::from_str(&manual.split("```").nth(1).unwrap()[4..]).unwrap();
    let repo = Repo::fleet().with_kcheck_on_path().with("GITLAB_CI", "true");
    let report_if = |repo: &Repo, condition: &str| -> Value {
        let mut jobs = jobs.as_object().unwrap().values();
        let job = jobs.find(|job| job["rules"][0]["if"] == condition).unwrap();
        Run::of(repo.command("sh", "-c").arg(job["script"][0].as_str().unwrap()));
        serde_json::from_str(&repo.read("code-quality.json")).unwrap()
    };
    assert_eq!(report_if(&repo, "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"), json!([]));
    let request = (repo.with("CI_MERGE_REQUEST_DIFF_BASE_SHA", &repo.git("rev-parse main")))
        .with("CI_COMMIT_SHA", &repo.drop_claim().commit("Drop"));
    let report = report_if(&request, r#"$CI_PIPELINE_SOURCE == "merge_request_event""#);
    assert_eq!(each(&report, "check_name"), [DROPPED]);
}
