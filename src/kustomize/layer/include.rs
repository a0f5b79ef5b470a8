//! Going into another folder: a base, which is built once and kept, or a component.

use std::mem::{replace, take};
use std::sync::Arc;

use super::{Gathered, IncludeWalk, Layer};
use crate::kustomize::GapCause;
use crate::kustomize::Trace;
use crate::kustomize::budget::Budget;
use crate::kustomize::config::{KustomizationFile, Setting};
use crate::kustomize::context::{Folder, Missing, Running};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::loader::Found;
use crate::kustomize::memo::Memo;
use crate::kustomize::object::IncludeScope;
use crate::kustomize::patch::{Schema, SchemaKey};
use crate::kustomize::provenance::Provenance;
use crate::limits;
use crate::repo::{ReadError, path};
use crate::text::Text;

/// A folder built on its own, with all that doing so added to the build around it.
pub struct Base {
    pub(super) gathered: Gathered,
    trace: Trace,
    spent: Budget,
    schema: Schema,
    missing: Missing,
    /// The folders below it, each with its depth from there.
    visits: Vec<(Folder, usize)>,
}

/// All that a base's result depends on.
type BaseKey = (Folder, Option<Provenance>, Text, SchemaKey);
pub type Bases = Memo<BaseKey, Arc<Base>>;

impl IncludeWalk<'_> {
    /// Builds a folder on its own, unless an earlier build has.
    pub(super) fn base(
        &mut self,
        folder: Folder,
        entry: &Setting,
        missing: Missing,
    ) -> Result<Option<Arc<Base>>> {
        let Some((file, file_name)) = self.open(&folder, entry, missing)? else { return Ok(None) };
        if file.content.is_component() {
            let error = BuildError::new(entry.origin, format!("`{entry}` is a Component"));
            return Err(error
                .relate(file.content.kind.origin, "its kind")
                .help("List it under `components`. Where Flux scans a folder, keep Components outside it."));
        }
        let scope = IncludeScope { layer: folder.path.clone(), ..IncludeScope::default() };
        let running = self.running_in(folder, entry, scope);
        let key = (
            running.folder.clone(),
            running.provenance.clone(),
            running.chart_namespace.clone(),
            self.cx.schema.key(),
        );
        // If it would close a cycle or go too deep from here, building it again finds out where.
        let fits = |base: &Arc<Base>| {
            base.visits
                .iter()
                .all(|(folder, depth)| self.check_entry(folder, *depth, entry).is_ok())
        };
        let base = match self.bases.get(&key).filter(fits) {
            Some(base) => {
                self.cx.budget.add(base.spent, entry.origin)?;
                base
            }
            None => {
                let base = self
                    .build_base(&file, file_name, running)
                    .map_err(|error| included_from(error, entry))?;
                self.bases.insert(key, Arc::new(base))
            }
        };
        self.cx.trace.append(&base.trace);
        self.cx.schema = base.schema.clone();
        self.cx.missing = self.cx.missing.max(base.missing);
        self.visits.extend(
            base.visits.iter().map(|(folder, depth)| (folder.clone(), depth + self.stack.len())),
        );
        Ok(Some(base))
    }

    fn build_base(
        &mut self,
        file: &KustomizationFile,
        file_name: &str,
        running: Running,
    ) -> Result<Base> {
        let (outer_trace, outer_missing) = (take(&mut self.cx.trace), take(&mut self.cx.missing));
        let (budget, visited) = (self.cx.budget, self.visits.len());
        let mut gathered = Gathered::default();
        let result = self.run_at(running, file, file_name, &mut gathered);
        let (trace, missing) = (
            replace(&mut self.cx.trace, outer_trace),
            replace(&mut self.cx.missing, outer_missing),
        );
        if let Err(error) = result {
            self.cx.trace.append(&trace);
            return Err(error);
        }
        let visits = self
            .visits
            .drain(visited..)
            .map(|(folder, depth)| (folder, depth - self.stack.len()))
            .collect();
        Ok(Base {
            gathered,
            trace,
            spent: self.cx.budget.since(budget),
            schema: self.cx.schema.clone(),
            missing,
            visits,
        })
    }

    pub(super) fn component(&mut self, entry: &Setting, into: &mut Gathered) -> Result<()> {
        let folder = match self.cx.find(entry, Missing::Edits)? {
            None => return Ok(()),
            Some(Found::File(_)) => {
                return fail(
                    entry.origin,
                    format!("`{entry}` is a file, but a component is a folder"),
                );
            }
            Some(Found::Folder(folder)) => folder,
        };
        let Some((file, file_name)) = self.open(&folder, entry, Missing::Edits)? else {
            return Ok(());
        };
        if !file.content.is_component() {
            let error = BuildError::new(entry.origin, format!("`{entry}` is not a Component"));
            return Err(error.help("List it under `resources`, or give it `kind: Component`."));
        }
        let mut scope = self.cx.running.scope.clone();
        scope.components.push(entry.origin);
        let running = self.running_in(folder, entry, scope);
        self.run_at(running, &file, file_name, into)
            .map_err(|error| included_from(error, entry))?;
        into.resources.check_unique(entry.origin)
    }

    fn running_in(&self, folder: Folder, entry: &Setting, scope: IncludeScope) -> Running {
        let provenance =
            self.cx.running.provenance.as_ref().map(|provenance| provenance.join(entry));
        Running {
            folder,
            scope,
            provenance,
            chart_namespace: self.cx.running.chart_namespace.clone(),
        }
    }

    fn run_at(
        &mut self,
        running: Running,
        file: &KustomizationFile,
        file_name: &str,
        into: &mut Gathered,
    ) -> Result<()> {
        self.cx.trace.ignored_keys.extend_from_slice(&file.ignored);
        let outer = replace(&mut self.cx.running, running);
        let content = &file.content;
        self.run(&Layer { content, file_name, own_patches: content.patches.len() }, into)?;
        self.cx.running = outer;
        Ok(())
    }

    /// The kustomization in an included folder. `None` is a gap.
    fn open(
        &mut self,
        folder: &Folder,
        entry: &Setting,
        missing: Missing,
    ) -> Result<Option<(Arc<KustomizationFile>, &'static str)>> {
        self.check_entry(folder, 0, entry)?;
        self.visits.push((folder.clone(), self.stack.len()));
        let (file, name) = match self
            .cx
            .kustomization_in(folder, entry.origin)
            .map_err(|error| included_from(error, entry))?
        {
            Ok(found) => found,
            Err(cause) => {
                let error = self.cx.no_kustomization(folder, entry, &cause);
                let is_gap = matches!(cause, ReadError::Unavailable(_));
                return if is_gap {
                    self.cx
                        .gap(error, missing, GapCause::Unavailable(folder.path.clone()))
                        .map(|()| None)
                } else {
                    Err(error)
                };
            }
        };
        let parsed = self.cx.shared.documents.kustomization(&file);
        let strict = parsed.and_then(|parsed| parsed.refusal.clone().map_or(Ok(parsed), Err));
        Ok(Some((strict.map_err(|error| included_from(error, entry))?, name)))
    }

    /// Whether `folder` may be included `depth` levels below the running kustomization.
    fn check_entry(&self, folder: &Folder, depth: usize, entry: &Setting) -> Result<()> {
        if self.stack.len() + depth >= limits::INCLUDE_DEPTH {
            return fail(
                entry.origin,
                format!("includes go deeper than the limit of {} levels", limits::INCLUDE_DEPTH),
            );
        }
        match self.stack.iter().find(|open| open.checkout == folder.checkout && path::is_within(&open.path, &folder.path)) {
            None => Ok(()),
            Some(open) if open == folder => fail(entry.origin, format!("including `{entry}` makes a cycle")),
            Some(_) => Err(BuildError::new(entry.origin, format!("`{entry}` holds a folder that is being built, which kustomize takes for a cycle"))
                .help("Move the base into a folder of its own, beside the overlay.")),
        }
    }
}

pub fn included_from(mut error: BuildError, entry: &Setting) -> BuildError {
    if error.origin.is_none() {
        error.origin = entry.origin;
    } else if !entry.origin.is_none() && entry.origin != error.origin {
        error.included_from = error.included_from.iter().copied().chain([entry.origin]).collect();
    }
    error
}
