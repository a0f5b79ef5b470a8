//! What a chart is told of the cluster.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::chart::Chart;
use crate::fleet::{Cluster, Object};
use crate::kube::{self, Version, split_api_version};
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, PartialEq)]
pub struct Server {
    /// `None` if the repository does not say.
    pub kube: Option<Version>,
    /// Each as `group/version`, and as `group/version/Kind`.
    pub api_versions: BTreeSet<Text>,
}

/// A question to `.Capabilities.APIVersions`: up to its argument, and that.
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(APIVersions\.Has\s+")([A-Za-z0-9./-]+)""#).expect("the pattern is valid")
});

impl Server {
    /// What is built in, what the cluster's CRDs add, and whatever it has objects of. Both sides
    /// get the same, since a new CRD starts no upgrade.
    pub fn of(base: Option<&Cluster>, head: &Cluster) -> Self {
        let mut server = Self { kube: head.versions.kube, api_versions: BTreeSet::new() };
        kube::served_kinds(server.kube).for_each(|(version, kind)| server.add(version, kind));
        server.learn(base.into_iter().chain([head]).flat_map(Cluster::objects).map(|(_, at)| at));
        server
    }

    pub fn learn<'a>(&mut self, objects: impl Iterator<Item = &'a Object>) {
        let mut seen = BTreeSet::new();
        for Object { id, node, .. } in objects {
            if id.is("apiextensions.k8s.io", "CustomResourceDefinition") {
                let text = |keys| node.text_at(keys);
                for version in node.at(&["spec", "versions"]).map_or(&[][..], Node::items) {
                    let version =
                        format!("{}/{}", text(&["spec", "group"]), version.text_at(&["name"]));
                    self.add(&version, text(&["spec", "names", "kind"]));
                }
            } else if seen.insert((node.text_at(&["apiVersion"]), &id.kind))
                && !kube::is_built_in(&id.group)
            {
                self.add(node.text_at(&["apiVersion"]), &id.kind);
            }
        }
    }

    /// What `text` asks about that may be installed from outside the repository.
    pub fn in_doubt(&self, text: &[u8]) -> Vec<Text> {
        let asked =
            QUESTION.captures_iter(text).map(|found| Text::new(String::from_utf8_lossy(&found[2])));
        asked
            .filter(|at| !self.api_versions.contains(at) && !kube::is_built_in(group(at)))
            .collect()
    }

    /// Leaves out of `chart` what `helm` would get wrong. Its own list has versions that Kubernetes
    /// has removed, and no option takes one away, so the chart is made to ask for another.
    pub fn adapt(&self, chart: &mut Chart) {
        let is_absent = |found: &Captures| {
            let asked = String::from_utf8_lossy(&found[2]);
            kube::is_built_in(group(&asked)) && !self.api_versions.contains(&*asked)
        };
        let reword = |found: &Captures| match is_absent(found) {
            true => [&found[1], b"absent/", &found[2], b"\""].concat(),
            false => found[0].to_vec(),
        };
        let wrong =
            chart.files().filter(|(_, text)| QUESTION.captures_iter(text).any(|at| is_absent(&at)));
        let reworded: Vec<(Text, Vec<u8>)> = wrong
            .map(|(file, text)| (file.into(), QUESTION.replace_all(text, reword).into()))
            .collect();
        reworded.into_iter().for_each(|(file, text)| chart.set_file(&file, text));
        if self.kube.is_none() && chart.metadata().get("kubeVersion").is_some() {
            chart.set_metadata("kubeVersion", "");
        }
    }

    /// What of it a chart can tell. Every version is an argument, and a cluster may have thousands.
    pub fn shown_to(&self, chart: &Chart, values: &[u8]) -> Vec<Text> {
        let asks = |text: &[u8]| memchr::memmem::find(text, b"APIVersions").is_some();
        let is_asked = asks(values) || chart.files().any(|(_, text)| asks(text));
        self.api_versions.iter().filter(|_| is_asked).cloned().collect()
    }

    pub fn kube_version(&self) -> Text {
        format!("{}.0", self.kube.unwrap_or(kube::NEWEST)).into()
    }

    fn add(&mut self, api_version: &str, kind: &str) {
        let is_plain = |char: char| char.is_ascii_alphanumeric() || "./-".contains(char);
        if api_version.chars().chain(kind.chars()).all(is_plain) {
            self.api_versions.extend([api_version.into(), format!("{api_version}/{kind}").into()]);
        }
    }
}

/// The group of `v1`, `v1/Pod`, `apps/v1` or `apps/v1/Deployment`.
fn group(asked: &str) -> &str {
    Some(split_api_version(asked).0).filter(|group| *group != "v1").unwrap_or_default()
}
