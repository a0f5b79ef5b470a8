//! A Helm source: its value files, which are checked with no need of the chart, and its values.

use super::Source;
use super::inflate::NotRendered;
use crate::chart::Chart;
use crate::deploy::argo::glob::{self, Glob, Syntax};
use crate::deploy::argo::repository::Place;
use crate::deploy::argo::{GROUP, is_true, items_at};
use crate::fleet::{Failure, Render, State};
use crate::repo::{ReadError, path};
use crate::text::Text;
use crate::yaml::{self, Dialect, Node};

/// The layers of values that a chart is given, the weakest first.
#[derive(Default)]
pub(super) struct Values {
    pub layers: Vec<Layer>,
    /// The files that they are from, or that were looked for.
    pub reads: Vec<Text>,
    pub scans: Vec<Text>,
}

pub(super) enum Layer {
    Known(Node),
    /// A file of a chart that is not in this repository.
    InChart(Text),
    Unknown,
}

impl Source<'_> {
    /// `folder` is that of a chart in this repository.
    pub(super) fn chart(&self, folder: Option<&Text>) -> Render {
        let mut values = Values::default();
        let folders = folder.map_or(Vec::new(), |folder| Chart::folders_of(self.tree(), folder));
        let mut render = match self.gather(folder, &mut values) {
            Err(failure) => Render::failed(*failure),
            Ok(()) => self
                .wants_chart(&folders)
                .and_then(|()| self.inflate(folder, &values.layers))
                .unwrap_or_else(|why| {
                    let key = if folder.is_some() { "path" } else { "chart" };
                    let paths = [&folders[..], &values.reads].concat();
                    let omission =
                        self.omission(key, format!("The chart was not rendered{}", why.0), paths);
                    Render { omissions: vec![omission], ..Render::without_objects(State::Partial) }
                }),
        };
        render.reads.append(&mut values.reads);
        let files =
            folders.iter().flat_map(|folder| self.renderer.side.snapshot.paths_under(folder));
        render.reads.extend(files.cloned());
        render.scans.extend(folders.into_iter().chain(values.scans));
        render
    }

    /// Running `helm` takes long, so a chart waits until a change is known to reach it. One that
    /// may define Applications cannot wait.
    fn wants_chart(&self, folders: &[Text]) -> Result<(), NotRendered> {
        let mut files =
            folders.iter().flat_map(|folder| self.renderer.side.snapshot.paths_under(folder));
        let defines = |file: &Text| {
            self.tree()
                .read(file)
                .is_ok_and(|file| file.text().contains("kind: App") && file.text().contains(GROUP))
        };
        if !self.renderer.side.options.enable_helm {
            Err(NotRendered(". Pass --enable-helm to run `helm` for it.".into()))
        } else if self.is_reached
            || self.node.text_at(&["chart"]) == "argocd-apps"
            || files.any(defines)
        {
            Ok(())
        } else {
            Err(NotRendered(", since the change does not reach it.".into()))
        }
    }

    fn gather(&self, folder: Option<&Text>, values: &mut Values) -> Result<(), Box<Failure>> {
        for written in items_at(&self.node, &["helm", "valueFiles"]) {
            let file = self.expanded_path(written);
            match self.value_file(&file, folder) {
                Ok(path) => self.read_values(&path, written, values)?,
                Err(layer) => values.layers.push(layer),
            }
        }
        let inline = |key| {
            self.node
                .at(&["helm", key])
                .filter(|node| !node.is_vacant() && node.as_str() != Some(""))
        };
        match (inline("valuesObject"), inline("values")) {
            (Some(object), _) if object.as_map().is_some() => {
                values.layers.push(Layer::Known(object.clone()))
            }
            (None, Some(text)) if !text.is_unknown() => {
                let source = yaml::Source::inline(text.written(), text.origin, self.tree().files());
                let loaded =
                    source.first(Dialect::Config).map_err(|error| Failure::Build(error.into()))?;
                values.layers.extend(loaded.documents.into_iter().map(Layer::Known));
            }
            (None, None) => {}
            _ => values.layers.push(Layer::Unknown),
        }
        Ok(())
    }

    /// The name of a source that it starts with is no variable.
    fn expanded_path(&self, written: &Node) -> Node {
        let reference = written
            .written()
            .split('/')
            .next()
            .filter(|first| first.starts_with('$') && !first.contains("ARGOCD_"));
        match reference {
            Some(reference) if !written.is_unknown() => self.expanded(&Node::string(
                format!("${reference}{}", &written.written()[reference.len()..]),
                written.origin,
            )),
            _ => self.expanded(written),
        }
    }

    /// The path of a value file in this repository, or else what stands for it.
    fn value_file(&self, file: &Node, folder: Option<&Text>) -> Result<Text, Layer> {
        let written = file.written();
        if file.is_unknown() || written.contains("://") {
            return Err(Layer::Unknown);
        }
        let root_of = |source: &Node| match self
            .renderer
            .installation
            .repository
            .place(source, "targetRevision")
        {
            Place::Here(root) => Ok(root),
            Place::OtherRevision(_) | Place::Elsewhere => Err(Layer::Unknown),
        };
        if let Some((name, below)) = written.strip_prefix('$').and_then(|rest| rest.split_once('/'))
        {
            return match self
                .application
                .sources()
                .iter()
                .find(|source| source.text_at(&["ref"]) == name)
            {
                Some(source) => Ok(path::join(root_of(source)?, below.trim_start_matches('/'))),
                None => Ok(written.into()),
            };
        }
        match (folder, written.strip_prefix('/')) {
            (None, _) => Err(Layer::InChart(path::join("", written))),
            (Some(_), Some(from_root)) => Ok(path::join(root_of(&self.node)?, from_root)),
            (Some(folder), None) => Ok(path::join(folder, written)),
        }
    }

    fn read_values(
        &self,
        named: &Text,
        written: &Node,
        values: &mut Values,
    ) -> Result<(), Box<Failure>> {
        let mut paths = vec![named.clone()];
        if glob::is_pattern(named) && !named.contains("{{") {
            let (glob, folder) = (Glob::new(named, Syntax::DoubleStar), glob::fixed_folder(named));
            let files = self.renderer.side.snapshot.paths_under(folder).iter();
            let found: Vec<Text> = files.filter(|file| glob.matches(file)).cloned().collect();
            paths = if found.is_empty() { paths } else { found };
            values.scans.push(folder.into());
        }
        for path in paths {
            values.reads.push(path.clone());
            match self.tree().read(&path) {
                Ok(file) => {
                    let loaded =
                        yaml::Source::file(&file).and_then(|source| source.first(Dialect::Config));
                    let documents = loaded.map_err(|error| Failure::Build(error.into()))?.documents;
                    values.layers.extend(documents.into_iter().map(Layer::Known));
                    values.reads.extend((file.path != path).then(|| file.path.clone()));
                }
                Err(ReadError::Unavailable(_)) => values.layers.push(Layer::Unknown),
                Err(_) if is_true(&self.node, &["helm", "ignoreMissingValueFiles"]) => {}
                Err(_) => {
                    let why = path
                        .starts_with('$')
                        .then_some("starts with a name that no source has as its `ref`");
                    return Err(self.not_found(path, written.origin, why).into());
                }
            }
        }
        Ok(())
    }
}
