//! The files of a cluster's sources, for whatever reads them once the cluster is walked.

use std::sync::{Mutex, PoisonError};

use super::{ArtifactTree, IgnoreFiles, Sources};
use crate::deploy::flux::Root;
use crate::deploy::{Lookups, Side};
use crate::fleet::Catalog;
use crate::kube::ObjectId;

pub struct SourceTrees {
    ignore_files: IgnoreFiles,
    lookups: Mutex<Lookups>,
}

impl SourceTrees {
    pub fn new(side: Side, catalog: &Catalog) -> Self {
        let lookups = Mutex::new(Lookups::after(catalog.clone()));
        Self { ignore_files: IgnoreFiles::read(side.snapshot), lookups }
    }

    /// `None` if the source is not known to be this repository.
    pub fn open<'a>(
        &self,
        side: Side<'a>,
        root: &Root,
        source: &ObjectId,
    ) -> Option<ArtifactTree<'a>> {
        let mut lookups = self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let artifact = Sources::new(side, root, &self.ignore_files).resolve(source, &mut lookups);
        Some(ArtifactTree::new(side.snapshot, artifact.ok()?))
    }
}
