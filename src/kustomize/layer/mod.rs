//! One kustomization: gathers what it includes, runs its steps, and hands the result up.

mod include;
mod plugin;
mod steps;

use std::mem::take;
use std::sync::Arc;

pub use include::Bases;

use super::config::{Kustomization, Setting, Var};
use super::context::{Context, Folder, Missing};
use super::error::{Result, fail};
use super::fields::Specs;
use super::finish::vars;
use super::loader::Found;
use super::manifest::Manifests;
use super::object::{Name, Resource, Resources};
use super::patch::Schema;
use super::{GapCause, provenance};
use crate::repo::Origin;
use crate::yaml::Source;
use include::included_from;
use plugin::Plugin;
use steps::Steps;

#[derive(Default)]
pub struct Gathered {
    pub resources: Resources,
    pub specs: Option<Arc<Specs>>,
    pub vars: Vec<Var>,
}

/// A kustomization that is ready to run.
pub struct Layer<'k> {
    pub content: &'k Kustomization,
    pub file_name: &'k str,
    pub own_patches: usize,
}

/// One build's way through its includes.
pub struct IncludeWalk<'a> {
    pub cx: Context<'a>,
    bases: &'a Bases,
    /// The folders being built, outermost first.
    stack: Vec<Folder>,
    visits: Vec<(Folder, usize)>,
}

impl<'a> IncludeWalk<'a> {
    pub fn new(cx: Context<'a>, bases: &'a Bases) -> Self {
        Self { cx, bases, stack: Vec::new(), visits: Vec::new() }
    }

    /// Runs the kustomization of the context's folder on what has been gathered so far.
    pub fn run(&mut self, layer: &Layer<'_>, into: &mut Gathered) -> Result<()> {
        let Layer { content: of, file_name, own_patches } = *layer;
        of.check_type()?;
        self.stack.push(self.cx.running.folder.clone());
        if !of.namespace.is_empty() && self.cx.shared.options.enable_helm {
            self.cx.running.chart_namespace = of.namespace.text.clone();
        }
        Schema::choose(&of.openapi, &mut self.cx)?;
        of.resources.iter().try_for_each(|entry| self.resource(entry, into))?;
        into.resources.check_unique(of.resources.last().map_or(of.origin, |entry| entry.origin))?;
        if self.cx.schema.is_custom() {
            for place in into.resources.find(Name::ANY, |_| true) {
                into.resources.change(place, |resource| self.cx.schema.scope(resource));
            }
        }
        into.specs = Some(Specs::of(of, into.specs.take(), &mut self.cx)?);

        Steps { of, file_name, own_patches, resources: &mut into.resources, cx: &mut self.cx }
            .generate()?;
        for plugin in self.plugins(&of.generators, file_name, Missing::Objects)? {
            Plugin(&plugin).generate(&mut into.resources, &mut self.cx)?;
        }
        of.components.iter().try_for_each(|entry| self.component(entry, into))?;

        let transformers = self.plugins(&of.transformers, file_name, Missing::Edits)?;
        let mut steps =
            Steps { of, file_name, own_patches, resources: &mut into.resources, cx: &mut self.cx };
        steps.transform(&into.specs.clone().unwrap_or_default())?;
        for plugin in transformers.iter().map(Plugin) {
            plugin.transform(Missing::Edits, steps.resources, steps.cx)?;
            steps.note(plugin.provenance())?;
        }
        for validator in self.plugins(&of.validators, file_name, Missing::Nothing)? {
            self.validate(&validator, &mut into.resources)?;
        }
        vars::bind(&of.vars, &mut into.resources)?;
        into.vars.extend_from_slice(&of.vars);
        self.stack.pop();
        vars::check_unique(&into.vars)
    }

    fn resource(&mut self, entry: &Setting, into: &mut Gathered) -> Result<()> {
        if !self.cx.shared.options.tolerate_faults {
            return self.gather(entry, into, Missing::Objects);
        }
        let (depth, running) = (self.stack.len(), self.cx.running.clone());
        self.gather(entry, into, Missing::Objects).or_else(|error| {
            self.stack.truncate(depth);
            self.cx.running = running;
            self.cx.gap(error, Missing::Objects, GapCause::Fault(entry.text.clone()))
        })
    }

    /// Adds the objects of a file or of a base.
    fn gather(&mut self, entry: &Setting, into: &mut Gathered, missing: Missing) -> Result<()> {
        match self.cx.find(entry, missing)? {
            None => Ok(()),
            Some(Found::File(file)) => {
                let manifests = self.cx.shared.documents.measured_manifests(&file);
                self.add(
                    manifests.map_err(|error| included_from(error, entry))?,
                    entry,
                    entry.origin,
                    into,
                )
            }
            Some(Found::Folder(folder)) => {
                let Some(base) = self.base(folder, entry, missing)? else { return Ok(()) };
                into.resources.append(&base.gathered.resources, entry.origin)?;
                into.vars.extend_from_slice(&base.gathered.vars);
                if let Some(specs) = &base.gathered.specs {
                    into.specs =
                        Some(Specs::inherit(into.specs.take(), specs, &mut self.cx.budget)?);
                }
                Ok(())
            }
        }
    }

    fn add(
        &mut self,
        manifests: Manifests,
        path: &str,
        by: Origin,
        into: &mut Gathered,
    ) -> Result<()> {
        self.cx.budget.spend(manifests.weight, by)?;
        self.cx.trace.ignored_keys.extend(manifests.ignored);
        let from = self.cx.running.provenance.as_ref().map(|folder| folder.join(path).of_file());
        manifests.objects.iter().try_for_each(|object| {
            let mut resource = Resource::new(object.clone());
            self.cx.schema.scope(&mut resource);
            if let Some(from) = &from {
                provenance::note_file(&mut resource, from);
            }
            into.resources.push(resource, by)
        })
    }

    /// The configurations that `entries` give: the inline ones, then those of files and folders.
    fn plugins(
        &mut self,
        entries: &[Setting],
        file_name: &str,
        missing: Missing,
    ) -> Result<Vec<Resource>> {
        let Some(last) = entries.last() else { return Ok(Vec::new()) };
        let (mut gathered, mut paths) = (Gathered::default(), Vec::new());
        for entry in entries {
            match Manifests::parse(&Source::inline(entry, entry.origin, self.cx.files())) {
                Ok(inline) => self.add(inline, file_name, entry.origin, &mut gathered)?,
                Err(error) if entry.trim().contains('\n') => return Err(error),
                Err(_) => paths.push(entry),
            }
        }
        let outer = take(&mut self.cx.missing);
        paths.into_iter().try_for_each(|entry| self.gather(entry, &mut gathered, missing))?;
        self.cx.missing = if self.cx.is_partial() { outer.max(missing) } else { outer };
        gathered.resources.check_unique(last.origin)?;
        Ok(gathered.resources.into_vec())
    }

    fn validate(&mut self, validator: &Resource, resources: &mut Resources) -> Result<()> {
        let state = |resources: &Resources| -> Vec<_> {
            let unlabelled = |resource: &Resource| {
                let mut resource = resource.clone();
                if let Some(mut labels) = resource.metadata("labels").cloned()
                    && labels.take("validated-by").is_some()
                {
                    resource
                        .set_metadata("labels", Some(labels).filter(|labels| !labels.is_vacant()));
                }
                (resource.node().clone(), resource.previous_ids().count())
            };
            resources.iter().map(unlabelled).collect()
        };
        let before = state(resources);
        Plugin(validator).transform(Missing::Nothing, resources, &mut self.cx)?;
        if state(resources) == before {
            Ok(())
        } else {
            fail(validator.origin(), "a validator must not change any object")
        }
    }
}
