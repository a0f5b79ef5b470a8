//! How Argo CD itself is set up, as far as the files show. What they do not show is unknown.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{GROUP, is_true, items_at};
use crate::kube::{ObjectId, Version};
use crate::repo::{File, Origin};
use crate::text::{HashSet, Text};
use crate::yaml::{self, Dialect, Node};
use crate::{go, template};

pub const LOCAL_NAME: &str = "in-cluster";
pub const LOCAL_SERVER: &str = "https://kubernetes.default.svc";

/// A file that has none of these says nothing about Argo CD.
pub const WORDS: [&str; 7] = [
    "argocd-cm",
    ": argo-cd",
    "argoproj/argo-cd",
    "argoproj/argocd",
    "argocd.argoproj.io/secret-type",
    "uildOptions",
    "kind: ArgoCD",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub version: Option<Version>,
    /// kustomize is known to run with load restrictions, or without `--enable-helm`.
    pub restricts_loads: bool,
    pub refuses_charts: bool,
    /// In a files generator, `*` stops at a slash.
    pub globs_by_segment: bool,
    /// The entries of `resource.exclusions`.
    pub exclusions: Vec<Node>,
    /// Some projects add their lists to those of others.
    pub has_global_projects: bool,
    pub clusters: Vec<Registered>,
    /// Further names or addresses of the cluster that Argo CD runs in.
    pub aliases: Vec<Text>,
}

/// A cluster whose Secret is in git.
#[derive(Clone, Debug)]
pub struct Registered {
    pub name: Node,
    pub server: Node,
    pub labels: Node,
    pub annotations: Node,
    pub origin: Origin,
}

impl PartialEq for Registered {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.server, &self.labels, &self.annotations)
            == (&other.name, &other.server, &other.labels, &other.annotations)
    }
}

impl Settings {
    /// Overlays and patches may set an option for one installation alone. So whatever any file
    /// allows is taken to be allowed everywhere. `namespaces` are those of the Applications, and
    /// `scripts` gives the files that may set options by other means.
    pub fn read(
        files: &[Arc<File>],
        namespaces: &HashSet<&str>,
        scripts: impl FnOnce() -> Vec<Arc<File>>,
    ) -> Self {
        let says = |word| files.iter().any(|file| file.text().contains(word));
        let mut settings = Self { has_global_projects: says("globalProjects"), ..Self::default() };
        let mut versions: HashSet<Version> =
            files.iter().flat_map(|file| versions_in(file.text())).collect();
        let mut is_found = false;
        // Argo CD's own CRDs are large, and hold no setting.
        let is_worth_parsing = |file: &&Arc<File>| !file.text().contains("openAPIV3Schema");
        for file in files.iter().filter(is_worth_parsing) {
            for document in yaml::load(file, Dialect::Config).unwrap_or_default() {
                let id = ObjectId::of(&document);
                // The operator often runs several instances, and only one of them these Applications.
                is_found |= id.is(GROUP, "ArgoCD") && namespaces.contains(id.namespace.as_str())
                    || id.is("", "ConfigMap") && id.name == "argocd-cm";
                versions.extend(chart_versions(&document));
                settings.clusters.extend(Registered::read(&id, &document));
                let named = |name| {
                    document.get("data").filter(|_| id.is("", "ConfigMap") && id.name == name)
                };
                if let Some(general) = named("argocd-cm").or(document.at(&["configs", "cm"])) {
                    is_found = true;
                    settings.exclusions.extend(exclusions(general));
                }
                let parameters =
                    named("argocd-cmd-params-cm").or(document.at(&["configs", "params"]));
                let globbing = ["applicationsetcontroller.enable.new.git.file.globbing"];
                settings.globs_by_segment |= parameters
                    .is_some_and(|at| is_true(at, &globbing) || at.text_at(&globbing) == "true");
            }
        }
        // A plugin that discovers folders builds them with options of its own.
        is_found &= !says("discover:");
        let scripts = if is_found { scripts() } else { Vec::new() };
        let texts = || files.iter().chain(&scripts).map(|file| file.text());
        let options =
            |flag| texts().any(|text| text.contains("uildOptions") && text.contains(flag));
        settings.restricts_loads =
            is_found && !options("LoadRestrictionsNone") && !options("restrictor none");
        settings.refuses_charts = is_found && !options("--enable-helm");
        settings.version = versions.iter().next().copied().filter(|_| versions.len() == 1);
        let mut names = HashSet::default();
        settings.clusters.retain(|cluster| names.insert(Text::from(cluster.name.written())));
        settings
    }

    /// The release of kustomize that comes with this Argo CD.
    pub fn kustomize(&self) -> Option<Version> {
        const MINORS: [(Version, u32); 6] = [
            (Version(3, 3), 8),
            (Version(3, 1), 7),
            (Version(3, 0), 6),
            (Version(2, 12), 4),
            (Version(2, 9), 2),
            (Version(2, 8), 1),
        ];
        let version = self.version?;
        MINORS.into_iter().find(|(from, _)| version >= *from).map(|(_, minor)| Version(5, minor))
    }

    /// The cluster whose Secret gives `value` for `name` or `server`.
    pub fn cluster(&self, value: &str) -> Option<&Registered> {
        self.clusters.iter().find(|at| at.name.written() == value || at.server.written() == value)
    }
}

impl Registered {
    fn read(id: &ObjectId, secret: &Node) -> Option<Self> {
        let labels = secret.at(&["metadata", "labels"])?;
        if !id.is("", "Secret") || labels.text_at(&["argocd.argoproj.io/secret-type"]) != "cluster"
        {
            return None;
        }
        let field = |key| {
            let decoded = || {
                let encoded = secret.at(&["data", key])?;
                let text = String::from_utf8(go::decode_base64(encoded.written())?).ok()?;
                Some(Node::string(text, encoded.origin))
            };
            let is_plain = |value: &Node| {
                !["ENC[", "${", "<", "{{"].iter().any(|mark| value.written().contains(mark))
            };
            let value = secret.at(&["stringData", key]).cloned().or_else(decoded).filter(is_plain);
            value.unwrap_or_else(|| template::unknown(&format!("{}.{key}", id.name)))
        };
        let mut server = field("server");
        server.edit_scalars(&|scalar| scalar.text != LOCAL_SERVER, &|scalar| scalar.secret = true);
        let annotations = secret.at(&["metadata", "annotations"]).cloned();
        Some(Self {
            name: field("name"),
            server,
            labels: labels.clone(),
            annotations: annotations.unwrap_or(Node::map(Vec::new(), Origin::NONE)),
            origin: secret.origin_at(&["metadata", "name"])?,
        })
    }
}

fn exclusions(general: &Node) -> Vec<Node> {
    let text = general.text_at(&["resource.exclusions"]);
    let documents = yaml::load_text(text, Origin::NONE, Dialect::Config).unwrap_or_default();
    let is_everywhere =
        |entry: &&Node| items_at(entry, &["clusters"]).iter().all(|at| at.written() == "*");
    documents.iter().flat_map(Node::items).filter(is_everywhere).cloned().collect()
}

/// From the address of its manifests, or the tag of its image.
fn versions_in(text: &str) -> impl Iterator<Item = Version> {
    static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
        let places = r"argoproj/(?:argocd:|argo-cd/(?:refs/tags/)?|argo-cd[!-~]*\?ref=)";
        Regex::new(&format!(r"{places}v([0-9]+)\.([0-9]+)")).expect("it is valid")
    });
    let found = text.contains("argoproj/argo").then(|| RELEASE.captures_iter(text));
    found
        .into_iter()
        .flatten()
        .filter_map(|found| Some(Version(found[1].parse().ok()?, found[2].parse().ok()?)))
}

/// From the version of the community's chart, wherever a document names it.
fn chart_versions(document: &Node) -> impl Iterator<Item = Version> {
    /// The first chart of each release, and the first whose release is not known here.
    const FIRST: [(Version, Option<Version>); 9] = [
        (Version(9, 5), None),
        (Version(9, 4), Some(Version(3, 3))),
        (Version(9, 1), Some(Version(3, 2))),
        (Version(8, 3), Some(Version(3, 1))),
        (Version(8, 0), Some(Version(3, 0))),
        (Version(7, 8), Some(Version(2, 14))),
        (Version(7, 7), Some(Version(2, 13))),
        (Version(7, 4), Some(Version(2, 12))),
        (Version(6, 8), Some(Version(2, 11))),
    ];
    let lists = [&["helmCharts"][..], &["dependencies"], &["spec", "sources"]]
        .map(|keys| items_at(document, keys));
    let single =
        [&["spec", "source"][..], &["spec", "chart", "spec"]].map(|keys| document.at(keys));
    lists.into_iter().flatten().chain(single.into_iter().flatten()).filter_map(|chart| {
        let text = |keys: [&str; 2]| keys.into_iter().find_map(|key| chart.get(key)?.text());
        text(["chart", "name"]).filter(|name| *name == "argo-cd")?;
        let mut numbers = text(["version", "targetRevision"])?.split('.').map(str::parse);
        let version = Version(numbers.next()?.ok()?, numbers.next()?.ok()?);
        FIRST.into_iter().find(|(first, _)| version >= *first)?.1
    })
}
