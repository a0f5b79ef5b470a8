//! The download cache: folders under the user's cache folder, named by a digest of their key.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::RunError;

/// The folder for `key`, which `fill` makes unless an earlier run has. It appears whole or not at
/// all.
pub fn cached(
    key: &[&str],
    fill: impl FnOnce(&Path) -> Result<(), RunError>,
) -> Result<PathBuf, RunError> {
    let folder = cache_folder(key)?;
    if let Some(cache) = folder.parent().filter(|_| !folder.is_dir()) {
        fs::create_dir_all(cache)?;
        let draft = tempfile::tempdir_in(cache)?;
        fill(draft.path())?;
        // Another run may have got there first.
        fs::rename(draft.path(), &folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    }
    Ok(fs::canonicalize(folder)?)
}

/// Where the folder for `key` is, if it has been made.
pub fn cache_folder(key: &[&str]) -> Result<PathBuf, RunError> {
    Ok(cache_root()?.join(&digest(key.join("\0"))[..24]))
}

pub fn cache_root() -> Result<PathBuf, RunError> {
    let cache = dirs::cache_dir().map(|cache| cache.join("kcheck"));
    cache.ok_or_else(|| RunError::NotRun("there is no cache folder".into()))
}

/// SHA-256, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
