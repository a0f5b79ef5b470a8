//! Git as it is found. Each state works, or gets a message that says what to do.

use std::fs::File;
use std::time::SystemTime;

use crate::fleet::*;
use crate::repo::{Repo, Run, each};

/// `change` drops the claim, and is two commits past `main`.
fn origin() -> Repo {
    let origin = Repo::fleet();
    origin.add_account("a").commit("Add");
    origin.drop_claim().commit("Drop");
    origin
}

#[test]
fn shallow() {
    let clone = origin().git_clone("clone", "--depth=1 --no-single-branch");
    clone.refuses("--base origin/main", "git fetch --unshallow");
    clone.refuses("--base HEAD~1", "The clone is shallow");
    clone.git("fetch --depth=2");
    clone.finds("--base HEAD~1", &[DROPPED]);
    clone.git("fetch --unshallow");
    clone.finds("--base origin/main", &[DROPPED]);
}

#[test]
fn shallow_with_no_base_checks_everything() {
    let origin = origin();
    origin.break_service().commit("Break");
    origin.git("switch main");
    let clone = origin.git_clone("clone", "--depth=1 --branch=change");
    clone.finds("", &[BROKEN]).says("cannot see deletions");
}

#[test]
fn blobless_and_treeless() {
    let origin = origin();
    for filter in ["blob:none", "tree:0"] {
        let clone = origin.git_clone(&filter[..4], &format!("--filter={filter}"));
        let mut run = clone.kcheck("--base origin/main").exits(2);
        for _ in 0..2 {
            if let Some(advice) = run.stderr.split('`').nth(1) {
                Run::of(clone.command("sh", "-c").arg(advice)).exits(0);
                run = clone.kcheck("--base origin/main");
            }
        }
        run.exits(1).says(DROPPED_CLAIM);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let repo = Repo::fleet();
    repo.git("sparse-checkout set apps/web");
    let report = repo.break_service().finds("", &[BROKEN]).json();
    assert_eq!(report["findings"][0]["units"][0]["cluster"], "clusters/prod");
}

#[test]
fn what_a_sparse_and_blobless_clone_lacks_is_not_checked() {
    let clone = Repo::fleet().git_clone("clone", "--filter=blob:none --sparse");
    clone.git("sparse-checkout set clusters apps/web");
    clone.break_service().finds("", &[BROKEN]);
    clone.finds("--all", &[BROKEN]).says("partial clone");
}

#[test]
fn submodule() {
    let repo = Repo::fleet();
    let library = repo.at("../library");
    library.write("service.yaml", SERVICE).write("kustomization.yaml", "resources: [service.yaml]");
    library.git("init");
    library.commit("Start");
    repo.git("submodule add ../library vendor");
    repo.remove(SERVICE_PATH).write("apps/web/kustomization.yaml", "resources: [../../vendor]");
    repo.kcheck("").exits(1).says("`recurseSubmodules`");
    let source = "clusters/prod/flux-system/gotk-sync.yaml";
    repo.replace(source, "interval: 1m, url", "recurseSubmodules: true, interval: 1m, url");
    repo.commit("Use the library");
    repo.finds("", &[]);

    let without = repo.git_clone("without", "");
    let report = without.finds("--base origin/main", &[]).says("submodule").json();
    assert_eq!(each(&report["changes"], "object"), ["GitRepository/flux-system/flux-system"]);

    repo.at("vendor").replace("service.yaml", "[{port: 80}]", "[]").commit("Break");
    let report = repo.finds("--base HEAD", &[BROKEN]).json();
    assert_eq!(report["findings"][0]["file"], "vendor/service.yaml");
}

#[test]
fn linked_worktree_on_a_detached_head() {
    let repo = origin();
    repo.git("worktree add --detach ../linked");
    let linked = repo.at("../linked");
    linked.break_service().git("add --all");
    linked.finds("", &[BROKEN, DROPPED]);
    linked.finds("--staged", &[BROKEN]);
    repo.finds("--staged", &[]);
}

#[test]
fn no_commits_yet() {
    let repo = Repo::empty();
    repo.git("init");
    repo.kcheck("").exits(0).says("no kustomization was found");
    repo.write_fleet().break_service().finds("", &[BROKEN]).says("no commits yet");
    repo.git("add --all");
    repo.finds("--staged", &[BROKEN]);
    repo.refuses("--base main", "no commits yet");
}

#[test]
fn merge_in_progress() {
    let repo = Repo::fleet();
    repo.replace(SERVICE_PATH, "80", "81").commit("Move the port");
    repo.on_main(|main| main.replace(SERVICE_PATH, "80", "82").drop_claim());
    repo.run("git", "merge main").exits(1);
    repo.finds("", &["yaml-syntax"]);
    repo.refuses("--staged", "apps/web/service.yaml has a merge conflict");
    repo.write(SERVICE_PATH, SERVICE).finds("", &[]);
}

#[test]
fn line_endings_that_git_converts_are_no_change() {
    let origin = Repo::fleet();
    let generator = "configMapGenerator: [{name: a, namespace: shop, files: [a.conf]}]\n";
    origin.write("apps/web/a.conf", "a\nb\n");
    origin.replace("apps/web/kustomization.yaml", "resources", &format!("{generator}resources"));
    origin.commit("Generate");
    let by_setting = origin.git_clone("by-setting", "--config core.autocrlf=true");
    origin.write(".gitattributes", "* text eol=crlf\n").commit("Convert");
    for clone in [by_setting, origin.git_clone("by-attribute", "")] {
        assert_eq!(clone.read("apps/web/a.conf"), "a\r\nb\r\n");
        clone.write("apps/web/a.conf", "a\r\nb\r\n");
        assert_eq!(clone.json("")["summary"]["changed_files"], 0);
        clone.write("apps/web/a.conf", "a\r\nc\r\n");
        clone.kcheck("plan --diff --format json").says(r#"a\nc"#).never_says(r"\r");
    }
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let repo = Repo::fleet();
    repo.write(".gitattributes", "* filter=x diff=x\n").commit("Filter");
    let settings = "[core]\nfsmonitor = touch ran\n[diff \"x\"]\ntextconv = touch ran\n\
                    [filter \"x\"]\nclean = touch ran\nrequired = true\n";
    repo.write(".git/config", repo.read(".git/config") + settings);
    // Of the same size, so that git has to look at the content.
    repo.replace(SERVICE_PATH, "[{port: 80}]", "[          ]");
    repo.finds("", &[BROKEN]);
    repo.finds("--staged", &[]);
    assert!(!repo.root.join("ran").exists());
}

#[test]
fn a_file_that_is_stored_encrypted_is_read_from_the_working_tree() {
    let repo = Repo::empty();
    repo.write_fleet().write(".gitattributes", "account.yaml filter=crypt\n").git("init");
    let filter = "[filter \"crypt\"]\nclean = base64\nsmudge = base64 -d\n";
    repo.write(".git/config", repo.read(".git/config") + filter).commit("Start");
    repo.drop_claim().git("add --all");
    let file = File::options().append(true).open(repo.root.join("apps/db/account.yaml")).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    repo.finds("--staged", &[DROPPED]);
    repo.kcheck("").says("orders").never_says("build-failed");
}

#[test]
fn an_old_git_is_named_as_the_cause() {
    let repo = Repo::fleet();
    let old = "#!/bin/sh\ncase $* in *version) echo git version 2.25.1;; *) exit 129;; esac\n";
    let programs = repo.at("../bin");
    programs.write("git", old).run("chmod", "+x git").exits(0);
    let repo = repo.with("PATH", programs.root.to_str().unwrap());
    repo.refuses("", "needs git 2.31 or later, and found 2.25.1");
}

#[test]
fn the_encoding_of_the_log_loses_no_waiver() {
    let repo = Repo::fleet();
    repo.drop_claim().commit(&format!("Drop\n\nKcheck-Allow: {DROPPED_CLAIM}"));
    repo.git("config i18n.logOutputEncoding UTF-16");
    repo.finds("", &[]);
}
