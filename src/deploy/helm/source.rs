//! Where a release's chart comes from.

use super::release::Release;
use crate::chart::Address;
use crate::deploy::flux::SOURCE_GROUP;
use crate::fleet::Reference;
use crate::kube::ObjectId;
use crate::repo::{Origin, path};
use crate::text::Text;
use crate::yaml::{Entry, Node};

pub struct Source<'a> {
    pub location: Location,
    /// The line that chooses the chart.
    pub origin: Origin,
    /// source-controller adds a digest or a commit to the chart's version.
    pub is_stamped: bool,
    /// The spec of the HelmChart, if there is one.
    pub spec: Option<&'a Node>,
}

#[derive(Clone, PartialEq)]
pub enum Location {
    Published(Address),
    /// A folder of a source's artifact.
    Folder {
        source: ObjectId,
        folder: Text,
    },
    /// A clause on why it cannot be had, and all that is written of it.
    Unknown(&'static str, Node),
}

impl<'a> Source<'a> {
    pub fn of(release: &Release<'a>) -> Self {
        let Some(Reference { id, origin, .. }) = release.source() else {
            let nothing = Node::null(Origin::NONE);
            return Self::unknown("it names no source", &nothing, release.object.origin());
        };
        let spec = release.look_up(&id).and_then(|source| source.get("spec"));
        match (release.field(&["chartRef"]), id.kind.as_str(), spec) {
            (None, ..) => {
                let spec = release.field(&["chart", "spec"]).unwrap_or(&release.object.node);
                Self::of_helm_chart(spec, &release.object.id, release)
            }
            (Some(_), "HelmChart", Some(spec)) => Self::of_helm_chart(spec, &id, release),
            (Some(_), "OCIRepository", Some(spec)) => Self::of_registry(spec),
            (Some(_), "ExternalArtifact", _) => {
                let location = Location::Folder { source: id, folder: Text::default() };
                Self { location, origin, is_stamped: true, spec: None }
            }
            (Some(named), ..) => {
                Self::unknown("its source is not among the objects of its cluster", named, origin)
            }
        }
    }

    pub fn values_files(&self) -> &'a [Node] {
        self.spec.and_then(|spec| spec.get("valuesFiles")).map_or(&[], Node::items)
    }

    /// A repository that enters or leaves git is taken to be the one that the other side has.
    pub fn share_repository(&mut self, other: &mut Self) {
        if let (Location::Published(ours), Location::Published(theirs)) =
            (&mut self.location, &mut other.location)
        {
            let (known, unknown) =
                if ours.repository.is_empty() { (theirs, ours) } else { (ours, theirs) };
            if unknown.repository.is_empty() && unknown.name == known.name {
                *unknown = Address { version: unknown.version.clone(), ..known.clone() };
            }
        }
    }

    fn unknown(why: &'static str, written: &Node, origin: Origin) -> Self {
        Self {
            location: Location::Unknown(why, written.clone()),
            origin,
            is_stamped: false,
            spec: None,
        }
    }

    fn of_helm_chart(spec: &'a Node, owner: &ObjectId, release: &Release<'a>) -> Self {
        let line = |keys: &[&str]| keys.iter().find_map(|key| spec.origin_at(&[key]));
        let named = spec.get("sourceRef").unwrap_or(spec);
        let id = Reference::new(named, SOURCE_GROUP, named.text_at(&["kind"]), owner).id;
        let is_published = id.kind == "HelmRepository";
        let origin = line(if is_published { &["version", "chart"] } else { &["chart"] });
        let origin = origin.unwrap_or(release.object.origin());
        if has_variable(spec, &["chart", "version"]) {
            return Self::unknown(HOLDS_VARIABLE, spec, origin);
        }
        let chart = spec.text_at(&["chart"]);
        let location = if is_published {
            let repository = release.look_up(&id).and_then(|source| source.get("spec"));
            let repository = repository.filter(|spec| !has_variable(spec, &["url"]));
            Location::Published(Address {
                repository: repository.map_or("", |spec| spec.text_at(&["url"])).into(),
                name: chart.into(),
                version: spec.text_at(&["version"]).into(),
                is_plain_http: repository.is_some_and(is_insecure),
            })
        } else {
            Location::Folder { source: id, folder: inside(chart) }
        };
        let is_stamped = !is_published && spec.text_at(&["reconcileStrategy"]) == "Revision";
        Self { location, origin, is_stamped, spec: Some(spec) }
    }

    fn of_registry(spec: &Node) -> Self {
        let reference = |key| spec.get("ref")?.entry(key);
        let pinned = reference("digest");
        // Beside a digest, a tag says which version it is of, and a range says nothing.
        let version = reference("semver").filter(|_| pinned.is_none()).or(reference("tag"));
        let origin = version.or(pinned).or(spec.entry("url")).map_or(spec.origin, Entry::origin);
        let (repository, name) =
            spec.text_at(&["url"]).trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        // A tag cannot hold a `+`.
        let written = version.and_then(|entry| entry.value.text()).map(|at| at.replace('_', "+"));
        let address = Address {
            repository: repository.into(),
            name: name.into(),
            version: written.unwrap_or_default().into(),
            is_plain_http: is_insecure(spec),
        };
        let is_range = version.is_some_and(|entry| entry.key == "semver");
        if has_variable(spec, &["url", "ref"]) {
            Self::unknown(HOLDS_VARIABLE, spec, origin)
        } else if !is_range && !address.is_exact() {
            Self::unknown("its source names no version", spec, origin)
        } else {
            Self { location: Location::Published(address), origin, is_stamped: true, spec: None }
        }
    }
}

const HOLDS_VARIABLE: &str = "its name or version holds a variable that is not known (give it \
                              under `variables` in .kcheck.yaml)";

/// A path from the root of an artifact, out of which `..` cannot climb.
pub fn inside(written: &str) -> Text {
    path::join("/", written).trim_start_matches('/').into()
}

fn has_variable(spec: &Node, keys: &[&str]) -> bool {
    let mut fields = keys.iter().filter_map(|key| spec.get(key));
    fields.any(|field| field.any_scalar(&|scalar| scalar.unknown || scalar.secret))
}

fn is_insecure(spec: &Node) -> bool {
    spec.get("insecure").and_then(Node::as_bool) == Some(true)
}
