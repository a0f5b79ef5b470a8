//! Remote files, through the user's `curl`.

use std::process::Command;
use std::time::Duration;

use super::{Hosts, RunError, run_for};
use crate::limits;

pub fn download(url: &str, hosts: &Hosts) -> Result<Vec<u8>, RunError> {
    download_within(url, hosts, Duration::from_secs(limits::PROGRAM_SECONDS), limits::FILE_BYTES)
}

/// The same, with limits of its own.
pub fn download_within(
    url: &str,
    hosts: &Hosts,
    time: Duration,
    bytes: u64,
) -> Result<Vec<u8>, RunError> {
    hosts.permit(url)?;
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--show-error", "--fail", "--location", "--globoff"])
        .args(["--proto", "=http,https", "--proto-redir", "=http,https"])
        .args(["--max-filesize", &bytes.to_string(), "--url", url]);
    run_for(&mut curl, time)
}

/// An address as reports show it.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let rest = rest.split('?').next().unwrap_or_default();
    let host = rest.split('/').next().unwrap_or_default();
    format!("{scheme}://{}", &rest[host.rfind('@').map_or(0, |at| at + 1)..])
}
