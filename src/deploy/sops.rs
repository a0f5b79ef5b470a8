//! SOPS without keys: encrypted values become unknown, and the object is marked.

use super::unknown;
use crate::fleet::Object;
use crate::kube::kinds;
use crate::kustomize::Built;
use crate::repo::{File, Origin};

const CIPHERTEXT: &str = "ENC[AES256_GCM,";

/// The object as it would be after decryption.
pub fn open(mut built: Built) -> Object {
    let encrypted = open_document(&mut built).or_else(|| open_generated(&mut built));
    Object { encrypted, ..built.into() }
}

fn open_document(built: &mut Built) -> Option<Origin> {
    let sops = built.node.entry("sops").filter(|sops| sops.value.get("mac").is_some())?.origin();
    unknown::mark(&mut built.node, &|scalar| scalar.text.starts_with(CIPHERTEXT));
    if kinds::decrypts_itself(&built.node) {
        return None;
    }
    built.node.as_map_mut()?.remove("sops");
    Some(sops)
}

fn open_generated(built: &mut Built) -> Option<Origin> {
    if built.generator_inputs.is_empty() || built.node.text_at(&["kind"]) != "Secret" {
        return None;
    }
    built.generator_inputs.iter().find(|input| is_encrypted(input))?;
    unknown::mark(built.node.get_mut("data")?, &|_| true);
    Some(built.node.at(&["metadata", "name"])?.origin)
}

/// Every format that SOPS writes has ciphertext and a `lastmodified` in its metadata.
fn is_encrypted(file: &File) -> bool {
    file.text().contains(CIPHERTEXT) && file.text().contains("lastmodified")
}
