//! A kustomization's own generators and transformers, in the order that kustomize runs them
//! whatever their order in the file.

use crate::kustomize::config::{HelmGlobals, Kustomization, Setting};
use crate::kustomize::context::Context;
use crate::kustomize::error::Result;
use crate::kustomize::external::helm;
use crate::kustomize::fields::Specs;
use crate::kustomize::generate;
use crate::kustomize::generate::data::{self, Kind};
use crate::kustomize::object::Resources;
use crate::kustomize::transform::affix::{self, End};
use crate::kustomize::transform::namespace::Namespace;
use crate::kustomize::transform::{images, labels, replacement, replicas};
use crate::kustomize::{patch, provenance};

pub struct Steps<'s, 'a> {
    pub of: &'s Kustomization,
    /// The name of its file.
    pub file_name: &'s str,
    /// How many of its patches are the file's own. A controller added the rest.
    pub own_patches: usize,
    pub resources: &'s mut Resources,
    pub cx: &'s mut Context<'a>,
}

impl Steps<'_, '_> {
    pub fn generate(&mut self) -> Result<()> {
        let of = self.of;
        for (kind, plugin, entries) in [
            (Kind::ConfigMap, "ConfigMapGenerator", &of.config_maps),
            (Kind::Secret, "SecretGenerator", &of.secrets),
        ] {
            for entry in entries {
                let Some(new) = data::generate(kind, entry, &of.generator_options, self.cx)? else {
                    continue;
                };
                generate::absorb(
                    new,
                    &entry.behavior,
                    self.provenance(plugin).as_deref(),
                    self.resources,
                    self.cx,
                )?;
            }
        }
        for chart in &of.helm_charts {
            let mut chart = chart.clone();
            chart.namespace = chart
                .namespace
                .or(&Setting::new(self.cx.running.chart_namespace.clone(), chart.origin))
                .clone();
            let made_by = self.provenance("HelmChartInflationGenerator");
            for new in helm::inflate(
                &chart,
                of.helm_globals.as_deref().unwrap_or(&HelmGlobals::default()),
                self.cx,
            )? {
                generate::absorb(
                    new,
                    &Setting::default(),
                    made_by.as_deref(),
                    self.resources,
                    self.cx,
                )?;
            }
        }
        Ok(())
    }

    pub fn transform(&mut self, specs: &Specs) -> Result<()> {
        let of = self.of;
        if !of.merge_patches.is_empty() {
            self.run("PatchStrategicMergeTransformer", |resources, cx| {
                patch::merge_patches(&of.merge_patches, resources, cx)
            })?;
        }
        for (index, entry) in of.patches.iter().enumerate() {
            self.cx.running.scope.is_edit = index >= self.own_patches;
            self.run("PatchTransformer", |resources, cx| patch::patch(entry, resources, cx))?;
        }
        self.cx.running.scope.is_edit = false;
        if !of.namespace.is_empty() {
            self.run("NamespaceTransformer", |resources, _| {
                Namespace::new(&of.namespace, &specs.namespace).apply(resources)
            })?;
        }
        if !of.name_prefix.is_empty() {
            self.run("PrefixTransformer", |resources, _| {
                affix::apply(&of.name_prefix, End::Start, &specs.name_prefix, resources)
            })?;
        }
        if !of.name_suffix.is_empty() {
            self.run("SuffixTransformer", |resources, _| {
                affix::apply(&of.name_suffix, End::Finish, &specs.name_suffix, resources)
            })?;
        }
        self.label(specs)?;
        for entry in &of.json_patches {
            self.run("PatchJson6902Transformer", |resources, cx| {
                patch::json_patch(entry, resources, cx)
            })?;
        }
        for entry in &of.replicas {
            self.run("ReplicaCountTransformer", |resources, cx| {
                replicas::apply(entry, &specs.replicas, resources, cx)
            })?;
        }
        images::apply(&of.images, &specs.images, self.resources, self.cx)?;
        of.images.iter().try_for_each(|_| self.run("ImageTagTransformer", |_, _| Ok(())))?;
        if !of.replacements.is_empty() {
            self.run("ReplacementTransformer", |resources, cx| {
                replacement::apply(&of.replacements, resources, cx)
            })?;
        }
        Ok(())
    }

    fn label(&mut self, specs: &Specs) -> Result<()> {
        let of = self.of;
        for entry in &of.labels {
            let fields = labels::fields_of(entry, specs)?;
            self.run("LabelTransformer", |resources, cx| {
                labels::apply(&entry.pairs, &fields, resources, &mut cx.budget)
            })?;
        }
        if !of.labels.is_empty() || !of.common_labels.0.is_empty() {
            self.run("LabelTransformer", |resources, cx| {
                labels::apply(&of.common_labels, &specs.common_labels, resources, &mut cx.budget)
            })?;
        }
        if !of.common_annotations.0.is_empty() {
            self.run("AnnotationsTransformer", |resources, cx| {
                labels::apply(&of.common_annotations, &specs.annotations, resources, &mut cx.budget)
            })?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        plugin: &str,
        step: impl FnOnce(&mut Resources, &mut Context<'_>) -> Result<()>,
    ) -> Result<()> {
        step(self.resources, self.cx)?;
        self.note(self.provenance(plugin))
    }

    /// Records a transformer on every object, if `buildMetadata` gave it an annotation.
    pub fn note(&mut self, transformer: Option<String>) -> Result<()> {
        let Some(transformer) = transformer else { return Ok(()) };
        self.resources.edit_all(|resource| {
            provenance::note_transformer(resource, &transformer);
            let length =
                provenance::annotation(resource, provenance::TRANSFORMATIONS).map_or(0, str::len);
            self.cx.budget.spend(1 + length / 1024, self.of.origin)
        })
    }

    fn provenance(&self, plugin: &str) -> Option<String> {
        self.cx
            .running
            .provenance
            .as_ref()
            .map(|folder| folder.join(self.file_name).of_field(plugin))
    }
}
