//! A file that is built does not parse, or a manifest repeats a key.

use crate::kustomize::{BuildError, ErrorKind};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let errors = super::errors(subject).filter(|(_, error)| error.kind == ErrorKind::Syntax);
    let lead = "The file is not valid YAML";
    errors
        .map(|(reached, error)| super::failed(subject, reached, error, lead, help(subject, error)))
        .chain(super::embedded_file::check(subject))
        .collect()
}

fn help(subject: &Subject, error: &BuildError) -> &'static str {
    let text = subject.lines.file(error.origin).map_or("", |file| file.text());
    if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
        "The file still has the markers of a merge conflict. Resolve it."
    } else {
        "Mend the YAML here, or on the line before: check the indentation, quotes and colons."
    }
}
