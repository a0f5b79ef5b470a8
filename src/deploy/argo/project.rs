//! What an AppProject allows its Applications.

use std::cell::RefCell;

use super::application::Application;
use super::glob::{Glob, Syntax};
use super::repository::normalized;
use super::settings::{LOCAL_NAME, LOCAL_SERVER, Settings};
use super::{GROUP, is_application, items_at};
use crate::fleet::{Denial, Need, Object, Reference, Unit, Wait};
use crate::kube::{ObjectId, Scope, built_in_scope};
use crate::repo::Origin;
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

/// Gives each Application what its project denies it. One that git does not hold denies nothing.
pub fn review(units: &mut [Unit], settings: &Settings) {
    let objects = || {
        units.iter().flat_map(|unit| unit.render.objects.iter().map(move |object| (unit, object)))
    };
    let is_project = |(unit, object): &(&Unit, &Object)| {
        unit.target.is_empty() && object.id.is(GROUP, "AppProject")
    };
    let projects: HashMap<&str, &Object> = objects()
        .filter(is_project)
        .map(|(_, project)| (project.id.name.as_str(), project))
        .collect();
    let crds = objects()
        .filter(|(_, at)| !projects.is_empty() && at.id.kind == "CustomResourceDefinition");
    let scopes = crds.map(|(_, crd)| {
        let text = |keys| crd.node.text_at(keys);
        let scope =
            if text(&["spec", "scope"]) == "Cluster" { Scope::Cluster } else { Scope::Namespaced };
        ((text(&["spec", "group"]), text(&["spec", "names", "kind"])), scope)
    });
    let judge = Judge { settings, scopes: scopes.collect(), globs: RefCell::default() };
    let judged = |unit: &Unit| {
        let definition = unit.definition.as_ref().filter(|own| is_application(&own.id))?;
        let application = Application(&definition.node);
        let name = application.field(&["project"])?;
        let project = projects.get(name.written());
        let namespace = project.map_or(&definition.id.namespace, |project| &project.id.namespace);
        let on = Reference {
            id: ObjectId::new(GROUP, "AppProject", namespace, name.written()),
            origin: application.origin_of(&["project"]),
            is_unknown: name.is_unknown(),
            // Argo CD makes this one itself.
            is_optional: name.written() == "default",
        };
        let denials = project.map(|project| judge.denials(application, unit, project));
        Some((Wait { on, need: Need::Permission }, denials.unwrap_or_default()))
    };
    let verdicts: Vec<_> = units.iter().map(judged).collect();
    for (unit, verdict) in units.iter_mut().zip(verdicts) {
        if let Some((wait, denials)) = verdict {
            unit.waits.push(wait);
            unit.denials = denials;
        }
    }
}

struct Judge<'a> {
    settings: &'a Settings,
    /// Of the custom kinds whose CRDs are in git, by group and kind.
    scopes: HashMap<(&'a str, &'a str), Scope>,
    globs: RefCell<HashMap<(Text, bool), Glob>>,
}

impl Judge<'_> {
    fn denials(&self, application: Application, unit: &Unit, project: &Object) -> Vec<Denial> {
        let Some(spec) = project.node.get("spec") else { return Vec::new() };
        let mut denials = Vec::new();
        let mut deny = |what: String,
                        origin: Origin,
                        list: &'static str,
                        object: Option<&ObjectId>| {
            let list_origin = spec.origin_at(&[list]).unwrap_or(project.origin());
            // A list with an unknown entry may allow anything.
            if !spec.get(list).is_some_and(|list| list.any_scalar(&|scalar| scalar.unknown)) {
                let (by, object) = (project.id.clone(), object.cloned());
                let is_certain = !self.settings.has_global_projects && !unit.is_possible;
                denials.push(Denial { what, origin, by, list, list_origin, object, is_certain });
            }
        };
        let home = application.0.text_at(&["metadata", "namespace"]);
        let allowed_homes = items_at(spec, &["sourceNamespaces"]);
        if home != project.id.namespace
            && !allowed_homes.iter().any(|at| self.matches(at.written(), home))
        {
            deny(
                format!("an Application in the namespace `{home}`"),
                unit.origin,
                "sourceNamespaces",
                None,
            );
        }
        for source in application.sources() {
            if let Some(address) = source.entry("repoURL").filter(|at| !at.value.is_unknown())
                && !self.allows_source(spec, address.value.written())
            {
                deny("this source".into(), address.origin(), "sourceRepos", None);
            }
        }
        let allows = |namespace: &str| self.allows_destination(spec, application, namespace);
        let namespace = application.namespace().map_or("", Node::written);
        if !allows(namespace) {
            let origin = application.origin_of(&["destination", "namespace"]);
            let place = if namespace.is_empty() {
                "no namespace".into()
            } else {
                format!("the namespace `{namespace}`")
            };
            deny(
                format!("this cluster with {place} as a destination"),
                origin,
                "destinations",
                None,
            );
        }
        let mut namespaces = HashSet::from_iter([namespace]);
        let mut kinds = HashSet::default();
        for object in unit.render.objects.iter().filter(|object| object.marks.skip.is_none()) {
            let id = &object.id;
            let scope = built_in_scope(&id.group, &id.kind);
            let Some(scope) = scope.or_else(|| self.scopes.get(&(&id.group, &id.kind)).copied())
            else {
                continue;
            };
            if let Some(list) =
                self.refusing_list(spec, id, scope).filter(|_| kinds.insert(&id.kind))
            {
                let origin = object.node.origin_at(&["kind"]).unwrap_or(object.origin());
                deny(format!("the kind of {}", id.in_words()), origin, list, Some(id));
            }
            if scope == Scope::Namespaced
                && !id.namespace.is_empty()
                && namespaces.insert(&id.namespace)
                && !allows(&id.namespace)
            {
                let origin =
                    object.node.origin_at(&["metadata", "namespace"]).unwrap_or(object.origin());
                deny(
                    format!("the namespace of {}", id.in_words()),
                    origin,
                    "destinations",
                    Some(id),
                );
            }
        }
        denials
    }

    fn matches_as(&self, pattern: &str, text: &str, syntax: Syntax) -> bool {
        let mut globs = self.globs.borrow_mut();
        let glob = globs.entry((pattern.into(), syntax == Syntax::Loose));
        pattern == "*" || glob.or_insert_with(|| Glob::new(pattern, syntax)).matches(text)
    }

    fn matches(&self, pattern: &str, text: &str) -> bool {
        self.matches_as(pattern, text, Syntax::Loose)
    }

    /// `!pattern` refuses what it names, and by itself allows the rest.
    fn allows_source(&self, spec: &Node, address: &str) -> bool {
        let (address, mut is_allowed) = (normalized(address), false);
        for pattern in items_at(spec, &["sourceRepos"]).iter().map(Node::written) {
            let matches =
                |pattern| self.matches_as(&normalized(pattern), &address, Syntax::Segments);
            match pattern.strip_prefix('!') {
                Some(refused) if matches(refused) => return false,
                Some(_) => is_allowed = true,
                None => is_allowed |= matches(pattern),
            }
        }
        is_allowed
    }

    /// Whatever is not known of the destination is taken to match.
    fn allows_destination(&self, spec: &Node, application: Application, namespace: &str) -> bool {
        let target = application.target(self.settings);
        let written = |key| application.field(&["destination", key]);
        let registered =
            self.settings.cluster(if target.is_empty() { LOCAL_SERVER } else { &target });
        let known =
            |written: Option<&'_ Node>, registered: Option<&Node>, local: &str| match written
                .or(registered)
            {
                Some(value) => (!value.is_unknown()).then(|| Text::from(value.written())),
                None => target.is_empty().then(|| local.into()),
            };
        let server =
            known(written("server"), registered.map(|cluster| &cluster.server), LOCAL_SERVER);
        // A Secret outside git may give the local cluster another name.
        let name = known(written("name"), registered.map(|cluster| &cluster.name), LOCAL_NAME)
            .filter(|_| written("name").is_some() || registered.is_some());
        let namespace = Some(namespace).filter(|namespace| !namespace.contains("${"));
        let mut is_allowed = false;
        for entry in items_at(spec, &["destinations"]) {
            // Whether the value passes the entry's pattern, and whether a `!` refuses it.
            let test = |key, value: Option<&str>| match (entry.text_at(&[key]), value) {
                (pattern, None) => (!pattern.is_empty(), false),
                (pattern, Some(value)) => match pattern.strip_prefix('!') {
                    Some(refused) => (!self.matches(refused, value), self.matches(refused, value)),
                    None => (self.matches(pattern, value), false),
                },
            };
            let (by_name, by_server) =
                (test("name", name.as_deref()), test("server", server.as_deref()));
            let (is_cluster, by_namespace) =
                (by_name.0 || by_server.0, test("namespace", namespace));
            if is_cluster && by_namespace.0 {
                is_allowed = true;
            } else if (by_name.1 || by_server.1) && by_namespace.0
                || by_namespace.1 && by_server.0 && server.is_some()
            {
                return false;
            }
        }
        is_allowed
    }

    /// The list of the project that keeps an object out.
    fn refusing_list(&self, spec: &Node, id: &ObjectId, scope: Scope) -> Option<&'static str> {
        let has = |list| {
            items_at(spec, &[list]).iter().any(|entry| {
                let matches = |key, text| self.matches(entry.text_at(&[key]), text);
                matches("group", &id.group)
                    && matches("kind", &id.kind)
                    && (entry.text_at(&["name"]).is_empty() || matches("name", &id.name))
            })
        };
        let (allowed, refused) = match scope {
            Scope::Cluster => ("clusterResourceWhitelist", "clusterResourceBlacklist"),
            Scope::Namespaced => ("namespaceResourceWhitelist", "namespaceResourceBlacklist"),
        };
        let allows_all = scope == Scope::Namespaced && spec.get(allowed).is_none_or(Node::is_null);
        if has(refused) { Some(refused) } else { (!allows_all && !has(allowed)).then_some(allowed) }
    }
}
