//! All that one side's release is rendered from. An upgrade follows only if some of it changes.

use super::release::Release;
use super::source::{Location, Source, inside};
use super::values::Values;
use crate::chart::{Chart, FolderError, parse_version};
use crate::deploy::charts::merged;
use crate::deploy::flux::ArtifactTree;
use crate::kustomize::BuildError;
use crate::program::digest;
use crate::repo::{Origin, ReadError, Tree, path};
use crate::text::Text;
use crate::yaml::{Dialect, Node, Source as Yaml};

/// The fields of the spec that edit what the chart renders.
pub const EDITING_FIELDS: [&str; 2] = ["postRenderers", "commonMetadata"];

pub struct Recipe<'a> {
    pub release: Release<'a>,
    pub source: Source<'a>,
    pub values: Values,
    /// For a chart in a folder: the files of its source, if that is this repository.
    tree: Option<ArtifactTree<'a>>,
}

/// Why a release gives no objects.
#[derive(Clone)]
pub enum Stop {
    /// The repository proves that it fails.
    Fails(BuildError),
    /// A clause on what is not known.
    Unknown(String),
}

impl<'a> Recipe<'a> {
    pub fn of(release: Release<'a>) -> Self {
        let source = Source::of(&release);
        let tree = match &source.location {
            Location::Folder { source, .. } => release.place.tree(source),
            _ => None,
        };
        Self { release, source, values: Values::of(&release), tree }
    }

    /// As the start of a sentence.
    pub fn chart_in_words(&self) -> String {
        match &self.source.location {
            Location::Published(address) => format!("The chart `{address}`"),
            Location::Folder { folder, .. } => format!("The chart `{}`", path::display(folder)),
            Location::Unknown(..) => "The chart".into(),
        }
    }

    /// Equal for equal recipes, files apart.
    pub fn summary(&self) -> Node {
        let text = |text: &str| Node::string(text, Origin::NONE);
        let chart = match &self.source.location {
            Location::Published(address) => text(&format!("{} {address}", address.repository)),
            Location::Folder { source, folder } => text(&format!("{source} {folder}")),
            Location::Unknown(_, written) => written.clone(),
        };
        let list = |items: &[Node]| Node::list(items.to_vec(), Origin::NONE);
        let pin = self.release.source().and_then(|source| self.release.look_up(&source.id));
        let pin = pin.map_or("", |source| source.text_at(&["spec", "ref", "digest"]));
        let edits =
            EDITING_FIELDS.map(|key| self.release.field(&[key]).cloned().unwrap_or(text("")));
        list(&[
            chart,
            text(pin),
            text(if self.source.is_stamped { "stamped" } else { "" }),
            list(self.source.values_files()),
            text(&self.release.name().value),
            text(&self.release.namespace().value),
            self.values.merged.clone(),
            list(&self.values.unread),
            list(&edits),
        ])
    }

    /// The folders and files of the repository that the chart is made from.
    pub fn paths(&self) -> Vec<Text> {
        let Some((tree, folder)) = self.folder() else { return Vec::new() };
        let folders = Chart::folders_of(tree, folder).into_iter();
        let files = self.source.values_files().iter().filter_map(Node::text).map(|at| inside(at));
        (folders.flat_map(|folder| tree.repository_folders(&folder)))
            .chain(files.filter_map(|file| tree.repository_path(&file)))
            .collect()
    }

    pub fn folder(&self) -> Option<(&ArtifactTree<'a>, &Text)> {
        match (&self.tree, &self.source.location) {
            (Some(tree), Location::Folder { folder, .. }) => Some((tree, folder)),
            _ => None,
        }
    }

    /// The version in the `Chart.yaml` of a chart in a folder.
    pub fn stated_version(&self) -> Option<Text> {
        let (tree, folder) = self.folder()?;
        let file = tree.read(&path::join(folder, "Chart.yaml")).ok()?;
        let metadata = Yaml::file(&file).ok()?.first(Dialect::Manifest).ok()?.documents.pop()?;
        metadata.get("version")?.text().cloned()
    }

    /// The chart as source-controller hands it over. What needs no `helm` to find comes first.
    pub fn chart(&self) -> Result<Chart, Stop> {
        let options = self.release.place.side.options;
        if let Some(fault) = &self.values.fault {
            return Err(Stop::Fails(fault.clone()));
        }
        let fails = |clause: String| {
            let error = BuildError::new(self.source.origin, clause);
            Stop::Fails(error.help("Give the chart's folder, from the root of its source."))
        };
        if let Some((tree, folder)) = self.folder()
            && let Err(why @ (ReadError::NotFound | ReadError::Excluded(_))) = tree.locate(folder)
        {
            return Err(fails(format!("`{folder}` {why}")));
        }
        let mut chart = match (&self.source.location, &self.tree) {
            (Location::Unknown(why, _), _) => return Err(Stop::Unknown((*why).into())),
            (Location::Folder { source, .. }, None) => {
                return Err(Stop::Unknown(format!(
                    "`{source}` is not known to be this repository (if it is, name its folder \
                     under `sources` in .kcheck.yaml)"
                )));
            }
            (Location::Folder { folder, .. }, _) if folder.ends_with(".tgz") => {
                return Err(Stop::Unknown("it is an archive inside a source".into()));
            }
            (location, _) if !options.enable_helm => {
                let needs_pull = matches!(location, Location::Published(_)) && !options.fetch;
                let more = if needs_pull { ", and --fetch to pull it" } else { "" };
                return Err(Stop::Unknown(format!("pass --enable-helm to run `helm` on it{more}")));
            }
            (Location::Folder { folder, .. }, Some(tree)) => {
                options.helm.assemble(tree, folder).map_err(|error| match error {
                    FolderError::Broken(clause) => fails(clause),
                    FolderError::Unavailable(clause) => Stop::Unknown(clause),
                })?
            }
            (Location::Published(address), _) => {
                let chart = options.helm.obtain(address);
                Chart::clone(&*chart.map_err(|failure| Stop::Unknown(failure.to_string()))?)
            }
        };
        self.replace_defaults(&mut chart)?;
        self.stamp(&mut chart);
        Ok(chart)
    }

    /// `valuesFiles` take the place of `values.yaml`.
    fn replace_defaults(&self, chart: &mut Chart) -> Result<(), Stop> {
        let setting = self.source.spec.and_then(|spec| spec.get("ignoreMissingValuesFiles"));
        let mut layers = Vec::new();
        for listed in self.source.values_files() {
            let written = listed.text().map_or("", Text::as_str);
            if listed.is_unknown() {
                return Err(Stop::Unknown("`valuesFiles` holds a variable".into()));
            }
            let file = self.folder().map(|(tree, _)| tree.read(&inside(written)));
            let packed = chart.file(&inside(written)).map(String::from_utf8_lossy);
            let loaded = match (&file, &packed) {
                (Some(Ok(file)), _) => Yaml::file(file).and_then(|at| at.first(Dialect::Config)),
                (Some(Err(why @ ReadError::Unavailable(_))), _) => {
                    return Err(Stop::Unknown(format!("`{written}` {why}")));
                }
                (None, Some(text)) => Yaml::text(text, listed.origin).first(Dialect::Config),
                _ if setting.and_then(Node::as_bool) == Some(true) => continue,
                _ => {
                    let root = if file.is_some() { "source" } else { "chart" };
                    let message = format!("the values file `{written}` does not exist");
                    let help = format!("Write its path from the root of the {root}.");
                    return Err(Stop::Fails(BuildError::new(listed.origin, message).help(help)));
                }
            };
            let document = loaded.map_err(|error| Stop::Fails(error.into()))?.documents.pop();
            layers.push(document.unwrap_or(Node::map(Vec::new(), listed.origin)));
        }
        if let Some(defaults) = layers.into_iter().reduce(|below, above| merged(&below, &above)) {
            chart.set_file("values.yaml", defaults.to_json().to_string().into());
        }
        Ok(())
    }

    /// The real digest or commit is not known, so the chart's own stands in for it.
    fn stamp(&self, chart: &mut Chart) {
        let is_stamped = self.source.is_stamped
            && (self.source.spec.is_some() || self.release.place.tracks_digests());
        let revision = is_stamped.then(|| format!("d{}", &digest(chart.digest())[..11]));
        let generation = (!self.source.values_files().is_empty()).then(|| "1".to_owned());
        let suffix = revision.into_iter().chain(generation).collect::<Vec<_>>().join(".");
        if let Some(version) = parse_version(&chart.version()).filter(|_| !suffix.is_empty()) {
            let version = version.to_string();
            let release = version.split('+').next().unwrap_or_default();
            chart.set_metadata("version", &format!("{release}+{suffix}"));
        }
    }
}
