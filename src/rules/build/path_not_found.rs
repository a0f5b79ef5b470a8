//! `spec.path` is not in the source.

use crate::fleet::{Failure, Unit};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let draft = |(reached, failure): (super::Reached<'a>, &Failure)| {
        let Failure::PathNotFound { path, origin, help, why } = failure else { return None };
        // Sets name many folders for clusters that do not exist, and none of those was ever there.
        let had_path =
            |base: &Unit| !matches!(base.render.failure(), Some(Failure::PathNotFound { .. }));
        if reached.unit.is_possible && !reached.base.is_some_and(had_path) {
            return None;
        }
        let help = match help {
            Some(help) => help.clone(),
            None if why.is_some() => {
                "Correct `spec.path`, or have the source include a folder there.".to_owned()
            }
            None => {
                "Correct `spec.path`, or restore the folder. Git keeps no empty folder: to retire \
                 what it held, remove the Kustomization itself."
                    .to_owned()
            }
        };
        let message = format!(
            "The path {failure}. {} What it applied before keeps running.",
            reached.unit.words.stops
        );
        Some(
            reached
                .draft(message)
                .at(*origin, "not in the source")
                .help(help)
                .detail(path)
                .error_if(!reached.unit.is_possible),
        )
    };
    super::failures(subject).filter_map(draft).collect()
}
