//! An Application, or a set, as the plain data of a unit.

use super::repository::Place;
use super::settings::{LOCAL_NAME, LOCAL_SERVER, Settings};
use super::sync::{self, Options};
use super::{Installation, items_at, words};
use crate::fleet::{Definition, Role, Setting, Unit};
use crate::repo::{Origin, path};
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Application<'a>(pub &'a Node);

impl<'a> Application<'a> {
    pub fn name(self) -> &'a str {
        self.0.text_at(&["metadata", "name"])
    }

    /// A field of the spec, unless it is empty.
    pub fn field(self, keys: &[&str]) -> Option<&'a Node> {
        self.0.get("spec")?.at(keys).filter(|value| !value.is_null() && value.as_str() != Some(""))
    }

    /// The line of a field of the spec, or else of the nearest one above it.
    pub fn origin_of(self, keys: &[&str]) -> Origin {
        let within =
            |spec: &Node| (1..=keys.len()).rev().find_map(|depth| spec.origin_at(&keys[..depth]));
        self.0.get("spec").and_then(within).unwrap_or(origin(self.0))
    }

    /// `sources` hides `source`. What a hydrator renders is made from its `drySource`.
    pub fn sources(self) -> &'a [Node] {
        let single = || self.field(&["sourceHydrator", "drySource"]).or(self.field(&["source"]));
        match self.field(&["sources"]).filter(|sources| !sources.is_vacant()) {
            Some(sources) => sources.as_list().unwrap_or(std::slice::from_ref(sources)),
            None => single().map_or(&[], std::slice::from_ref),
        }
    }

    pub fn namespace(self) -> Option<&'a Node> {
        self.field(&["destination", "namespace"])
    }

    pub fn options(self) -> Options<'a> {
        Options::Listed(items_at(self.0, &["spec", "syncPolicy", "syncOptions"]))
    }

    /// The name of the cluster that it applies to; empty for the one that Argo CD runs in.
    pub fn target(self, settings: &Settings) -> Text {
        let named = self.field(&["destination", "server"]).or(self.field(&["destination", "name"]));
        let named = named.or(self.field(&["destination"])).map_or("", Node::written);
        match settings.cluster(named) {
            Some(cluster) if cluster.server.written() == LOCAL_SERVER => Text::default(),
            Some(cluster) if settings.aliases.iter().any(|at| at == cluster.name.written()) => {
                Text::default()
            }
            Some(cluster) => cluster.name.written().into(),
            None if named == LOCAL_NAME || named.starts_with(LOCAL_SERVER) => Text::default(),
            None if settings.aliases.iter().any(|alias| alias == named) => Text::default(),
            // Both of these stand for the one cluster that git does not show.
            None if named.starts_with("${") => named.replace(".server}", ".name}").into(),
            None => named.trim_end_matches('/').into(),
        }
    }

    /// The folders of this repository that it builds, in whichever revision.
    fn folders(self, installation: &Installation) -> Vec<Text> {
        let folder = |source: &Node| match installation.repository.place(source, "targetRevision") {
            Place::Here(root) | Place::OtherRevision(root) => source
                .get("path")?
                .text()
                .filter(|at| !at.is_empty())
                .map(|at| path::join(root, at)),
            Place::Elsewhere => None,
        };
        self.sources().iter().filter_map(folder).collect()
    }

    fn settings(self) -> Vec<Setting> {
        let setting = |holder: Option<&Node>, key, role| {
            let entry = holder?.entry(key)?;
            Some(Setting { key, value: entry.value.clone(), origin: entry.origin(), role })
        };
        let first = self.sources().iter().find(|source| source.get("path").is_some());
        let kustomize = first.and_then(|source| source.get("kustomize"));
        let spec = self.0.get("spec");
        let settings = [
            setting(first, "path", Role::Folder),
            setting(self.field(&["destination"]), "namespace", Role::Namespace),
            setting(kustomize, "patches", Role::Patches),
            setting(first, "kustomize", Role::Other),
            setting(first, "directory", Role::Other),
            setting(spec, "source", Role::Other),
            setting(spec, "sources", Role::Other),
            setting(spec, "destination", Role::Other),
        ];
        settings.into_iter().flatten().collect()
    }

    pub fn unit(self, definition: &Definition, installation: &Installation) -> Unit {
        Unit {
            target: self.target(&installation.settings),
            folders: self.folders(installation),
            policy: sync::policy(self, &installation.settings),
            settings: self.settings(),
            ..Unit::new(definition.id.to_string().into(), origin(self.0), &words::APPLICATION)
        }
    }
}

pub fn set_unit(Definition { id, node }: &Definition) -> Unit {
    let setting = |(key, keys): (&'static str, &[&str])| {
        Some(Setting {
            key,
            value: node.at(keys)?.clone(),
            origin: node.origin_at(keys)?,
            role: Role::Other,
        })
    };
    let settings: [(_, &[&str]); 3] = [
        ("name", &["spec", "template", "metadata", "name"]),
        ("generators", &["spec", "generators"]),
        ("templatePatch", &["spec", "templatePatch"]),
    ];
    Unit {
        policy: sync::set_policy(node, origin(node)),
        settings: settings.into_iter().filter_map(setting).collect(),
        ..Unit::new(id.to_string().into(), origin(node), &words::SET)
    }
}

fn origin(definition: &Node) -> Origin {
    definition.origin_at(&["metadata", "name"]).unwrap_or(definition.origin)
}
