//! GitHub Actions: the event's name and payload.

use std::fs;

use serde_json::Value;

use super::{Error, Event, Host, commit_id, variable};

pub(super) fn detect() -> Result<Option<Host>, Error> {
    let (Some(name), Some(file)) = (variable("GITHUB_EVENT_NAME"), variable("GITHUB_EVENT_PATH"))
    else {
        return Ok(None);
    };
    let payload: Value = fs::read(&file)
        .and_then(|json| Ok(serde_json::from_slice(&json)?))
        .map_err(|error| Error(format!("cannot read GitHub's event from {file}: {error}")))?;
    let text = |pointer| payload.pointer(pointer).and_then(Value::as_str);
    let id = |pointer| commit_id(text(pointer));
    let checkout = commit_id(variable("GITHUB_SHA"));
    let default_branch = text("/repository/default_branch");

    let event = if payload["pull_request"].is_object() {
        let is_on_target = name == "pull_request_target";
        let commits = payload["pull_request"]["commits"].as_u64();
        Some(Event::PullRequest {
            tip: id("/pull_request/head/sha"),
            test_merge: checkout.clone().filter(|_| !is_on_target),
            target: text("/pull_request/base/ref").map(String::from),
            base: id("/pull_request/base/sha"),
            commits: commits.map(|commits| commits as usize),
            target_checkout: checkout.clone().filter(|_| is_on_target),
        })
    } else if name == "merge_group" {
        let missing = || Error(format!("GitHub's event in {file} has no merge_group.base_sha"));
        Some(Event::Merge { base: id("/merge_group/base_sha").ok_or_else(missing)? })
    } else if name == "push" {
        let branch = text("/ref").and_then(|name| name.strip_prefix("refs/heads/"));
        Some(Event::Push { before: id("/before"), branch: branch.map(String::from) })
    } else {
        None
    };

    let tips = ["/pull_request/head/sha", "/merge_group/head_sha", "/after"].map(id);
    let pushed = payload["commits"].as_array().into_iter().flatten();
    let commits = pushed.chain([&payload["head_commit"], &payload["merge_group"]["head_commit"]]);
    let site = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_REPOSITORY"));
    Ok(Some(Host {
        event,
        subjects: [checkout].into_iter().chain(tips).flatten().collect(),
        repository: variable("GITHUB_REPOSITORY"),
        default_branch: default_branch.map(String::from),
        commit_messages: commits.filter_map(|c| c["message"].as_str()).map(String::from).collect(),
        descriptions: text("/pull_request/body").map(String::from).into_iter().collect(),
        web_files: site.map(|(server, repository)| format!("{server}/{repository}/blob/")),
    }))
}
