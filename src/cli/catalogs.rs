//! `--schemas` and `--catalog`: where published schemas are looked for.

use std::fs;
use std::path::Path;

use super::options::{BuilderOptions, FleetOptions};
use super::paths::Paths;
use super::{Error, host};
use crate::catalog::{Options, Place, is_address};
use crate::program::Hosts;

const PUBLIC: &str = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main";

/// `configured` are the catalogues of the config file, which come after those of the command.
pub fn options(
    fleet: &FleetOptions,
    builder: &BuilderOptions,
    paths: &Paths,
    hosts: &Hosts,
    configured: Vec<Place>,
) -> Result<Options, Error> {
    let given = fleet.schemas.iter().map(|given| place(given, paths));
    let catalogs = given.chain(configured.into_iter().map(Ok)).collect::<Result<_, _>>()?;
    let public = match fleet.catalog.clone().or_else(|| host::variable("KCHECK_CATALOG")).as_deref()
    {
        None | Some("") => Some(PUBLIC.into()),
        Some("none") => None,
        Some(address) if is_address(address) => Some(address.into()),
        Some(other) => {
            return Err(Error(format!("--catalog: `{other}` is neither a URL nor `none`")));
        }
    };
    // These words guard against addresses in the repository, not against the user's own.
    let trusts_a_side =
        builder.fetch_from.iter().any(|word| matches!(word.trim(), "base" | "head"));
    let chosen_hosts = if trusts_a_side { Hosts::default() } else { hosts.clone() };
    Ok(Options { catalogs, public, fetch: builder.fetch, hosts: hosts.clone(), chosen_hosts })
}

fn place(given: &Path, paths: &Paths) -> Result<Place, Error> {
    if let Some(address) = given.to_str().filter(|text| is_address(text)) {
        return Ok(Place::ChosenWeb(address.into()));
    }
    if let Some(folder) = paths.folder_in_head(given) {
        return Ok(Place::Repository(folder));
    }
    let failed = |error: std::io::Error| {
        Error(format!("--schemas: {} cannot be read: {}", given.display(), error.kind()))
    };
    fs::read_dir(given).map(|_| Place::Disk(given.into())).map_err(failed)
}
