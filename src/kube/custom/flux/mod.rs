//! Flux's own CRDs, which a cluster has whether or not its repository renders them.
//!
//! `scripts/generate-flux-schemas` writes one file per release. A line is `KIND API_VERSION SCHEMA`,
//! with the schema in JSON, and is parsed when an object first needs it. Every kind is namespaced.

mod releases;

use std::sync::{LazyLock, OnceLock};

use serde_json::Value as Json;

use super::schema::Schema;
use super::{Drift, Lookup, Resource};
use crate::kube::builtin::Unserved;
use crate::kube::{FaultKind, NotServed, Scope, Version, split_api_version};
use crate::repo::Origin;
use crate::text::nearest;
use crate::yaml::Node;

const NEWEST: Version = Version(2, 9);

/// Newest first.
const RELEASES: [(Version, &str); 2] =
    [(NEWEST, include_str!("2.9.txt")), (Version(2, 8), include_str!("2.8.txt"))];

struct Embedded {
    release: Version,
    kind: &'static str,
    api_version: &'static str,
    source: &'static str,
    schema: OnceLock<Schema>,
}

static EMBEDDED: LazyLock<Vec<Embedded>> = LazyLock::new(|| {
    let parse = |release, line: &'static str| {
        let (kind, rest) = line.split_once(' ')?;
        let (api_version, source) = rest.split_once(' ')?;
        Some(Embedded { release, kind, api_version, source, schema: OnceLock::new() })
    };
    let each = |(release, file): (_, &'static str)| file.lines().map(move |l| parse(release, l));
    RELEASES.into_iter().flat_map(each).flatten().collect()
});

impl Embedded {
    fn group(&self) -> &'static str {
        split_api_version(self.api_version).0
    }

    fn resource(&'static self, flux: Version) -> Resource<'static> {
        let schema = self.schema.get_or_init(|| {
            let mut json = serde_json::from_str(self.source).expect("an embedded schema is JSON");
            admit_operator_kinds(self.kind, &mut json);
            Schema::read_root(&Node::from_json(&json, Origin::NONE))
        });
        let drift = match flux.cmp(&self.release) {
            std::cmp::Ordering::Less => Drift::Older("Flux"),
            std::cmp::Ordering::Equal => Drift::None,
            std::cmp::Ordering::Greater => Drift::Newer("Flux"),
        };
        Resource { schema, scope: Some(Scope::Namespaced), subresources: None, drift }
    }
}

/// The Flux Operator patches two CRDs as it installs them, so that they can name its own kinds.
fn admit_operator_kinds(kind: &str, schema: &mut Json) {
    let list = match kind {
        "Alert" => "eventSources",
        "Receiver" => "resources",
        _ => return,
    };
    let path = format!("/properties/spec/properties/{list}/items/properties/kind/enum");
    if let Some(kinds) = schema.pointer_mut(&path).and_then(Json::as_array_mut) {
        kinds.extend(["FluxInstance", "ResourceSet", "ResourceSetInputProvider"].map(Json::from));
    }
}

fn is_flux(group: &str) -> bool {
    group.ends_with(".fluxcd.io") && EMBEDDED.iter().any(|known| known.group() == group)
}

pub fn scope(group: &str, kind: &str) -> Option<Scope> {
    let is_it = |known: &Embedded| known.kind == kind && known.group() == group;
    (is_flux(group) && EMBEDDED.iter().any(is_it)).then_some(Scope::Namespaced)
}

pub fn groups_of(kind: &str) -> impl Iterator<Item = &str> {
    EMBEDDED.iter().filter(move |known| known.kind == kind).map(|known| -> &str { known.group() })
}

/// How a cluster with the `declared` release of Flux answers to this `apiVersion` and `kind`.
pub fn look_up(declared: Option<Version>, api_version: &str, kind: &str) -> Lookup<'static> {
    let (group, _) = split_api_version(api_version);
    if !is_flux(group) {
        return Lookup::Foreign;
    }
    let flux = declared.unwrap_or(NEWEST);
    let namesakes = || EMBEDDED.iter().filter(|known| known.kind == kind);
    let Some(current) = namesakes().next() else { return misspelt(group, kind) };
    let not_served = |removed_in: Option<Version>, certain, problem| {
        let replacement = Some(current.api_version).filter(|&current| current != api_version);
        let removed_in = removed_in.map(|release| ("Flux", release));
        let advice = replacement.map(|current| format!("Use `apiVersion: {current}`."));
        let replacement = replacement.map(Into::into);
        let kind = FaultKind::NotServed(NotServed { replacement, removed_in, certain });
        Lookup::Refused(Unserved { kind, key: "apiVersion", problem, advice })
    };

    let removed = releases::removed(api_version).filter(|_| current.group() == group);
    if let Some(removed) = removed.filter(|&removed| flux >= removed) {
        let certain = declared.is_some() || removed <= releases::OLDEST_SUPPORTED;
        let problem = format!("was removed for {kind} in Flux {removed}");
        return not_served(Some(removed), certain, problem);
    }
    if let Some(added) = releases::added(api_version, kind).filter(|&added| flux < added) {
        return not_served(None, true, format!("needs Flux {added} for {kind}"));
    }
    let versions = || namesakes().filter(|known| known.api_version == api_version);
    match versions().find(|known| known.release <= flux).or_else(|| versions().next_back()) {
        Some(closest) => Lookup::Served(closest.resource(flux)),
        // Of an older release or a newer one.
        None if removed.is_some() || current.group() == group && flux > current.release => {
            Lookup::NoSchema
        }
        None => not_served(None, true, format!("is not one that Flux serves {kind} at")),
    }
}

fn misspelt(group: &str, kind: &str) -> Lookup<'static> {
    let siblings = EMBEDDED.iter().filter(|known| known.group() == group);
    nearest(kind, siblings.map(|known| known.kind)).map_or(Lookup::Foreign, |meant| {
        Lookup::Refused(Unserved {
            kind: FaultKind::Malformed,
            key: "kind",
            problem: format!("is not one of the kinds of `{group}`"),
            advice: Some(format!("Write `{meant}`.")),
        })
    })
}

/// Whether older API versions had this field, so that no later release will bring it back.
pub fn is_retired_field(name: &str) -> bool {
    matches!(name, "validation" | "patchesStrategicMerge" | "patchesJson6902" | "gitImplementation")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_embedded_schema_can_be_evaluated_in_full() {
        fn assert_usable(schema: &Schema) {
            let budget = Default::default();
            assert!(schema.pattern.iter().all(|pattern| pattern.is_match("", &budget).is_ok()));
            assert!(schema.rules.iter().all(|rule| rule.is_readable()));
            let properties = schema.properties.iter().map(|(_, field)| field);
            let others = [&schema.items, &schema.additional].into_iter().flatten();
            properties.chain(others.map(AsRef::as_ref)).for_each(assert_usable);
        }
        assert_eq!(
            EMBEDDED.len(),
            RELEASES.iter().map(|(_, file)| file.lines().count()).sum::<usize>()
        );
        for embedded in EMBEDDED.iter() {
            let schema = embedded.resource(NEWEST).schema;
            assert!(schema.property("spec").is_some(), "{}", embedded.kind);
            assert_usable(schema);
        }
    }
}
