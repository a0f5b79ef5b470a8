//! `namespace`.

use std::sync::LazyLock;

use crate::kustomize::config::Setting;
use crate::kustomize::error::{Result, fail};
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::object::{Gvk, Resource, Resources, scalar};
use crate::yaml::Node;

static OWN: LazyLock<FieldSpec> =
    LazyLock::new(|| FieldSpec::new(Gvk::default(), "metadata/namespace", true));

/// Which subjects of a role binding move.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Subjects {
    #[default]
    NamedDefault,
    ServiceAccounts,
    None,
}

pub struct Namespace<'a> {
    pub name: &'a Setting,
    pub specs: &'a [FieldSpec],
    pub unset_only: bool,
    pub subjects: Subjects,
}

impl<'a> Namespace<'a> {
    pub fn new(name: &'a Setting, specs: &'a [FieldSpec]) -> Self {
        Self { name, specs, unset_only: false, subjects: Subjects::default() }
    }

    pub fn apply(&self, resources: &mut Resources) -> Result<()> {
        if self.name.is_empty() {
            return Ok(());
        }
        resources.edit_all(|resource| {
            if resource.bookkeeping.is_from_chart {
                return Ok(());
            }
            resource.remember_id();
            self.apply_to(resource)
        })?;
        resources.check_unique(self.name.origin)
    }

    pub fn apply_to(&self, resource: &mut Resource) -> Result<()> {
        let blank = Node::string("", self.name.origin);
        let is_set = resource.metadata("namespace").is_some_and(|own| !own.written().is_empty());
        let is_kept = resource.id().is_cluster_scoped || (self.unset_only && is_set);
        if !is_kept {
            OWN.edit(resource, Some(&blank), &mut |old| self.set(old))?;
        }
        let is_binding = |kind: &str| matches!(kind, "RoleBinding" | "ClusterRoleBinding");
        if is_binding(&resource.id().gvk.kind) {
            resource.update(self.move_subjects(resource.node(), &blank)?);
        }
        let is_core = resource.id().gvk.group.is_empty() && resource.id().gvk.version == "v1";
        let applies = |spec: &&FieldSpec| match spec.path.as_str() {
            "metadata/namespace" => false,
            "metadata/name" => is_core,
            "subjects/namespace" => !is_binding(&spec.gvk.kind),
            _ => true,
        };
        self.specs
            .iter()
            .filter(applies)
            .try_for_each(|spec| spec.edit(resource, Some(&blank), &mut |old| self.set(old)))
    }

    fn set(&self, old: &Node) -> Result<Option<Node>> {
        scalar::expect(old, self.name, "the namespace")?;
        let is_kept = self.unset_only && old.text().is_some_and(|text| !text.is_empty());
        Ok((!is_kept).then(|| scalar::overwrite(old, &self.name.node())))
    }

    fn move_subjects(&self, binding: &Node, blank: &Node) -> Result<Option<Node>> {
        let (key, wanted) = match self.subjects {
            Subjects::NamedDefault => ("name", "default"),
            Subjects::ServiceAccounts => ("kind", "ServiceAccount"),
            Subjects::None => return Ok(None),
        };
        let Some(subjects) = binding.get("subjects").filter(|subjects| !subjects.is_null()) else {
            return Ok(None);
        };
        if subjects.as_list().is_none() {
            return fail(subjects.origin, "`subjects` must be a list");
        }
        let moved = subjects.rewrite_children(|_, subject| {
            if !subject.is_null() && subject.as_map().is_none() {
                return fail(subject.origin, "a subject must be a map");
            }
            if subject.text_at(&[key]) != wanted {
                return Ok(None);
            }
            Ok(self
                .set(subject.get("namespace").unwrap_or(blank))?
                .map(|namespace| subject.with("namespace", namespace)))
        })?;
        Ok(moved.map(|subjects| binding.with("subjects", subjects)))
    }
}
