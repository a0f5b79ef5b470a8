//! The entries of `generators`, `transformers` and `validators`. Builtin plugins run, with none of
//! the default field specs. Any other is a program, and never does.

use crate::kustomize::GapCause;
use crate::kustomize::config::{
    Decode, Generator, GeneratorOptions, HelmChart, HelmGlobals, Image, Pairs, Patch, Reader,
    Replacement, Replica, Selector, Setting, record,
};
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::external::helm;
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::generate::data::{self, Kind};
use crate::kustomize::generate::{self, hash};
use crate::kustomize::object::{Resource, Resources, settle};
use crate::kustomize::patch;
use crate::kustomize::provenance::Provenance;
use crate::kustomize::transform::affix::{self, End};
use crate::kustomize::transform::namespace::{Namespace, Subjects};
use crate::kustomize::transform::value_add::ValueAdd;
use crate::kustomize::transform::{images, labels, replacement, replicas};
use crate::text::nearest;
use crate::yaml::{Entry, Node};

const GENERATORS: [&str; 4] =
    ["ConfigMapGenerator", "SecretGenerator", "HelmChartInflationGenerator", "IAMPolicyGenerator"];
const TRANSFORMERS: [&str; 14] = [
    "AnnotationsTransformer",
    "HashTransformer",
    "ImageTagTransformer",
    "LabelTransformer",
    "NamespaceTransformer",
    "PatchJson6902Transformer",
    "PatchStrategicMergeTransformer",
    "PatchTransformer",
    "PrefixSuffixTransformer",
    "PrefixTransformer",
    "ReplacementTransformer",
    "ReplicaCountTransformer",
    "SuffixTransformer",
    "ValueAddTransformer",
];

record! {
    /// The fields of all the small transformers.
    struct Settings {
        "fieldSpecs" => specs: Option<Vec<FieldSpec>>,
        "annotations" => annotations: Pairs,
        "labels" => labels: Pairs,
        "imageTag" => image: Image,
        "replica" => replica: Replica,
        "replacements" => replacements: Vec<Replacement>,
        "prefix" => prefix: Setting,
        "suffix" => suffix: Setting,
        "unsetOnly" => unset_only: bool,
        "setRoleBindingSubjects" => subjects: Setting,
    }

    struct JsonPatch {
        "target" => target: Option<Box<Selector>>,
        "path" => path: Setting,
        "jsonOp" => operations: Setting,
    }

    struct MergePatches {
        "paths" => paths: Vec<Setting>,
        "patches" => patches: Setting,
    }

    struct IamPolicy {
        "cloud" => cloud: Setting,
        "kubernetesService" => service: Account,
        "serviceAccount" => account: Account,
    }

    struct Account {
        "name" => name: Setting,
        "namespace" => namespace: Setting,
        "projectId" => project: Setting,
    }
}

pub struct Plugin<'a>(pub &'a Resource);

impl Plugin<'_> {
    /// Its annotation for `buildMetadata`.
    pub fn provenance(&self) -> Option<String> {
        Provenance::read(self.0).map(|file| file.of_plugin(self.0.id()))
    }

    pub fn generate(&self, resources: &mut Resources, cx: &mut Context<'_>) -> Result<()> {
        let mut behavior = Setting::default();
        let made = match self.kind(&GENERATORS, Missing::Objects, cx)? {
            None => Vec::new(),
            Some("HelmChartInflationGenerator") => {
                let mut reader = Reader::default();
                let (chart, globals): (HelmChart, HelmGlobals) =
                    (reader.read(&self.body()?)?, reader.read(&self.body()?)?);
                helm::inflate(&chart, &globals, cx)?
            }
            Some("IAMPolicyGenerator") => vec![self.read::<IamPolicy>(cx)?.service_account()?],
            Some(kind) => {
                let mut entry: Generator = self.read(cx)?;
                entry.name = entry.name.or(&self.metadata("name")).clone();
                entry.namespace = entry.namespace.or(&self.metadata("namespace")).clone();
                behavior = entry.behavior.clone();
                let kind = if kind == "SecretGenerator" { Kind::Secret } else { Kind::ConfigMap };
                Vec::from_iter(data::generate(kind, &entry, &GeneratorOptions::default(), cx)?)
            }
        };
        let made_by = self.provenance();
        made.into_iter()
            .try_for_each(|new| generate::absorb(new, &behavior, made_by.as_deref(), resources, cx))
    }

    /// `missing` is what is lost if this is not a builtin.
    pub fn transform(
        &self,
        missing: Missing,
        resources: &mut Resources,
        cx: &mut Context<'_>,
    ) -> Result<()> {
        match self.kind(&TRANSFORMERS, missing, cx)? {
            None => Ok(()),
            Some("HashTransformer") => hash::append_all(resources, cx),
            Some("ValueAddTransformer") => self.read::<ValueAdd>(cx)?.apply(resources, cx),
            Some("PatchTransformer") => patch::patch(&self.read(cx)?, resources, cx),
            Some("PatchJson6902Transformer") => {
                let JsonPatch { origin, target, path, operations } = self.read(cx)?;
                patch::json_patch(
                    &Patch { origin, target, path, patch: operations, ..Patch::default() },
                    resources,
                    cx,
                )
            }
            Some("PatchStrategicMergeTransformer") => {
                let MergePatches { origin, mut paths, patches } = self.read(cx)?;
                paths.extend(Some(patches).filter(|patches| !patches.is_empty()));
                if paths.is_empty() {
                    return fail(origin, "this transformer needs `paths` or `patches`");
                }
                patch::merge_patches(&paths, resources, cx)
            }
            Some(kind) => self.transform_fields(kind, &self.read(cx)?, resources, cx),
        }
    }

    fn transform_fields(
        &self,
        kind: &str,
        settings: &Settings,
        resources: &mut Resources,
        cx: &mut Context<'_>,
    ) -> Result<()> {
        let specs = settings.specs.as_deref().unwrap_or_default();
        match kind {
            "AnnotationsTransformer" => {
                labels::apply(&settings.annotations, specs, resources, &mut cx.budget)
            }
            "LabelTransformer" => labels::apply(&settings.labels, specs, resources, &mut cx.budget),
            "ImageTagTransformer" => {
                images::apply(std::slice::from_ref(&settings.image), specs, resources, cx)
            }
            "ReplicaCountTransformer" => replicas::apply(&settings.replica, specs, resources, cx),
            "ReplacementTransformer" => replacement::apply(&settings.replacements, resources, cx),
            "NamespaceTransformer" => {
                let subjects = match &*settings.subjects {
                    "" | "defaultOnly" => Subjects::NamedDefault,
                    "allServiceAccounts" => Subjects::ServiceAccounts,
                    "none" => Subjects::None,
                    _ => {
                        return fail(
                            settings.subjects.origin,
                            "this must be defaultOnly, allServiceAccounts or none",
                        );
                    }
                };
                Namespace {
                    name: &self.metadata("namespace"),
                    specs,
                    unset_only: settings.unset_only,
                    subjects,
                }
                .apply(resources)
            }
            _ if settings.specs.is_none() => {
                fail(self.0.origin(), "this transformer needs `fieldSpecs`")
            }
            _ => [
                ("Prefix", &settings.prefix, End::Start),
                ("Suffix", &settings.suffix, End::Finish),
            ]
            .into_iter()
            .filter(|(name, ..)| kind.contains(name))
            .try_for_each(|(_, affix, end)| affix::apply(affix, end, specs, resources)),
        }
    }

    /// Which of `builtins` this is. `None` for a program, which leaves a gap.
    fn kind(
        &self,
        builtins: &[&'static str],
        missing: Missing,
        cx: &mut Context<'_>,
    ) -> Result<Option<&'static str>> {
        let (gvk, origin) =
            (&self.0.id().gvk, self.0.node().entry("kind").map_or(self.0.origin(), Entry::origin));
        if !gvk.group.is_empty() || gvk.version != "builtin" {
            let message = format!("the plugin {} is a program, and kcheck runs none", self.0.id());
            let (settings, paths) = (self.0.node().clone(), vec![cx.running.folder.path.clone()]);
            let cause = GapCause::Program { settings, paths };
            return cx.gap(BuildError::new(origin, message), missing, cause).map(|()| None);
        }
        let role = if builtins == GENERATORS { "generator" } else { "transformer" };
        match builtins.iter().find(|builtin| **builtin == gvk.kind) {
            Some(builtin) => Ok(Some(builtin)),
            None => {
                Err(BuildError::new(origin, format!("there is no builtin {role} `{}`", gvk.kind))
                    .suggest(nearest(&gvk.kind, builtins.iter().copied())))
            }
        }
    }

    fn metadata(&self, key: &str) -> Setting {
        let found = self
            .0
            .metadata(key)
            .and_then(|value| Some(Setting::new(value.text()?.clone(), value.origin)));
        found.unwrap_or_default()
    }

    /// Its own fields.
    fn body(&self) -> Result<Node> {
        let mut body = settle::for_output(self.0.node())?;
        for key in ["apiVersion", "kind", "metadata"] {
            body.take(key);
        }
        Ok(body)
    }

    fn read<T: Decode>(&self, cx: &mut Context<'_>) -> Result<T> {
        let mut reader = Reader::default();
        let settings = reader.read(&self.body()?)?;
        cx.trace.ignored_keys.append(&mut reader.ignored);
        Ok(settings)
    }
}

impl IamPolicy {
    fn service_account(&self) -> Result<Resource> {
        if &*self.cloud != "gke" {
            return fail(
                self.cloud.origin.or(self.origin),
                "the only `cloud` that is supported is gke",
            );
        }
        let address =
            format!("{}@{}.iam.gserviceaccount.com", self.account.name, self.account.project);
        let mut account = serde_json::json!({
            "apiVersion": "v1",
            "kind": "ServiceAccount",
            "metadata": {"name": &*self.service.name, "annotations": {"iam.gke.io/gcp-service-account": address}},
        });
        if !self.service.namespace.is_empty() {
            account["metadata"]["namespace"] = (*self.service.namespace).into();
        }
        Ok(Resource::new(Node::from_json(&account, self.origin)))
    }
}
