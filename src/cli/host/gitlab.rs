//! GitLab CI: the predefined variables of merge request and branch pipelines.

use super::{Event, Host, commit_id, variable};

pub(super) fn detect() -> Option<Host> {
    let id = |name| commit_id(variable(name));
    // The first is set only where the pipeline runs on the result of the merge.
    let base = id("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    let base = base.or_else(|| id("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    if base.is_none() {
        variable("GITLAB_CI")?;
    }
    let is_push = variable("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push");
    let push = is_push.then(|| Event::Push {
        before: id("CI_COMMIT_BEFORE_SHA"),
        branch: variable("CI_COMMIT_BRANCH"),
    });
    Some(Host {
        event: base.map(|base| Event::Merge { base }).or(push),
        subjects: id("CI_COMMIT_SHA").into_iter().collect(),
        repository: variable("CI_PROJECT_PATH"),
        default_branch: variable("CI_DEFAULT_BRANCH"),
        commit_messages: Vec::new(),
        descriptions: variable("CI_MERGE_REQUEST_DESCRIPTION").into_iter().collect(),
        web_files: variable("CI_PROJECT_URL").map(|project| format!("{project}/-/blob/")),
    })
}
