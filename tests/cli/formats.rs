//! Every format tells the same story, at the right place, however the file was saved.

use serde_json::{Value, json};

use crate::fleet::*;
use crate::repo::{Repo, each, items};

/// Checks the place of the only finding in every format.
#[track_caller]
fn assert_place(repo: &Repo, path: &str, uri: &str, (line, column): (u32, u32)) {
    let format = |name| repo.kcheck(&format!("--format {name}")).exits(1);
    let found = &repo.finds("", &[BROKEN]).json()["findings"][0];
    assert_eq!(json!([found["file"], found["line"], found["column"]]), json!([path, line, column]));
    format("human").says(&format!("{path}:{line}:{column}")).never_says(r"\r");
    format("markdown").says(&format!("`{path}:{line}`"));
    format("github").says(&format!("file={path},line={line},endLine={line},col={column},"));
    let gitlab = format("gitlab").json();
    assert_eq!(gitlab[0]["location"], json!({"path": path, "lines": {"begin": line}}));
    let sarif = format("sarif").json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    let (file, region) = (&place["artifactLocation"], &place["region"]);
    let found = json!([file["uri"], region["startLine"], region["startColumn"]]);
    assert_eq!(found, json!([uri, line, column]));
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

#[test]
fn files_as_people_save_them() {
    let text = "apiVersion: v1\nkind: Service\n\
                metadata: {name: web, namespace: shop, annotations: {by: Zoë 🐈}}\n\
                spec:\n  ports: []\n";
    let crlf = text.replace('\n', "\r\n");
    let repo = Repo::fleet();
    for (content, line) in [
        (Vec::from(text), 5),
        (crlf.clone().into(), 5),
        (format!("\u{feff}{crlf}").into(), 5),
        (text.trim_end().into(), 5),
        (text.replace('\n', "  \n").into(), 5),
        (format!("# Only a comment.\n---\n{text}---\n").into(), 7),
        (utf16(&crlf, u16::to_le_bytes), 5),
        (utf16(text, u16::to_be_bytes), 5),
    ] {
        assert_place(repo.write(SERVICE_PATH, content), SERVICE_PATH, SERVICE_PATH, (line, 3));
    }
}

#[test]
fn json_and_names_with_spaces_and_accents() {
    let text = r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web",
"namespace": "shop", "annotations": {"by": "Zoë 🐈"}}, "spec": {"ports": []}}"#;
    for (name, uri) in [("a.json", "a.json"), ("mon café/é.yml", "mon%20caf%C3%A9/%C3%A9.yml")] {
        let (repo, path) = (Repo::fleet(), format!("apps/web/{name}"));
        repo.remove(SERVICE_PATH).replace("apps/web/kustomization.yaml", "service.yaml", name);
        assert_place(repo.write(&path, text), &path, &format!("apps/web/{uri}"), (2, 64));
        repo.commit("Rename");
        repo.finds("--head HEAD", &[BROKEN]);
    }
}

#[test]
fn one_run_writes_every_report() {
    let repo = Repo::fleet();
    repo.break_service().drop_claim();
    let reports = FORMATS.map(|format| format!("--report {format}={}", repo.spare_path(format)));
    repo.kcheck(&reports.join(" ")).exits(1);
    for format in FORMATS {
        let run = repo.kcheck(&format!("--format {format}")).exits(1).says(DROPPED_CLAIM);
        assert_eq!(repo.read(&repo.spare_path(format)), run.stdout, "{format}");
    }
    repo.kcheck("--report json=absent/a.json").exits(2).says("cannot write absent/a.json");
}

#[test]
fn json_has_the_keys_that_scripts_rely_on() {
    let repo = Repo::fleet();
    repo.replace("clusters/prod/web.yaml", "  prune", "  force: true\n  prune").commit("Force");
    let report = repo.break_service().finds("--base HEAD", &[BROKEN, "force-delete"]).json();
    let found = items(&report["findings"]).iter().find(|found| found["rule"] == "force-delete");
    let (found, change) = (found.unwrap(), &report["changes"][0]);
    assert_eq!(report["version"], 1);
    assert_eq!(found["object"], "Service/shop/web");
    assert_eq!(found["units"], json!([{"cluster": "clusters/prod", "name": "flux-system/web"}]));
    assert!(each(&found["related"], "file").contains(&"clusters/prod/web.yaml"));
    assert_eq!(
        ["cluster", "unit", "object", "action"].map(|key| &change[key]),
        ["clusters/prod", "flux-system/web", "Service/shop/web", "delete"]
    );

    repo.replace(SERVICE_PATH, "spec:", "# The lines move.\nspec:");
    let moved = repo.json("--base HEAD");
    assert_eq!(each(&moved["findings"], "fingerprint"), each(&report["findings"], "fingerprint"));
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let repo = Repo::fleet();
    repo.break_service().drop_claim();
    let sarif = repo.kcheck("--format sarif --allow prune-stateful").json();
    let require = |value: &Value, pointers: &[&str]| {
        for pointer in pointers {
            assert!(value.pointer(pointer).is_some_and(|found| found != ""), "{pointer}: {value}");
        }
    };
    require(&sarif, &["/$schema", "/version", "/runs/0/tool/driver/name", "/runs/0/columnKind"]);
    let (rules, results) =
        (&sarif["runs"][0]["tool"]["driver"]["rules"], &sarif["runs"][0]["results"]);
    for rule in items(rules) {
        require(rule, &["/id", "/shortDescription/text", "/fullDescription/text", "/help/text"]);
    }
    assert_eq!(each(results, "ruleId"), [BROKEN, DROPPED]);
    for result in items(results) {
        assert!(each(rules, "id").contains(&result["ruleId"].as_str().unwrap()));
        require(result, &["/level", "/message/text", "/partialFingerprints/kcheck~1v1"]);
        let place = &result["locations"][0]["physicalLocation"];
        require(place, &["/artifactLocation/uri"]);
        require(&place["region"], &["/startLine", "/startColumn", "/endLine", "/endColumn"]);
    }
    assert!(results[0]["suppressions"].is_null());
    assert_eq!(results[1]["suppressions"][0]["kind"], "external");
}

#[test]
fn an_annotation_stands_on_a_line_that_the_change_touched() {
    let repo = Repo::fleet();
    repo.break_service().commit("Break");
    repo.replace("clusters/prod/web.yaml", "  prune", "  force: true\n  prune");
    let run = repo.kcheck("--base HEAD --format github").exits(1);
    run.line("::error file=clusters/prod/web.yaml,line=7,");
}

#[test]
fn hosts_get_paths_from_the_top_of_git() {
    let repo = Repo::empty();
    repo.at("deploy").write_fleet().break_service();
    repo.git("init");
    assert_eq!(repo.json("--all --root deploy")["findings"][0]["file"], SERVICE_PATH);
    repo.kcheck("--all --root deploy --format github").says("file=deploy/apps/web/service.yaml,");
}

#[test]
fn text_from_the_repository_stays_text() {
    let repo = Repo::fleet();
    let name = r#""a\e[2J\n::warning::b ##[warning]c""#;
    repo.replace(SERVICE_PATH, "name: web", &format!("name: {name}"));
    let checks = FORMATS.map(|format| format!("--format {format}"));
    let plans = PLAN_FORMATS.map(|format| format!("plan --diff --format {format}"));
    for words in checks.iter().chain(&plans) {
        let run = repo.kcheck(words).says("warning::b").never_says("\x1b").never_says("##[");
        assert!(!run.stdout.lines().any(|line| line.trim().starts_with("::warning::")), "{words}");
    }
}

#[test]
fn a_run_that_could_not_see_everything_is_not_called_clean() {
    let repo = Repo::fleet();
    let closings = |repo: &Repo, verdict: &str| {
        for format in ["human", "json", "sarif", "github", "markdown"] {
            repo.kcheck(&format!("--format {format}")).exits(0).says(verdict);
        }
    };
    closings(repo.add_account("a"), "No problems found");
    repo.commit("Add");
    repo.git("switch main");
    let shallow = repo.git_clone("shallow", "--depth=1 --branch=change");
    closings(&shallow, "No problems in what could be seen, which includes no deletion");
    shallow.kcheck("--all").says("No problems found");

    repo.write("apps/db/bad.yaml", account("Not_A_Name")).commit("Break");
    closings(repo.add_account("b"), "No new problems, but this change is blocked");
}

#[test]
fn what_no_cluster_applies_is_not_counted() {
    let repo = Repo::fleet();
    repo.write("spare/service.yaml", SERVICE.replace("[{port: 80}]", "[]"));
    repo.write("spare/kustomization.yaml", "resources: [service.yaml]\n");
    repo.kcheck("").says("warning[empty-ports]").never_says("to create");
    let run = repo.kcheck("--all --fail-on note").exits(0).never_says(BROKEN);
    run.says("Folders that no cluster applies have 1 warning");
    assert_eq!(each(&repo.json("--all")["unapplied"], "rule"), [BROKEN]);
    for words in ["--all --unapplied", "--all spare"] {
        repo.kcheck(words).says("warning[empty-ports]");
    }
}
