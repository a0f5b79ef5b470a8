//! A kustomization file, with its deprecated fields folded into their successors.

use std::mem::take;

use super::entries::*;
use super::reader::{Pairs, Reader, Setting, record};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::{IgnoredBecause, IgnoredKey};
use crate::repo::File;
use crate::text::nearest;
use crate::yaml::{Node, Source};

record! {
    pub struct Kustomization {
        "apiVersion" => api_version: Setting,
        "kind" => kind: Setting,
        "metadata" => metadata: Option<Box<Metadata>>,
        "openapi" => openapi: Pairs,
        "resources" => resources: Vec<Setting>,
        "components" => components: Vec<Setting>,
        "configurations" => configurations: Vec<Setting>,
        "crds" => crds: Vec<Setting>,
        "configMapGenerator" => config_maps: Vec<Generator>,
        "secretGenerator" => secrets: Vec<Generator>,
        "generatorOptions" => generator_options: GeneratorOptions,
        "helmGlobals" => helm_globals: Option<Box<HelmGlobals>>,
        "helmCharts" => helm_charts: Vec<HelmChart>,
        "generators" => generators: Vec<Setting>,
        "patchesStrategicMerge" => merge_patches: Vec<Setting>,
        "patches" => patches: Vec<Patch>,
        "namespace" => namespace: Setting,
        "namePrefix" => name_prefix: Setting,
        "nameSuffix" => name_suffix: Setting,
        "labels" => labels: Vec<Labels>,
        "commonLabels" => common_labels: Pairs,
        "commonAnnotations" => common_annotations: Pairs,
        "patchesJson6902" => json_patches: Vec<Patch>,
        "replicas" => replicas: Vec<Replica>,
        "images" => images: Vec<Image>,
        "replacements" => replacements: Vec<Replacement>,
        "transformers" => transformers: Vec<Setting>,
        "validators" => validators: Vec<Setting>,
        "vars" => vars: Vec<Var>,
        "sortOptions" => sort_options: Option<Box<SortOptions>>,
        "buildMetadata" => build_metadata: Vec<Setting>,
        "bases" => bases: Vec<Setting>,
        "imageTags" => image_tags: Vec<Image>,
        "helmChartInflationGenerator" => old_helm_charts: Vec<OldHelmChart>,
    }
}

#[derive(Debug)]
pub struct KustomizationFile {
    pub content: Kustomization,
    pub ignored: Vec<IgnoredKey>,
    /// Why kustomize refuses the file, though a controller that rewrites it would not.
    pub refusal: Option<BuildError>,
}

impl KustomizationFile {
    pub fn parse(file: &File) -> Result<Self> {
        let mut reader = Reader::default();
        let document = reader.document(&Source::file(file)?)?;
        Self::read(file, &document, reader)
    }

    pub fn read(file: &File, document: &Node, mut reader: Reader) -> Result<Self> {
        let mut content: Kustomization = reader.read(document)?;
        content.origin = file.origin(file.line_range(1).unwrap_or_default());
        for written in content.config_maps.iter().filter_map(|entry| entry.secret_type.as_ref()) {
            let reason = IgnoredBecause::Unknown { near: None };
            reader.ignored.push(IgnoredKey { key: "type".into(), origin: written.origin, reason });
            let refusal = BuildError::new(written.origin, "a ConfigMap's generator has no `type`");
            reader.refusal.get_or_insert(refusal);
        }
        if is_empty(document) {
            let refusal = BuildError::new(content.origin, "the kustomization is empty")
                .help("Write `resources: []` if it should build nothing.");
            reader.refusal.get_or_insert(refusal);
        }
        content.fold_deprecated_fields();
        Ok(Self { content, ignored: reader.ignored, refusal: reader.refusal })
    }
}

fn is_empty(document: &Node) -> bool {
    document.entries().iter().all(|entry| {
        let is = |keys: &[&str]| keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key));
        is(&["apiVersion", "kind"])
            || entry.value.is_null()
            || entry.value.as_str() == Some("")
            || (entry.value.is_vacant()
                && is(&["bases", "imageTags", "helmChartInflationGenerator"]))
    })
}

impl Kustomization {
    pub fn is_component(&self) -> bool {
        &*self.kind == "Component"
    }

    pub fn check_type(&self) -> Result<()> {
        let expected = match &*self.kind {
            "" | "Kustomization" => "kustomize.config.k8s.io/v1beta1",
            "Component" => "kustomize.config.k8s.io/v1alpha1",
            other => {
                let message = "the kind of a kustomization must be Kustomization or Component";
                let near = nearest(other, ["Kustomization", "Component"]);
                return Err(BuildError::new(self.kind.origin, message).suggest(near));
            }
        };
        if self.api_version.is_empty() || &*self.api_version == expected {
            return Ok(());
        }
        let kind = if self.is_component() { "Component" } else { "Kustomization" };
        fail(self.api_version.origin, format!("the apiVersion of a {kind} must be {expected}"))
    }

    pub fn asks_for(&self, metadata: &str) -> bool {
        self.build_metadata.iter().any(|option| &**option == metadata)
    }

    fn fold_deprecated_fields(&mut self) {
        self.resources.append(&mut self.bases);
        self.images.append(&mut self.image_tags);
        for generator in self.config_maps.iter_mut().chain(&mut self.secrets) {
            generator.envs.extend(Some(take(&mut generator.env)).filter(|env| !env.is_empty()));
        }
        let mut globals = HelmGlobals::default();
        for old in take(&mut self.old_helm_charts) {
            globals.chart_home = old.chart_home.or(&globals.chart_home).clone();
            globals.config_home = old.helm_home.or(&globals.config_home).clone();
            self.helm_charts.push(HelmChart {
                origin: old.origin,
                name: old.name,
                version: old.version,
                repo: old.repo,
                release_name: old.release_name,
                values_file: old.values_file,
                values_inline: old.values_inline,
                values_merge: old.values_merge,
                ..HelmChart::default()
            });
        }
        if !self.helm_charts.is_empty() {
            self.helm_globals.get_or_insert_with(|| Box::new(globals));
        }
    }

    /// Every path that it names, and the inline documents that stand among them.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let lists = [
            &self.resources,
            &self.components,
            &self.configurations,
            &self.crds,
            &self.generators,
            &self.merge_patches,
            &self.transformers,
            &self.validators,
        ];
        let patches = self.patches.iter().chain(&self.json_patches).map(|patch| &patch.path);
        let generators = || self.config_maps.iter().chain(&self.secrets);
        let values = self.helm_charts.iter().flat_map(|chart| {
            std::iter::once(&chart.values_file).chain(&chart.additional_values_files)
        });
        let settings = (lists.into_iter().flatten().chain(patches).chain(values))
            .chain(self.replacements.iter().map(|replacement| &replacement.path))
            .chain(generators().flat_map(|generator| &generator.envs));
        let files = generators().flat_map(|generator| &generator.files);
        let schema = self.openapi.0.iter().filter(|entry| entry.key == "path");
        (settings.map(|setting| &**setting))
            .chain(files.map(|source| source.split_once('=').map_or(&**source, |(_, path)| path)))
            .chain(schema.map(|entry| entry.value.written()))
            .chain(self.helm_globals.iter().map(|globals| globals.chart_home()))
            .filter(|path| !path.is_empty())
    }
}

impl HelmGlobals {
    pub fn chart_home(&self) -> &str {
        if self.chart_home.is_empty() { "charts" } else { &self.chart_home }
    }
}
