//! The way in: builds the folders of one tree.

use std::borrow::Cow;
use std::sync::Arc;

use super::config::{Edits, Kustomization, KustomizationFile, Reader, Setting};
use super::context::{Context, Folder, Missing, Shared};
use super::error::{BuildError, Result, fail};
use super::external::url::is_remote;
use super::finish::finish;
use super::layer::{Bases, Gathered, IncludeWalk, Layer};
use super::loader::Found;
use super::provenance::Provenance;
use super::{Build, Built, Documents, FILE_NAMES, HelmOptions};
use crate::program::Hosts;
use crate::repo::{Located, Origin, ReadError, Tree, path};
use crate::yaml::Node;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files must lie in or below the folder of the kustomization that names them.
    pub restrict_loads: bool,
    /// Go on without a remote base, chart, plugin or unavailable path, and record a [`super::Gap`].
    pub tolerate_gaps: bool,
    /// The same for an entry of `resources` that fails.
    pub tolerate_faults: bool,
    pub fetch: bool,
    pub hosts: Hosts,
    pub enable_helm: bool,
    /// Why whoever really builds this refuses `helmCharts`, and what to do, if they do.
    pub chart_refusal: Option<&'static str>,
    pub helm: HelmOptions,
    /// Leave objects unsorted, unless `sortOptions` says otherwise.
    pub keep_order: bool,
    /// As if `buildMetadata` had `managedByLabel`.
    pub label_as_managed: bool,
}

/// Builds folders of one tree, each base at most once. Shared between threads.
pub struct Builder<'a> {
    shared: Shared<'a>,
    bases: Bases,
}

impl<'a> Builder<'a> {
    pub fn new(tree: &'a dyn Tree, documents: &'a Documents, options: Options) -> Self {
        Self { shared: Shared::new(tree, documents, options), bases: Bases::default() }
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    /// `kustomize build folder`.
    pub fn build(&self, folder: &str) -> Build {
        self.run(folder, None, None)
    }

    /// Builds as a controller does that reads the folder's kustomization leniently, edits it and
    /// writes it back. Unknown keys are dropped, and an empty kustomization builds nothing.
    pub fn build_edited(&self, folder: &str, edits: &Edits) -> Build {
        self.run(folder, Some(edits), None)
    }

    /// Builds as if the folder's kustomization file held `document`.
    pub fn build_as(&self, folder: &str, document: &Node) -> Build {
        self.run(folder, None, Some(document))
    }

    fn run(&self, folder: &str, edits: Option<&Edits>, document: Option<&Node>) -> Build {
        let mut walk = IncludeWalk::new(Context::new(&self.shared), &self.bases);
        let result = build_top(folder, edits, document, &mut walk);
        Build { result, trace: walk.cx.trace }
    }
}

fn build_top(
    folder: &str,
    edits: Option<&Edits>,
    document: Option<&Node>,
    walk: &mut IncludeWalk<'_>,
) -> Result<Vec<Built>> {
    let cx = &mut walk.cx;
    let named = Setting::new(path::display(folder), Origin::NONE);
    let folder = top_folder(&named, cx)?;
    let found = cx.kustomization_in(&folder, Origin::NONE)?;
    let parsed = found
        .as_ref()
        .ok()
        .map(|(file, _)| match document {
            Some(document) => {
                KustomizationFile::read(file, document, Reader::default()).map(Arc::new)
            }
            None => cx.shared.documents.kustomization(file),
        })
        .transpose()?;
    let listed = edits.and_then(|edits| edits.generated_resources.as_ref());
    let mut top = match (&parsed, &found, listed) {
        (Some(parsed), ..) => {
            if let Some(refusal) = parsed.refusal.as_ref().filter(|_| edits.is_none()) {
                return Err(refusal.clone());
            }
            cx.trace.ignored_keys.extend_from_slice(&parsed.ignored);
            Cow::Borrowed(&parsed.content)
        }
        (None, Err(ReadError::NotFound), Some(listed)) => Cow::Owned(Kustomization {
            resources: Reader::default().read_all(listed)?,
            ..Kustomization::default()
        }),
        (None, found, _) => {
            let cause = found.as_ref().err().unwrap_or(&ReadError::NotFound);
            return Err(cx.no_kustomization(&folder, &named, cause));
        }
    };
    let own_patches = top.patches.len();
    if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
        cx.trace.lost_pins = edits.apply(top.to_mut())?;
    }
    // This is how the controller keeps a file that lists nothing from being refused as empty.
    if edits.is_some()
        && parsed.is_some()
        && top.resources.is_empty()
        && top.build_metadata.is_empty()
    {
        top.to_mut().build_metadata.push(Setting::new("originAnnotations", Origin::NONE));
    }
    cx.running.scope.layer = folder.path.clone();
    cx.running.folder = folder;
    cx.running.provenance = (!top.build_metadata.is_empty()).then(Provenance::default);
    let file_name = found.map_or(FILE_NAMES[0], |(_, name)| name);
    let mut gathered = Gathered::default();
    let built =
        walk.run(&Layer { content: &top, file_name, own_patches }, &mut gathered).and_then(|()| {
            finish(
                &top,
                gathered.resources,
                &gathered.specs.unwrap_or_default(),
                &gathered.vars,
                &mut walk.cx,
            )
        });
    built.map_err(|error| BuildError { origin: error.origin.or(top.origin), ..error })
}

fn top_folder(named: &Setting, cx: &mut Context<'_>) -> Result<Folder> {
    match cx.locate(if &**named == "." { "" } else { named }) {
        Ok(Located::Folder(path)) => Ok(Folder { path, checkout: None }),
        Ok(Located::File(_)) => fail(Origin::NONE, format!("`{named}` is a file, not a folder")),
        Err(_)
            if is_remote(named)
                && let Some(Found::Folder(folder)) = cx.find(named, Missing::Objects)? =>
        {
            Ok(folder)
        }
        Err(cause) => fail(Origin::NONE, format!("`{named}` {cause}")),
    }
}
