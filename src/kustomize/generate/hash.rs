//! The content hash that ends a generated object's name.

use sha2::{Digest, Sha256};

use crate::kustomize::GapCause;
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result};
use crate::kustomize::object::{Resource, Resources, json, settle};
use crate::repo::Origin;
use crate::yaml::{Entry, Node, Value};

pub fn append_all(resources: &mut Resources, cx: &mut Context<'_>) -> Result<()> {
    resources.edit_all(|resource| {
        if !resource.bookkeeping.needs_hash {
            return Ok(());
        }
        let Some(hash) = hash(resource)? else {
            let message = format!("the hash of {} comes from kustomize's own memory layout, since a patch changed its kind", resource.id());
            let error = BuildError::new(resource.origin(), message).help("Set `disableNameSuffixHash: true` for it.");
            return cx.gap(error, Missing::Nothing, GapCause::Other);
        };
        resource.remember_id();
        let mut name = resource.metadata("name").cloned();
        if let Some(Node { value: Value::Scalar(name), .. }) = &mut name {
            resource.unhashed_name.get_or_insert_with(|| name.text.clone());
            (name.text, name.tag) = (format!("{}-{hash}", name.text).into(), crate::yaml::Tag::Str);
        }
        resource.set_metadata("name", name);
        Ok(())
    })
}

/// `None` for anything but a ConfigMap or a Secret.
fn hash(resource: &Resource) -> Result<Option<String>> {
    let (always, if_a_map): (&[&str], _) = match resource.id().gvk.kind.as_str() {
        "ConfigMap" => (&["data", "kind"], "binaryData"),
        "Secret" => (&["data", "kind", "type"], "stringData"),
        _ => return Ok(None),
    };
    let string = |text| Node::string(text, Origin::NONE);
    // Quirk (`hasher.getNodeValues`): the name is looked up wrongly, so it is always empty.
    let mut fields = vec![Entry::new("name", string(""))];
    for key in always.iter().chain([&if_a_map]) {
        let value = match resource.node().get(key) {
            Some(map) if map.as_map().is_some() => settle::for_patching(map)?,
            _ if *key == if_a_map => continue,
            Some(list) if list.as_list().is_some() => Node::null(Origin::NONE),
            scalar => string(scalar.map_or("", Node::written)),
        };
        fields.push(Entry::new(*key, value));
    }
    let mut text = String::new();
    json::write(&Node::map(fields, Origin::NONE), None, &mut text);
    // Hexadecimal, with the digits that could spell words replaced.
    let digit = |nibble: u8| char::from(b"gh2k456789mbcdtf"[usize::from(nibble)]);
    Ok(Some(
        Sha256::digest(text)[..5]
            .iter()
            .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)])
            .collect(),
    ))
}
