//! Which objects a `target` means, and what it may have meant when it finds none.

mod labels;
mod pattern;

pub use pattern::Pattern;

use super::config::Selector;
use super::error::Result;
use super::object::{IdRef, Resource, Resources};
use crate::text::{Text, nearest};
use labels::Requirements;

/// A [`Selector`] whose patterns are known to be valid.
pub struct Matcher<'a> {
    selector: &'a Selector,
    labels: Result<Requirements<'a>>,
    annotations: Result<Requirements<'a>>,
}

impl Selector {
    pub fn matcher(&self) -> Result<Matcher<'_>> {
        self.patterns().into_iter().try_for_each(Pattern::check)?;
        let (labels, annotations) =
            (Requirements::parse(&self.labels), Requirements::parse(&self.annotations));
        Ok(Matcher { selector: self, labels, annotations })
    }

    fn patterns(&self) -> [&Pattern; 5] {
        [&self.group, &self.version, &self.kind, &self.name, &self.namespace]
    }

    pub fn has_id(&self) -> bool {
        self.patterns().iter().any(|pattern| !pattern.is_empty())
    }

    pub fn has_metadata(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    /// How many conditions it sets. `.*` is none.
    pub fn conditions(&self) -> usize {
        let patterns = self.patterns().map(|pattern| !matches!(pattern.text.as_str(), "" | ".*"));
        let lists =
            [&self.labels, &self.annotations].map(|list| list.split_terminator(',').count());
        patterns.into_iter().map(usize::from).chain(lists).sum()
    }

    /// The places of what a patch with this target applies to. Name and namespace may each be the
    /// original or the current one.
    pub fn select(&self, resources: &Resources) -> Result<Vec<usize>> {
        let matcher = self.matcher()?;
        let places = resources.find(self.name.names(), |resource| {
            let (original, current) = (resource.original_id(), resource.id().view());
            matcher.matches_type(current)
                && (self.name.selects(current.name) || self.name.selects(original.name))
                && (self.namespace.selects(current.namespace)
                    || self.namespace.selects(original.namespace))
        });
        matcher.keep_by_metadata(places, resources, true)
    }

    /// In words: "apps/v2 Deployment shop/web with labels tier=front".
    pub fn describe(&self) -> Text {
        let [group, version, kind, name, namespace] =
            self.patterns().map(|pattern| pattern.text.as_str());
        let mut words = describe(IdRef { name, kind, namespace, group, version });
        for (what, selector) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            if !selector.is_empty() {
                words += &format!(" with {what} {selector}");
            }
        }
        words.into()
    }

    /// For a target that selects nothing, an object that it misses narrowly.
    pub fn near(&self, resources: &Resources) -> Option<Text> {
        let kind_fits = |resource: &Resource| self.kind.selects(&resource.id().gvk.kind);
        let name_fits = |resource: &Resource| resource.ids().any(|id| self.name.selects(id.name));
        near(resources, (&self.kind, kind_fits), (&self.name, name_fits))
    }
}

impl Matcher<'_> {
    fn matches_type(&self, id: IdRef<'_>) -> bool {
        let Selector { group, version, kind, .. } = self.selector;
        kind.selects(id.kind) && group.selects(id.group) && version.selects(id.version)
    }

    /// The way of replacements: any one id must match whole, and the current namespace counts as
    /// it is written.
    pub fn matches_an_id(&self, resource: &Resource) -> bool {
        let current = IdRef { namespace: &resource.id().namespace, ..resource.id().view() };
        resource.previous_ids().chain([current]).any(|id| {
            self.matches_type(id)
                && self.selector.name.selects(id.name)
                && self.selector.namespace.selects(id.namespace)
        })
    }

    /// Those of `places` for which meeting the label and annotation selectors equals `wanted`.
    pub fn keep_by_metadata(
        &self,
        mut places: Vec<usize>,
        resources: &Resources,
        wanted: bool,
    ) -> Result<Vec<usize>> {
        // kustomize parses these only once it has an object to try them on.
        if places.is_empty() || !self.selector.has_metadata() {
            return Ok(places);
        }
        let labels = self.labels.as_ref().map_err(Clone::clone)?;
        let annotations = self.annotations.as_ref().map_err(Clone::clone)?;
        let meets = |resource: &Resource| {
            labels.are_met(resource.metadata("labels"))
                && annotations.are_met(resource.metadata("annotations"))
        };
        places.retain(|place| resources.get(*place).is_some_and(meets) == wanted);
        Ok(places)
    }
}

/// An id in words. Any part may be empty.
pub fn describe(id: IdRef<'_>) -> String {
    let join = |parts: &[&str], with| {
        parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(with)
    };
    let kind = if id.kind.is_empty() { "object" } else { id.kind };
    let name = match (id.namespace, id.name) {
        (namespace @ "", name) | (namespace, name @ "") if namespace.is_empty() => name.to_owned(),
        (namespace, "") => format!("in {namespace}"),
        (namespace, name) => format!("{namespace}/{name}"),
    };
    join(&[&join(&[id.group, id.version], "/"), kind, &name], " ")
}

/// The object closest to a kind and a name, either of which may be empty.
pub fn near_id(resources: &Resources, kind: &str, name: &str) -> Option<Text> {
    let kind_fits = |resource: &Resource| kind.is_empty() || resource.id().gvk.kind == kind;
    let name_fits =
        |resource: &Resource| name.is_empty() || resource.ids().any(|id| id.name == name);
    near(resources, (kind, kind_fits), (name, name_fits))
}

fn near(
    resources: &Resources,
    (kind, kind_fits): (&str, impl Fn(&Resource) -> bool),
    (name, name_fits): (&str, impl Fn(&Resource) -> bool),
) -> Option<Text> {
    /// A suggestion is not worth a search of a huge build for each of many misses.
    const MOST_SEARCHED: usize = 1_000;
    let candidates = || resources.iter().take(MOST_SEARCHED);
    let of_kind = || candidates().filter(|resource| kind_fits(resource));
    let of_name = || candidates().filter(|resource| name_fits(resource));
    let by_name = || {
        let near = nearest(name, of_kind().flat_map(Resource::ids).map(|id| id.name))?;
        of_kind().find(|resource| resource.ids().any(|id| id.name == near))
    };
    let by_kind = || {
        let near = nearest(kind, of_name().map(|resource| resource.id().gvk.kind.as_str()))?;
        of_name().find(|resource| resource.id().gvk.kind == near)
    };
    let found = of_kind().find(|resource| name_fits(resource)).or_else(by_name).or_else(by_kind)?;
    Some(describe(IdRef { namespace: &found.id().namespace, ..found.id().view() }).into())
}
