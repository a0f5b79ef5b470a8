//! The hosts that downloads may come from.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::RunError;
use crate::text::HashSet;

type Listing = Box<dyn FnOnce() -> HashSet<String> + Send>;

/// By default, any.
#[derive(Clone, Default)]
pub struct Hosts(Option<Arc<LazyLock<HashSet<String>, Listing>>>);

impl Hosts {
    /// Only those that `list` gives, in the form of [`host_of`]. It runs at the first download.
    pub fn only(list: impl FnOnce() -> HashSet<String> + Send + 'static) -> Self {
        Self(Some(Arc::new(LazyLock::new(Box::new(list)))))
    }

    /// To be asked before any program is given `url`.
    pub fn permit(&self, url: &str) -> Result<(), RunError> {
        let Some(permitted) = &self.0 else { return Ok(()) };
        match host_of(url) {
            Some(host) if permitted.contains(&host) => Ok(()),
            Some(host) => Err(RunError::NotRun(format!(
                "downloads from `{host}` are not permitted (add it to --fetch-from, or to \
                 `fetch-from` in the Action)"
            ))),
            None => Err(RunError::NotRun("its address names no plain host".into())),
        }
    }
}

impl fmt::Debug for Hosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "some hosts" } else { "any host" })
    }
}

/// The host of an address in lower case, with its port if one is written. `None` where two
/// programs could read it differently.
pub fn host_of(url: &str) -> Option<String> {
    let authority = match url.split_once("://") {
        Some((scheme, _)) if !scheme.bytes().all(|byte| byte.is_ascii_alphabetic()) => return None,
        Some((_, rest)) => rest.split('/').next()?,
        // git's `user@host:path`.
        None if url.split([':', '/']).next()?.contains('@') => url.split([':', '/']).next()?,
        None => url.split('/').next()?,
    };
    let (user, host) = authority.split_once('@').unwrap_or(("", authority));
    let is_plain = |text: &str, more: &str| {
        text.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:".contains(c) || more.contains(c))
    };
    (!host.is_empty() && is_plain(host, "[]") && is_plain(user, "%~+="))
        .then(|| host.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_host_is_permitted() {
        let hosts = Hosts::only(|| HashSet::from_iter(["a.example".to_owned()]));
        for url in
            ["https://A.example/x", "oci://u:p@a.example", "git@a.example:o/r", "a.example/x"]
        {
            assert!(hosts.permit(url).is_ok(), "{url}");
        }
        for url in [
            "https://b.example/a.example",
            "https://a.example:8443/",
            "https://a.example@b.example/",
            "https://b.example\\@a.example/",
            "https://b.example#@a.example/",
            "https://b.example?@a.example/",
            "git@b.example:o://a.example",
            "file:///a.example",
        ] {
            assert!(hosts.permit(url).is_err(), "{url}");
            assert!(Hosts::default().permit(url).is_ok());
        }
    }
}
