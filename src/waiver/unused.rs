//! The `unused-waiver` findings: waivers written in the repository that waived nothing.

use std::sync::Arc;

use super::matcher::Matcher;
use super::{FullRun, inline, known_rule};
use crate::outcome::{Finding, Fingerprints, Location, Severity};
use crate::repo::{File, path};

const RULE: &str = "unused-waiver";

pub(super) fn findings(matcher: &Matcher, run: FullRun) -> Vec<Finding> {
    let comments = &matcher.comments;
    let in_config = matcher.unused().filter_map(|waiver| {
        Some((waiver.location.clone()?, waiver.target.rule, waiver.target.object.as_deref()))
    });
    let files = run.files.iter().filter(|file| is_yaml(file) && !run.exclude.is_match(&*file.path));
    let in_comments = files.flat_map(|file| {
        let unused = inline::in_file(file).into_iter().filter(|c| !comments.is_used(file, c));
        unused.map(|comment| {
            let rule = &file.text()[comment.rule.clone()];
            (Location { file: Arc::clone(file), range: comment.rule, touched: false }, rule, None)
        })
    });

    let mut fingerprints = Fingerprints::default();
    let finding = |(location, rule, object): (Location, &str, Option<&str>)| {
        let subject = object.map_or(rule.to_owned(), |object| format!("{rule}:{object}"));
        let fingerprint = fingerprints.next(&[RULE, location.path(), &subject]);
        Finding {
            message: format!("The waiver for {subject} matches no finding."),
            help: match known_rule(rule) {
                Err(unknown) => format!("It names an {unknown}"),
                Ok(_) => "Remove it, so that it hides no later mistake. A waiver for a deletion \
                          or another change is spent once that change is merged."
                    .into(),
            },
            label: "waives nothing".into(),
            fingerprint,
            ..Finding::new(RULE, Severity::Note, location)
        }
    };
    // A waiver of this very rule cannot be judged before this rule has spoken.
    in_config.chain(in_comments).filter(|(_, rule, _)| *rule != RULE).map(finding).collect()
}

fn is_yaml(file: &File) -> bool {
    let name = path::file_name(&file.path);
    path::is_yaml(name) || name == "Kustomization"
}
