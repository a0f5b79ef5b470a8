//! The names that a kustomization file may have.

use crate::repo::{Located, Tree, path};
use crate::text::Text;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(path: &str) -> bool {
    FILE_NAMES.contains(&path::file_name(path))
}

/// The path of the kustomization file in `folder`.
pub fn kustomization_in(tree: &dyn Tree, folder: &str) -> Option<Text> {
    let mut paths = FILE_NAMES.iter().map(|name| path::join(folder, name));
    paths.find(|path| matches!(tree.locate(path), Ok(Located::File(_))))
}
