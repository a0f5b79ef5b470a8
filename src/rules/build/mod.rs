//! Rules on whether, and from what, a unit renders.

pub mod build_failed;
pub mod chart_failed;
mod embedded_file;
pub mod generator_failed;
pub mod ignored_value;
pub mod lost_edit;
mod misdirected;
pub mod patch_conflict;
pub mod patch_drops;
pub mod patch_no_match;
pub mod path_not_found;
pub mod undefined_variable;
pub mod unlisted_file;
pub mod yaml_syntax;

use super::subject::Reached;
use super::{Draft, Subject};
use crate::fleet::Failure;
use crate::kustomize::BuildError;

/// Entries shown from the chain of includes that leads to a failure.
const MOST_INCLUDES: usize = 3;

fn built<'a>(subject: &Subject<'a>) -> impl Iterator<Item = Reached<'a>> + use<'a> {
    subject.units().filter(|reached| reached.head.is_some_and(|unit| unit.render.is_built()))
}

fn failures<'a>(
    subject: &Subject<'a>,
) -> impl Iterator<Item = (Reached<'a>, &'a Failure)> + use<'a> {
    subject.units().filter_map(|reached| Some((reached, reached.plan.head?.render.failure()?)))
}

fn errors<'a>(
    subject: &Subject<'a>,
) -> impl Iterator<Item = (Reached<'a>, &'a BuildError)> + use<'a> {
    failures(subject).filter_map(|(reached, failure)| match failure {
        Failure::Build(error) => Some((reached, error)),
        _ => None,
    })
}

/// The draft for a failed build. `lead` starts its first sentence, and `help` stands in where the
/// builder has none.
fn failed<'a>(
    subject: &Subject,
    reached: Reached<'a>,
    error: &BuildError,
    lead: &str,
    help: &str,
) -> Draft<'a> {
    let effect = reached.unit.words.stops_at_build;
    let includes = error
        .included_from
        .iter()
        .take(MOST_INCLUDES)
        .map(|entry| (*entry, "included from here".into()));
    let file = subject.lines.file(error.origin).map_or("", |file| &file.path);
    reached
        .draft(format!("{lead}: {}. {effect}", error.message))
        .at(error.origin, "the build stops here")
        .all_related(error.related.iter().cloned().chain(includes))
        .help(error.help.as_deref().unwrap_or(help))
        .detail(format_args!("{file} {error}"))
}
