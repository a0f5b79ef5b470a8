//! All that needs another program: `git` and `curl` with `--fetch`, and `helm` with
//! `--enable-helm`. Text from the repository reaches them only as values, never as options.

pub mod fetch;
pub mod helm;
pub mod url;
