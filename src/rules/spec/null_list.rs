//! A list that is null: refused by the server, fatal to some releases of kustomize, or just dropped.

use std::ops::RangeInclusive;

use crate::kube::{FaultKind, Version};
use crate::plan::Apply;
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::yaml::{FieldPath, Step};

/// In these releases a merge patch turns a null that it keeps into the string "null".
const AFFECTED: RangeInclusive<Version> = Version(5, 0)..=Version(5, 3);

/// The lists that kustomize then enters in search of names to update, and so fails on.
const SEARCHED: [&str; 12] = [
    "containers",
    "initContainers",
    "env",
    "envFrom",
    "volumes",
    "sources",
    "imagePullSecrets",
    "rules",
    "paths",
    "tls",
    "subjects",
    "webhooks",
];

const HELP: &str = "Remove the key, or write `[]` after it.";

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let refused = super::refusals(subject, |kind| *kind == FaultKind::NullList)
        .map(|refusal| refusal.draft("null", HELP));
    // Many charts write one, and no release can mend that.
    let written = subject.applies().filter(|(_, apply)| apply.object.template.is_none());
    let dropped = written.flat_map(|(reached, apply)| {
        let is_spoken_for =
            |field: &FieldPath| apply.verdict.objections().any(|(fault, _)| fault.field == *field);
        let lists = apply.verdict.null_lists.iter().filter(move |(field, _)| !is_spoken_for(field));
        lists.map(move |(field, origin)| dropped(reached, apply, field, *origin))
    });
    refused.chain(dropped).collect()
}

fn dropped<'a>(
    reached: Reached<'a>,
    apply: &Apply,
    field: &FieldPath,
    origin: Origin,
) -> Draft<'a> {
    let patches = &apply.object.patches;
    let is_searched =
        matches!(field.0.last(), Some(Step::Key(key)) if SEARCHED.contains(&key.as_str()));
    // A later JSON patch reads the string back as null.
    let is_fragile = is_searched && patches.last().is_some_and(|patch| patch.is_merge);
    let declared = reached
        .cluster
        .head
        .versions
        .kustomize
        .filter(|version| is_fragile && AFFECTED.contains(version));
    let effect = match declared {
        Some(version) => format!(
            "After a merge patch, kustomize {version} fails on it with \"expected sequence or \
             mapping node\". {}",
            reached.unit.words.stops
        ),
        None if is_fragile => "It builds today, but after a merge patch kustomize 5.0 to 5.3 \
                               (Flux 2.0 to 2.2) fails on it."
            .into(),
        None => {
            "It is taken as no list at all, so any items that were meant for it are lost.".into()
        }
    };
    let involved = patches.iter().filter(|_| is_fragile).map(|patch| {
        let owner = if patch.in_component { "a component's" } else { "this" };
        (
            patch.entry,
            format!(
                "{owner} {} patch passes over it",
                if patch.is_merge { "merge" } else { "JSON" }
            ),
        )
    });
    reached
        .draft(format!("`{field}` of {} is null. {effect}", apply.id.in_words()))
        .error_if(declared.is_some())
        .at(origin, "null")
        .all_related(involved)
        .help(HELP)
        .about(apply.lasting_id())
        .detail(field)
}
