//! A set of CRDs.

use std::sync::OnceLock;

use super::schema::Schema;
use super::{Drift, Lookup, Resource};
use crate::kube::builtin::Unserved;
use crate::kube::checks::toolkit::choice;
use crate::kube::{FaultKind, NotServed, Scope, split_api_version};
use crate::text::{HashMap, Text};
use crate::yaml::Node;

pub struct Crds {
    /// By kind, and then by group.
    definitions: HashMap<Text, HashMap<Text, Definition>>,
    drift: Drift,
}

struct Definition {
    spec: Node,
    /// One for each of `spec.versions`, read when an object first needs it.
    schemas: Vec<OnceLock<Schema>>,
}

impl Crds {
    /// CRDs that the cluster has. Of several for one kind, the last wins.
    pub fn installed<'n>(crds: impl IntoIterator<Item = &'n Node>) -> Self {
        let mut definitions: HashMap<Text, HashMap<_, _>> = HashMap::default();
        let current = crds.into_iter().filter(|crd| crd.text_at(&["apiVersion"]).ends_with("/v1"));
        for spec in current.filter_map(|crd| crd.get("spec")) {
            let schemas = versions(spec).iter().map(|_| OnceLock::new()).collect();
            let groups = definitions.entry(spec.text_at(&["names", "kind"]).into()).or_default();
            let group = spec.text_at(&["group"]).into();
            groups.insert(group, Definition { spec: spec.clone(), schemas });
        }
        Self { definitions, drift: Drift::None }
    }

    /// A description of the kinds of `product`, whose release in the cluster is not known. Only
    /// what no release allows is a fault, such as a wrong type or a misspelt field.
    pub fn described<'n>(product: &'static str, crds: impl IntoIterator<Item = &'n Node>) -> Self {
        Self { drift: Drift::Newer(product), ..Self::installed(crds) }
    }

    pub(in crate::kube) fn scope(&self, group: &str, kind: &str) -> Option<Scope> {
        self.definition(group, kind)?.scope()
    }

    pub(in crate::kube) fn groups_of(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.definitions.get(kind).into_iter().flat_map(HashMap::keys).map(Text::as_str)
    }

    pub(in crate::kube) fn look_up(&self, api_version: &str, kind: &str) -> Lookup<'_> {
        let (group, version) = split_api_version(api_version);
        match self.definition(group, kind).map(|crd| crd.look_up(version, self.drift)) {
            Some(Lookup::Refused(_)) if self.drift != Drift::None => Lookup::NoSchema,
            found => found.unwrap_or(Lookup::Foreign),
        }
    }

    fn definition(&self, group: &str, kind: &str) -> Option<&Definition> {
        self.definitions.get(kind)?.get(group)
    }
}

impl Definition {
    fn scope(&self) -> Option<Scope> {
        match self.spec.text_at(&["scope"]) {
            "Namespaced" => Some(Scope::Namespaced),
            "Cluster" => Some(Scope::Cluster),
            _ => None,
        }
    }

    fn look_up(&self, name: &str, drift: Drift) -> Lookup<'_> {
        let mut versions = versions(&self.spec).iter().zip(&self.schemas);
        let found = versions.find(|(version, _)| is_served(version) && name_of(version) == name);
        let Some((version, schema)) = found else { return self.refusal() };
        // A CRD first made at v1beta1 may still keep every field, and need have no schema.
        let is_legacy =
            self.spec.get("preserveUnknownFields").and_then(Node::as_bool) == Some(true);
        let source = version.at(&["schema", "openAPIV3Schema"]).filter(|s| s.as_map().is_some());
        let (Some(source), Some(scope), false) = (source, self.scope(), is_legacy) else {
            return Lookup::NoSchema;
        };
        let schema = schema.get_or_init(|| Schema::read_root(source));
        let subresources = version.get("subresources");
        Lookup::Served(Resource { schema, scope: Some(scope), subresources, drift })
    }

    fn refusal(&self) -> Lookup<'_> {
        let all = versions(&self.spec);
        let is_open = |version: &Node| version.get("name").is_none_or(Node::is_unknown);
        if all.is_empty() || all.iter().any(is_open) {
            return Lookup::NoSchema;
        }
        let served = || all.iter().filter(|version| is_served(version));
        let is_stored = |v: &&Node| v.get("storage").and_then(Node::as_bool) == Some(true);
        let best = served().find(is_stored).or_else(|| served().next_back());
        let group = self.spec.text_at(&["group"]);
        let replacement = best.map(|version| Text::from(format!("{group}/{}", name_of(version))));
        let problem = match best {
            Some(_) => format!(
                "must have the version {}, which its CRD serves",
                choice(served().map(name_of))
            ),
            None => "is not served: its CRD has switched off every version".into(),
        };
        let advice = replacement.as_ref().map(|current| format!("Use `apiVersion: {current}`."));
        let kind = FaultKind::NotServed(NotServed { replacement, removed_in: None, certain: true });
        Lookup::Refused(Unserved { kind, key: "apiVersion", problem, advice })
    }
}

fn versions(spec: &Node) -> &[Node] {
    spec.get("versions").map_or(&[], Node::items)
}

fn name_of(version: &Node) -> &str {
    version.text_at(&["name"])
}

fn is_served(version: &Node) -> bool {
    version.get("served").is_some_and(|flag| flag.is_unknown() || flag.as_bool() == Some(true))
}
