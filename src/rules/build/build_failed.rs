//! A unit fails to render, for a reason that no other rule explains.

use crate::fleet::Failure;
use crate::kustomize::ErrorKind;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let errors = super::errors(subject).filter(|(_, error)| error.kind == ErrorKind::Other);
    let failed = errors.map(|(reached, error)| {
        let flag = reached.unit.words.build_option;
        let help = format!(
            "Once it is mended, try the build with `kcheck build {flag}{}`.",
            reached.unit.name
        );
        super::failed(subject, reached, error, "The build fails", &help)
    });
    failed.chain(subject.units().filter(has_crashed).map(crash)).collect()
}

fn has_crashed(reached: &Reached) -> bool {
    reached.has_crashed || matches!(reached.unit.render.failure(), Some(Failure::Crashed))
}

fn crash(reached: Reached) -> Draft {
    let draft = reached
        .draft(format!("kcheck crashed on {}, so it was not checked.", reached.unit.title()));
    let draft = draft
        .at(reached.unit.origin, "not checked")
        .help("This is a bug in kcheck: please report it.");
    Draft { always_fails: true, ..draft }
}
