//! The CRDs that the charts at hand have for the custom resources that a change edits.

use std::sync::Arc;

use memchr::memmem;

use super::release::Release;
use super::source::{Location, Source};
use crate::chart::Chart;
use crate::kustomize;
use crate::text::{HashSet, Text};
use crate::yaml::{Node, Source as Yaml};

/// What one release's chart has for some API groups.
#[derive(Default)]
pub struct Carried {
    /// Those under `crds/`, which take no `helm` to read.
    pub crds: Vec<Node>,
    /// A template may make one.
    pub has_template: bool,
}

pub fn carried(release: &Release, groups: &HashSet<Text>) -> Carried {
    let source = Source::of(release);
    let Some(chart) = (!groups.is_empty()).then(|| at_hand(release, &source)).flatten() else {
        return Carried::default();
    };
    let has = |text: &[u8], word: &str| memmem::find(text, word.as_bytes()).is_some();
    let defines = |text: &[u8]| {
        has(text, "CustomResourceDefinition")
            && groups.iter().any(|at| has(text, &format!("group: {at}")))
    };
    let is_skipped = release.text(&["install", "crds"]) == "Skip";
    let mut carried = Carried::default();
    for (file, text) in chart.files().filter(|(file, text)| !file.ends_with(".md") && defines(text))
    {
        if !Chart::own_path(file).starts_with("crds/") {
            carried.has_template = true;
        } else if !is_skipped {
            let text = String::from_utf8_lossy(text);
            let objects =
                kustomize::objects_in(&Yaml::text(&text, source.origin)).unwrap_or_default();
            let is_wanted = |crd: &&Node| groups.contains(crd.text_at(&["spec", "group"]));
            carried.crds.extend(objects.iter().filter(is_wanted).cloned());
        }
    }
    carried
}

/// The CRDs of a version that the cluster may not run would prove nothing.
fn at_hand(release: &Release, source: &Source) -> Option<Arc<Chart>> {
    match &source.location {
        Location::Published(address) if address.is_exact() => {
            release.place.side.options.helm.at_hand(address)
        }
        Location::Folder { source, folder } => {
            Chart::read(&release.place.tree(source)?, folder).ok().map(Arc::new)
        }
        _ => None,
    }
}
