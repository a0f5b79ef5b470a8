//! The files that may declare a cluster, found by their text before any is parsed.

use std::cell::OnceCell;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::deploy::Side;
use crate::deploy::flux::{GROUP, Kustomization};
use crate::repo::{EntryKind, File, Tree, path};
use crate::text::Text;

pub struct Evidence<'a> {
    side: Side<'a>,
    /// Files that mention the API group of Kustomizations.
    pub flux_files: Vec<Arc<File>>,
    /// Files that may hold a FluxInstance, or values for the chart that makes one.
    pub instance_files: Vec<Arc<File>>,
    kustomizations: OnceCell<Vec<Written>>,
}

/// A Kustomization as it stands in a file, before any patch.
pub struct Written {
    pub kustomization: Kustomization,
    pub file: Text,
}

impl<'a> Evidence<'a> {
    pub fn gather(side: Side<'a>) -> Self {
        let [flux, sync, instance, chart] =
            [GROUP, "sync:", "FluxInstance", "instance:"].map(Finder::new);
        let is_candidate = |path: &&Text| {
            (path.ends_with(".yaml") || path.ends_with(".yml"))
                && side.snapshot.entry(path) == Some(EntryKind::File)
                && !side.options.excludes(path)
        };
        let paths = side.snapshot.paths_under("").par_iter().filter(is_candidate);
        let mut files: Vec<_> = paths.filter_map(|path| side.snapshot.read(path).ok()).collect();
        let has = |file: &File, word: &Finder| word.find(file.text().as_bytes()).is_some();
        // Beside Flux objects in plain sight, a hidden folder is an archive or a template.
        if files.iter().any(|file| !path::is_hidden(&file.path) && has(file, &flux)) {
            files.retain(|file| !path::is_hidden(path::parent(&file.path)));
        }
        let select = |test: &dyn Fn(&File) -> bool| {
            files.iter().filter(|file| test(file)).cloned().collect()
        };
        Self {
            side,
            flux_files: select(&|file| has(file, &flux)),
            instance_files: select(&|file| {
                has(file, &sync) && (has(file, &instance) || has(file, &chart))
            }),
            kustomizations: OnceCell::new(),
        }
    }

    /// The whole Kustomizations in a file. One without a source is a patch.
    pub fn kustomizations_in(&self, file: &File) -> Vec<Written> {
        let Ok(objects) = self.side.documents.manifests(file) else { return Vec::new() };
        let whole =
            objects.iter().filter_map(Kustomization::new).filter(|found| found.source().is_some());
        whole.map(|kustomization| Written { kustomization, file: file.path.clone() }).collect()
    }

    pub fn kustomizations(&self) -> &[Written] {
        let all = || self.flux_files.iter().flat_map(|file| self.kustomizations_in(file)).collect();
        self.kustomizations.get_or_init(all)
    }
}
