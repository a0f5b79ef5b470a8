//! Which tool renders a folder, once the overrides beside it are laid over the source.

use super::{Selection, Source, failed};
use crate::deploy::argo::merge_patched;
use crate::fleet::Render;
use crate::kustomize::{BuildError, kustomization_in};
use crate::repo::path;
use crate::text::Text;
use crate::yaml::{self, Dialect, Node};

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Kustomize,
    Helm,
    Directory,
    Plugin,
}

const TOOLS: [(&str, Tool); 4] = [
    ("kustomize", Tool::Kustomize),
    ("helm", Tool::Helm),
    ("directory", Tool::Directory),
    ("plugin", Tool::Plugin),
];

impl Source<'_> {
    pub(super) fn render_folder(&mut self, folder: &Text, probed: &mut Vec<Text>) -> Render {
        let tool = self.lay_overrides(folder, probed).and_then(|()| self.tool(folder, probed));
        let mut render = match tool {
            Ok(Tool::Kustomize) => self.kustomize(folder),
            Ok(Tool::Helm) => self.chart(Some(folder)),
            Ok(Tool::Directory) => self.directory(folder),
            Ok(Tool::Plugin) => {
                let reason = "A plugin renders this source, and kcheck runs none. A kustomization in its folder is checked on its own.";
                // A read of the kustomization would take it for deployed, and so leave it unchecked.
                probed.retain(|path| !crate::kustomize::is_kustomization(path));
                Render::unrendered(self.omission("plugin", reason.into(), vec![folder.clone()]))
            }
            Err(error) => failed(error),
        };
        if render.failure().is_some() {
            render.scans.push(folder.clone());
        }
        render
    }

    /// Lays `.argocd-source.yaml`, and then the one for this Application, over the source.
    fn lay_overrides(&mut self, folder: &str, probed: &mut Vec<Text>) -> Result<(), BuildError> {
        for name in [
            ".argocd-source.yaml".into(),
            format!(".argocd-source-{}.yaml", self.application.name()),
        ] {
            let path = probed.push_mut(path::join(folder, &name));
            let Ok(file) = self.tree().read(path) else { continue };
            if let Some(mut overrides) =
                yaml::load(&file, Dialect::Config)?.into_iter().find(|at| at.as_map().is_some())
            {
                for fixed in ["repoURL", "path", "chart", "targetRevision"] {
                    overrides.take(fixed);
                }
                self.node = merge_patched(&self.node, &overrides);
            }
        }
        Ok(())
    }

    fn tool(&self, folder: &str, probed: &mut Vec<Text>) -> Result<Tool, BuildError> {
        // Argo CD drops settings that say nothing, but an empty `plugin` asks it to find one.
        let says_nothing = |options: &Node| options.is_vacant() || Selection::is_default(options);
        let is_named = |(key, tool): &(&str, Tool)| {
            self.node
                .get(key)
                .is_some_and(|at| !at.is_null() && (*tool == Tool::Plugin || !says_nothing(at)))
        };
        let mut named = TOOLS.into_iter().filter(is_named);
        match (named.next(), named.next()) {
            (Some((first, _)), Some((second, _))) => {
                let message = format!("the source has both `{first}` and `{second}`");
                return Err(BuildError::new(self.origin_of(second), message)
                    .help("Keep the settings of one tool."));
            }
            (Some((_, tool)), None) => return Ok(tool),
            (None, _) => {}
        }
        if kustomization_in(self.renderer.side.snapshot, folder).is_some() {
            return Ok(Tool::Kustomize);
        }
        let chart = probed.push_mut(path::join(folder, "Chart.yaml"));
        Ok(if self.tree().locate(chart).is_ok() { Tool::Helm } else { Tool::Directory })
    }
}
