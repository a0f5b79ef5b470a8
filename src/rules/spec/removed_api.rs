//! The cluster's Kubernetes, Flux or CRD does not serve the `apiVersion`.

use super::Refusal;
use crate::kube::{FaultKind, NotServed};
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let unserved = super::refusals(subject, |kind| matches!(kind, FaultKind::NotServed(_)));
    let misspelt = super::refusals(subject, |kind| *kind == FaultKind::MisspeltGroup);
    unserved.filter_map(draft).chain(misspelt.map(misspelt_group)).collect()
}

fn misspelt_group(refusal: Refusal) -> Draft {
    let message = format!(
        "In {}, {}. If that is a slip, the API server answers 404. {}",
        refusal.apply.id.in_words(),
        refusal.cause(),
        refusal.reached.unit.words.stops_at_object
    );
    Draft { message, ..refusal.draft("unknown group", "").error_if(false) }
}

fn draft(refusal: Refusal) -> Option<Draft> {
    let Refusal { reached, apply, fault, .. } = refusal;
    let FaultKind::NotServed(NotServed { replacement, removed_in, certain }) = &fault.kind else {
        return None;
    };
    let written = apply.object.node.text_at(&["apiVersion"]);
    let help = match replacement {
        Some(version) => format!("Move it to `{version}`, whose fields may differ."),
        None => "Use a version that the cluster serves, or remove the object.".to_owned(),
    };
    let draft = refusal.draft("not served", &help).error_if(*certain).detail(written);
    let Some((product, release)) = removed_in else { return Some(draft) };
    let removal =
        format!("{} uses `{written}`, which {product} {release} removed.", apply.id.in_words());
    let message = match certain {
        true => format!("{removal} {}", reached.unit.words.stops),
        false => format!(
            "{removal} It will be refused if the cluster runs that release or a later one, which \
             the repository does not say."
        ),
    };
    Some(Draft { message, ..draft })
}
