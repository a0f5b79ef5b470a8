//! The hook, run by git through the real `pre-commit`.

use crate::fleet::*;
use crate::repo::{Repo, Run};

/// Installs the hook of this project's manifest that uses the kcheck on PATH.
fn hooked(repo: &Repo) -> Repo {
    let hooks = repo.at("../hooks");
    hooks.write(".pre-commit-hooks.yaml", include_str!("../../.pre-commit-hooks.yaml")).git("init");
    let (url, revision) = (hooks.root.display(), hooks.commit("Release"));
    let config =
        format!("repos: [{{repo: '{url}', rev: '{revision}', hooks: [{{id: kcheck-system}}]}}]");
    repo.write(".pre-commit-config.yaml", config).git("add .pre-commit-config.yaml");
    let repo = repo.with_kcheck_on_path();
    repo.run("pre-commit", "install -t pre-commit -t pre-merge-commit -t pre-push").exits(0);
    repo
}

/// A hooked clone on a new branch, and its origin.
fn hooked_clone() -> (Repo, Repo) {
    let origin = Repo::fleet();
    origin.git("switch main");
    origin.git("config receive.denyCurrentBranch updateInstead");
    let clone = hooked(&origin.git_clone("clone", ""));
    clone.git("commit -m Hook");
    clone.git("push");
    clone.git("switch --create work");
    (clone, origin)
}

#[test]
#[ignore = "needs pre-commit"]
fn a_first_commit() {
    let repo = Repo::empty();
    repo.write_fleet().break_service().git("init");
    let repo = hooked(&repo);
    repo.git("add --all");
    repo.run("git", "commit -m Start").exits(1).says(BROKEN);
    repo.write(SERVICE_PATH, SERVICE).run("git", "commit --all -m Start").exits(0);
}

#[test]
#[ignore = "needs pre-commit"]
fn only_what_is_committed_counts() {
    let (repo, _) = hooked_clone();
    repo.break_service().add_account("a").git("add apps/db");
    repo.run("git", "commit -m Add").exits(0);
    repo.run("git", &format!("commit -m Break {SERVICE_PATH}")).exits(1).says(BROKEN);

    repo.write(SERVICE_PATH, SERVICE).write("apps/web/new.yaml", account("new"));
    repo.write("apps/web/kustomization.yaml", "resources: [service.yaml, new.yaml]\n");
    repo.run("git", "commit --all -m Forget").exits(1).says("new.yaml");
}

#[test]
#[ignore = "needs pre-commit"]
fn deletions_in_a_linked_worktree_pass_with_the_printed_command() {
    let (repo, _) = hooked_clone();
    repo.git("worktree add ../linked");
    let linked = repo.at("../linked");
    linked.git(&format!("rm {CLAIM_PATH} clusters/prod/web.yaml"));
    let refusal = linked.run("git", "commit -m Drop").exits(1);
    let command = format!("{} -m Drop", refusal.line("KCHECK_ALLOW="));
    Run::of(linked.command("sh", "-c").arg(command)).exits(0);
    linked.run("git", "push origin linked").exits(0).says("Passed");
}

#[test]
#[ignore = "needs pre-commit"]
fn a_push_is_checked_over_its_whole_range() {
    let (repo, _) = hooked_clone();
    let unchecked = repo.with("SKIP", "kcheck-system");
    unchecked.drop_claim().commit("Drop");
    repo.add_account("a").commit("Add");
    repo.git("switch main");
    repo.run("git", "push origin work").exits(1).says(DROPPED_CLAIM);

    unchecked.git("push origin work");
    repo.git("switch work");
    repo.add_account("b").commit("Add");
    repo.run("git", "push origin work").exits(0).says("Passed");
}

#[test]
#[ignore = "needs pre-commit"]
fn what_the_default_branch_deleted_stops_no_merge_and_no_push() {
    let (repo, origin) = hooked_clone();
    repo.add_account("a").commit("Add");
    repo.git("push origin work");
    origin.drop_claim().commit("Drop, as approved in a pull request");
    repo.git("fetch");
    repo.run("git", "merge --no-edit origin/main").exits(0).says("Passed");
    repo.run("git", "push origin work").exits(0).says("Passed");
}

#[test]
#[ignore = "needs pre-commit"]
fn all_files_checks_what_the_files_hold() {
    let (repo, _) = hooked_clone();
    repo.run("pre-commit", "run --all-files").exits(0);
    repo.break_service().run("pre-commit", "run --all-files").exits(1).says(BROKEN);
    repo.with("SKIP", "kcheck-system").commit("Break");
    repo.run("pre-commit", "run --all-files").exits(1).says(BROKEN);
    repo.run("git", "commit --amend -m Reword").exits(0);
    repo.add_account("a").git("add --all");
    repo.run("pre-commit", "run").exits(0);
}

#[test]
#[ignore = "needs pre-commit"]
fn a_warning_is_shown() {
    let (repo, _) = hooked_clone();
    repo.write("apps/web/new.yaml", account("new")).git("add --all");
    repo.run("git", "commit -m Forget").exits(0).says("Passed").says("warning[unlisted-file]");
}
