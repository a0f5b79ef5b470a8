//! A set fails to generate its units, or gives two of them one name.

use crate::fleet::Failure;
use crate::kustomize::BuildError;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let failed = super::failures(subject).filter_map(|(reached, failure)| {
        let Failure::Generator(error) = failure else { return None };
        Some(draft(reached, error, reached.unit.words.stops))
    });
    let clashes = subject.units().flat_map(|reached| {
        let clashes = reached.plan.head.into_iter().flat_map(|head| &head.render.clashes);
        clashes.map(move |clash| draft(reached, clash, "Neither is created or updated."))
    });
    failed.chain(clashes).collect()
}

fn draft<'a>(reached: Reached<'a>, error: &BuildError, effect: &str) -> Draft<'a> {
    let unit = reached.unit;
    let help = format!(
        "Once it is mended, see what it generates with `kcheck build {}{}`.",
        unit.words.build_option, unit.name
    );
    reached
        .draft(format!("{} fails: {error}. {effect}", unit.title()))
        .at(error.origin.or(unit.origin), "fails here")
        .all_related(error.related.iter().cloned())
        .help(error.help.clone().unwrap_or(help))
        .detail(error)
}
