//! Groups of options that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::permitted_hosts;
use crate::chart;
use crate::kube::Version;
use crate::repo::Comparison;

const WHAT: &str = "What to check";
const CLUSTERS: &str = "Clusters";

/// Where the repository is, and which state of it to read.
#[derive(Debug, Default, Args)]
#[command(about = None, long_about = None)]
pub struct HeadOptions {
    /// The repository's root [default: git's top level, else the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = WHAT)]
    pub root: Option<PathBuf>,
    /// Read this commit instead of the working tree
    #[arg(long, value_name = "REV", help_heading = WHAT)]
    pub head: Option<String>,
    /// Read the index instead of the working tree; the base is then HEAD
    #[arg(long, conflicts_with = "head", help_heading = WHAT)]
    pub staged: bool,
}

/// What to compare the head with.
#[derive(Debug, Default, Args)]
#[group(multiple = false)]
#[command(about = None, long_about = None)]
pub struct BaseOptions {
    /// Compare with the merge base of REV and the head [default: the base of the CI event, else
    /// the default branch]
    #[arg(long, value_name = "REV", help_heading = WHAT)]
    pub base: Option<String>,
    /// Compare with this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = WHAT)]
    pub base_dir: Option<PathBuf>,
    /// Compare with nothing: take everything in the head as it stands
    #[arg(long, help_heading = WHAT)]
    pub all: bool,
}

/// What the repository does not say about its clusters.
#[derive(Debug, Default, Args)]
#[command(about = None, long_about = None)]
pub struct FleetOptions {
    /// Only the cluster with this entry point; repeatable
    #[arg(long, value_name = "PATH", value_hint = ValueHint::DirPath, help_heading = CLUSTERS)]
    pub cluster: Vec<PathBuf>,
    /// A file or folder with further CRDs; repeatable
    #[arg(long, value_name = "PATH", help_heading = CLUSTERS)]
    pub crds: Vec<PathBuf>,
    /// A folder of GROUP/KIND_VERSION.json schemas, or with --fetch a URL; repeatable
    #[arg(long, value_name = "DIR|URL", value_hint = ValueHint::DirPath, help_heading = CLUSTERS)]
    pub schemas: Vec<PathBuf>,
    /// Where --fetch finds the public catalogue of schemas, or `none`; also in KCHECK_CATALOG [default: datreeio/CRDs-catalog]
    #[arg(long, value_name = "URL", help_heading = CLUSTERS)]
    pub catalog: Option<String>,
    /// The version of Kubernetes [default: what the repository declares, else the newest]
    #[arg(long, value_name = "VERSION", help_heading = CLUSTERS)]
    pub kube_version: Option<Version>,
    /// The version of Flux [default: what the repository declares, else the newest]
    #[arg(long, value_name = "VERSION", help_heading = CLUSTERS)]
    pub flux_version: Option<Version>,
}

/// How kustomizations are built.
#[derive(Debug, Default, Args)]
#[command(about = None, long_about = None)]
pub struct BuilderOptions {
    /// The version of kustomize [default: the one in the declared Flux, else the newest]
    #[arg(long, value_name = "VERSION", help_heading = "Building")]
    pub kustomize_version: Option<Version>,
    /// Permit fetching remote bases, charts and schemas
    #[arg(long, help_heading = "Building")]
    pub fetch: bool,
    /// Download only from these hosts; `base` and `head` stand for those that each names [default: any]
    #[arg(long, value_name = "HOSTS", value_delimiter = ',', help_heading = "Building")]
    pub fetch_from: Vec<String>,
    /// Permit running `helm`, to see what charts install
    #[arg(long, help_heading = "Building")]
    pub enable_helm: bool,
    /// A folder of NAME-VERSION.tgz, looked in before the cache and the network; repeatable
    #[arg(long, value_name = "DIR", value_parser = folder, value_hint = ValueHint::DirPath, help_heading = "Building")]
    pub charts: Vec<PathBuf>,
}

impl BuilderOptions {
    pub fn chart_options(&self, comparison: Option<&'static Comparison>) -> chart::Options {
        let hosts = permitted_hosts::hosts(&self.fetch_from, comparison);
        chart::Options {
            command: None,
            search_path: std::env::var_os("PATH"),
            folders: self.charts.clone(),
            fetch: self.fetch,
            hosts,
        }
    }
}

fn folder(given: &str) -> std::io::Result<PathBuf> {
    std::fs::read_dir(given).map(|_| given.into())
}

/// Everything that says which change to look at.
#[derive(Debug, Default, Args)]
#[command(about = None, long_about = None)]
pub struct ChangeOptions {
    /// Keep only the units that read something under these paths
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub base: BaseOptions,
    #[command(flatten)]
    pub head: HeadOptions,
    #[command(flatten)]
    pub fleet: FleetOptions,
    #[command(flatten)]
    pub builder: BuilderOptions,
}
