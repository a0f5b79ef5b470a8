//! `Server::verdict` against the answers of a real kube-apiserver.

mod clients;
mod faults;
mod large;
mod parsers;
mod pod_security;
mod replay;
mod unknown;

use std::path::{Path, PathBuf};

/// Every file in `tests/verdicts/`, or only the file that `KCHECK_CASES` names.
#[expect(clippy::disallowed_methods, reason = "a setting of the tests alone")]
fn case_files() -> Vec<PathBuf> {
    if let Some(path) = std::env::var_os("KCHECK_CASES") {
        return vec![path.into()];
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verdicts");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl")).collect()
}

#[test]
fn agrees_with_every_recorded_verdict() {
    let cases: Vec<_> = case_files().iter().flat_map(|path| replay::cases(path)).collect();
    let wrong: Vec<_> = cases.iter().filter_map(replay::disagreement).collect();
    assert!(!cases.is_empty());
    assert!(wrong.is_empty(), "{}\n{} of {} differ", wrong.join("\n"), wrong.len(), cases.len());
}
