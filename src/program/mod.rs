//! Other programs: runs them within limits, once for each job, and keeps what they download.
//! Text from the repository reaches them only as values, never as options.

mod cache;
mod curl;
mod error;
mod hosts;
mod once;
mod run;

pub use cache::{cache_folder, cache_root, cached, digest};
pub use curl::{download, download_within, without_credentials};
pub use error::{Complaint, RunError};
pub use hosts::{Hosts, host_of};
pub use once::Once;
pub use run::{run, run_for};
