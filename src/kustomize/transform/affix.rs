//! `namePrefix` and `nameSuffix`.

use crate::kustomize::config::Setting;
use crate::kustomize::error::Result;
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::object::{Resources, scalar};
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Start,
    Finish,
}

pub fn apply(
    affix: &Setting,
    end: End,
    specs: &[FieldSpec],
    resources: &mut Resources,
) -> Result<()> {
    let blank = Node::string("", affix.origin);
    let mut add = |old: &Node| {
        scalar::expect(old, affix, "the new name")?;
        let parts = if end == End::Start { [affix, old.written()] } else { [old.written(), affix] };
        let mut new = scalar::extend(old, &affix.derive(parts.concat()));
        // The name stays the manifest's, unless the affix makes a valid one invalid.
        let is_harmless = new.written().len() <= 63
            && affix.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        if is_harmless {
            new.origin = old.origin;
        }
        Ok(Some(new))
    };
    resources.edit_all(|resource| {
        let id = resource.original_id();
        let keeps_its_name = matches!(id.kind, "Namespace" | "CustomResourceDefinition")
            || (id.kind, id.group) == ("APIService", "apiregistration.k8s.io");
        for spec in specs.iter().filter(|_| !keeps_its_name) {
            if !spec.gvk.covers_id(resource.original_id()) {
                continue;
            }
            if spec.path == "metadata/name" && !affix.is_empty() {
                let marks = &mut resource.bookkeeping;
                if end == End::Start { &mut marks.prefixes } else { &mut marks.suffixes }
                    .push(affix.text.clone());
                resource.remember_id();
            }
            spec.edit(resource, Some(&blank), &mut add)?;
        }
        Ok(())
    })
}
