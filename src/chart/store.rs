//! Published charts: from the user's folders, then the download cache, then their repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use super::{Chart, Helm, archive, range};
use crate::program::{RunError, cache_root, digest};
use crate::repo::read_regular;
use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// `https://...` or `oci://...`, without the chart's name. Empty if it is not known.
    pub repository: Text,
    pub name: Text,
    /// One version or a range. Empty for the newest.
    pub version: Text,
    /// The registry speaks HTTP without TLS.
    pub is_plain_http: bool,
}

impl Address {
    pub fn is_exact(&self) -> bool {
        range::is_exact(&self.version)
    }

    /// The name without the folders that a registry may keep it in.
    fn short_name(&self) -> &str {
        crate::repo::path::file_name(&self.name)
    }

    /// The archive of the highest version that matches.
    fn best_in(&self, folders: &[PathBuf]) -> Option<PathBuf> {
        let version = |file: &Path| {
            let name = file.file_name()?.to_str()?.strip_suffix(".tgz")?;
            let written = name.strip_prefix(self.short_name())?.strip_prefix('-')?;
            // In `app-2-1.0.0.tgz`, the 2 belongs to another chart's name.
            let version = range::parse_version(written).filter(|_| range::is_exact(written))?;
            range::holds(&self.version, &version).then(|| (written == self.version, version))
        };
        let files = folders.iter().rev().flat_map(fs::read_dir).flatten().flatten();
        let found = files.map(|file| file.path()).filter_map(|file| Some((version(&file)?, file)));
        found.max_by(|(a, _), (b, _)| a.cmp(b)).map(|(_, file)| file)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.name, self.version).trim_end())
    }
}

impl Helm {
    /// The chart at `address`. A range gives one version for the whole run. No failure is the
    /// fault of the repository under check.
    pub fn obtain(&self, address: &Address) -> Result<Arc<Chart>, RunError> {
        let key = (address.clone(), self.options.fetch);
        self.shared.charts.get_or(key, || read(&self.locate(address)?).map(Arc::new))
    }

    /// The same, if that needs no download.
    pub fn at_hand(&self, address: &Address) -> Option<Arc<Chart>> {
        let options = super::Options { fetch: false, ..self.options.clone() };
        Self { options, ..self.clone() }.obtain(address).ok()
    }

    fn locate(&self, address: &Address) -> Result<PathBuf, RunError> {
        if let Some(given) = address.best_in(&self.options.folders) {
            return Ok(given);
        }
        let key = digest(format!("{} {}", address.repository.trim_end_matches('/'), address.name));
        // CI keeps this folder between runs, and not the rest of the cache.
        let shelf = cache_root()?.join("charts").join(&key[..24]);
        let cached = address.best_in(std::slice::from_ref(&shelf));
        match (cached, self.options.fetch) {
            (Some(cached), may_fetch) if address.is_exact() || !may_fetch => Ok(cached),
            // The range may have gained a version since it was cached.
            (Some(cached), _) => Ok(self.stock(address, &shelf).unwrap_or(cached)),
            (None, true) => self.stock(address, &shelf),
            (None, false) => Err(RunError::NotRun(
                "it is not at hand (pass --fetch to pull it, or --charts with a folder that has it)"
                    .into(),
            )),
        }
    }

    /// Pulls the chart into the cache, where it appears whole or not at all.
    fn stock(&self, address: &Address, shelf: &Path) -> Result<PathBuf, RunError> {
        if address.repository.is_empty() {
            return Err(RunError::NotRun("the address of its repository is not known".into()));
        }
        self.options.hosts.permit(&address.repository)?;
        let cache = shelf.parent().unwrap_or(shelf);
        fs::create_dir_all(cache)?;
        let scratch = tempfile::tempdir_in(cache)?;
        let pulled =
            self.during(format!("Pulling {address}"), || self.pull(address, scratch.path()))?;
        // A registry's tag need not be the version that the chart states.
        let stated = read(&pulled)?.version();
        let version = if address.is_exact() { &address.version } else { &stated };
        let version = range::parse_version(version)
            .ok_or_else(|| RunError::NotRun("its version is not a version".into()))?;
        let kept = shelf.join(format!("{}-{version}.tgz", address.short_name()));
        fs::create_dir_all(shelf)?;
        fs::rename(pulled, &kept)?;
        Ok(kept)
    }
}

fn read(file: &Path) -> Result<Chart, RunError> {
    let name = file.file_name().unwrap_or_default().display();
    let packed = read_regular(file).map_err(|why| RunError::NotRun(format!("`{name}` {why}")))?;
    let mut chart = Chart::default();
    archive::unpack(&packed, "", &mut chart)
        .map_err(|why| RunError::NotRun(format!("it {why}")))?;
    match chart.name().is_empty() {
        true => Err(RunError::NotRun(format!("`{name}` holds no chart"))),
        false => Ok(chart),
    }
}
