//! Charts that are folders of a tree, and their dependencies.

use super::content::Unreadable;
use super::{Address, Chart, Helm};
use crate::limits;
use crate::repo::{ReadError, Tree, path};
use crate::text::Text;
use crate::yaml::{Dialect, Node};

#[derive(Clone, Debug, thiserror::Error)]
pub enum FolderError {
    /// The repository is at fault. A clause in lower case.
    #[error("{0}")]
    Broken(String),
    /// It is not, or not provably.
    #[error("{0}")]
    Unavailable(String),
}

impl From<Unreadable> for FolderError {
    fn from(why: Unreadable) -> Self {
        Self::Unavailable(format!("it {why}"))
    }
}

impl Chart {
    /// The files below `folder`, as they are. The tree decides which links may be followed.
    pub fn read(tree: &dyn Tree, folder: &str) -> Result<Self, FolderError> {
        let mut chart = Self::default();
        tree.read(&path::join(folder, "Chart.yaml")).map_err(|why| match tree.locate(folder) {
            Ok(_) => unreadable(&path::join(folder, "Chart.yaml"), why),
            Err(why) => unreadable(folder, why),
        })?;
        let mut waiting = vec![Text::default()];
        while let Some(inside) = waiting.pop() {
            for name in tree.names(&path::join(folder, &inside)) {
                let inside = path::join(&inside, &name);
                let source = path::join(folder, &inside);
                chart.sources.push(source.clone());
                match tree.read(&source) {
                    _ if chart.sources.len() > limits::CHART_FILES => {
                        return Err(Unreadable::TooLarge.into());
                    }
                    Ok(file) => chart.add(&inside, file.bytes())?,
                    Err(ReadError::IsFolder) => waiting.push(inside),
                    Err(ReadError::Excluded(_)) => {}
                    Err(why) => return Err(unreadable(&source, why)),
                }
            }
        }
        Ok(chart)
    }

    /// The folders that the chart in `folder` is made of: itself, and its `file://` dependencies.
    pub fn folders_of(tree: &dyn Tree, folder: &str) -> Vec<Text> {
        let (mut folders, mut next) = (vec![Text::from(folder)], 0);
        while let Some(folder) = folders.get(next).filter(|_| next < limits::CHART_FILES).cloned() {
            let mut outline = Self::default();
            for name in ["Chart.yaml", "requirements.yaml"] {
                if let Ok(file) = tree.read(&path::join(&folder, name)) {
                    outline.set_file(name, file.bytes().to_vec());
                }
            }
            for local in outline.dependencies().items().iter().filter_map(local_path) {
                let local = path::join(&folder, local);
                folders.extend((!folders.contains(&local)).then_some(local));
            }
            next += 1;
        }
        folders
    }

    fn dependencies(&self) -> Node {
        let listed = |file| self.document(file, Dialect::Manifest)?.get("dependencies").cloned();
        listed("Chart.yaml").or_else(|| listed("requirements.yaml")).unwrap_or(self.metadata())
    }

    fn locked_version(&self, name: &str) -> Option<Text> {
        let lock = ["Chart.lock", "requirements.lock"]
            .into_iter()
            .find_map(|file| self.document(file, Dialect::Manifest))?;
        let mut entries = lock.get("dependencies")?.items().iter();
        let entry = entries.find(|entry| entry.text_at(&["name"]) == name)?;
        // One chart under two aliases may be locked at two versions.
        let is_alone = !entries.any(|other| other.text_at(&["name"]) == name);
        entry.get("version")?.text().filter(|_| is_alone).cloned()
    }

    fn subchart_names(&self) -> Vec<Text> {
        let is_subchart = |file: &&str| {
            file.strip_suffix("/Chart.yaml").is_some_and(|folder| path::parent(folder) == "charts")
        };
        let files = self.files().map(|(file, _)| file).filter(is_subchart);
        let metadata = files.filter_map(|file| self.document(file, Dialect::Manifest));
        metadata.map(|metadata| metadata.text_at(&["name"]).into()).collect()
    }
}

impl Helm {
    /// The chart in `folder`, with the dependencies that its `charts/` lacks, as after
    /// `helm dependency build`.
    pub fn assemble(&self, tree: &dyn Tree, folder: &str) -> Result<Chart, FolderError> {
        self.assemble_within(tree, folder, limits::CHART_DEPTH)
    }

    fn assemble_within(
        &self,
        tree: &dyn Tree,
        folder: &str,
        depth: usize,
    ) -> Result<Chart, FolderError> {
        let depth = depth.checked_sub(1).ok_or(Unreadable::TooDeep)?;
        let mut chart = Chart::read(tree, folder)?;
        let (present, mut added) = (chart.subchart_names(), Vec::new());
        for dependency in chart.dependencies().items() {
            let name = dependency.text_at(&["name"]);
            if present.iter().any(|present| present == name) {
                continue;
            }
            let subchart = match local_path(dependency) {
                Some(local) => {
                    self.assemble_within(tree, &path::join(folder, local), depth)?.into()
                }
                None => {
                    let version = dependency.text_at(&["version"]);
                    let address = Address {
                        repository: dependency.text_at(&["repository"]).into(),
                        name: name.into(),
                        version: chart.locked_version(name).unwrap_or(version.into()),
                        is_plain_http: false,
                    };
                    self.obtain(&address).map_err(|failure| {
                        FolderError::Unavailable(format!("it needs `{address}`, and {failure}"))
                    })?
                }
            };
            if !added.contains(subchart.digest()) {
                added.push(*subchart.digest());
                for (file, bytes) in subchart.files() {
                    chart.add(&format!("charts/dependency-{}/{file}", added.len()), bytes)?;
                }
                chart.sources.extend_from_slice(&subchart.sources);
            }
        }
        Ok(chart)
    }
}

fn local_path(dependency: &Node) -> Option<&str> {
    dependency.text_at(&["repository"]).strip_prefix("file://")
}

fn unreadable(path: &str, why: ReadError) -> FolderError {
    let clause = format!("`{}` {why}", path::display(path));
    match why {
        ReadError::Unavailable(_) | ReadError::Io(_) | ReadError::TooLarge => {
            FolderError::Unavailable(clause)
        }
        _ => FolderError::Broken(clause),
    }
}
