//! What every step of a build has at hand: where it stands, the trace and the budget.

use std::sync::Arc;

use super::GapCause;
use super::budget::Budget;
use super::error::{BuildError, Result};
use super::memo::Memo;
use super::object::IncludeScope;
use super::patch::Schema;
use super::provenance::Provenance;
use super::{Documents, Gap, Options, Trace};
use crate::repo::{Disk, Files, Tree};
use crate::text::{Dictionary, Text};

/// What the builds of one [`super::Builder`] share.
pub struct Shared<'a> {
    pub tree: &'a dyn Tree,
    /// Where fetched repositories are read.
    pub disk: Disk<'a>,
    pub documents: &'a Documents,
    pub options: Options,
    /// What is in each folder in which something was not found.
    pub folder_names: Memo<Text, Arc<Dictionary>>,
}

pub struct Context<'a> {
    pub shared: &'a Shared<'a>,
    pub running: Running,
    pub trace: Trace,
    pub budget: Budget,
    /// The first `openapi` setting met holds for the rest of the build.
    pub schema: Schema,
    /// What gaps have kept out of the objects that are being gathered.
    pub missing: Missing,
}

/// The kustomization that is running.
#[derive(Clone, Debug, Default)]
pub struct Running {
    pub folder: Folder,
    pub scope: IncludeScope,
    /// Set only if the top kustomization has `buildMetadata`.
    pub provenance: Option<Provenance>,
    /// The namespace of charts that name none.
    pub chart_namespace: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Folder {
    /// Free of links.
    pub path: Text,
    /// The root on disk of the fetched repository that it is in, if it is in one.
    pub checkout: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    #[default]
    Nothing,
    Objects,
    /// Objects, and changes to those that are there.
    Edits,
}

impl<'a> Shared<'a> {
    pub fn new(tree: &'a dyn Tree, documents: &'a Documents, options: Options) -> Self {
        let (disk, folder_names) = (Disk::new(tree.files(), None), Memo::default());
        Self { tree, disk, documents, options, folder_names }
    }
}

impl<'a> Context<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        let (running, trace, budget, schema, missing) = Default::default();
        Self { shared, running, trace, budget, schema, missing }
    }

    pub fn files(&self) -> &'a Files {
        self.shared.tree.files()
    }

    /// Whether an object that is not there might be in the real build.
    pub fn is_partial(&self) -> bool {
        self.missing != Missing::Nothing
    }

    /// Goes on without something, if that is allowed. `error` says what, and its help what to do.
    pub fn gap(&mut self, error: BuildError, missing: Missing, cause: GapCause) -> Result<()> {
        if !self.shared.options.tolerate_gaps {
            return Err(error);
        }
        let mut reason = error.message;
        if let Some(first) = reason.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        reason.push('.');
        reason.extend(error.help.iter().flat_map(|help| [" ", help]));
        self.trace.gaps.push(Gap {
            origin: error.origin,
            reason,
            may_edit: missing == Missing::Edits,
            cause,
        });
        self.missing = self.missing.max(missing);
        Ok(())
    }
}
