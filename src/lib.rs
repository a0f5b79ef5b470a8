//! kcheck tells you, before a merge and without a cluster, what a change to a GitOps repository
//! will do. The command line is the interface; `docs/architecture.md` maps the modules.

// Data flows down this list, and imports point up it.
#[cfg(test)]
mod property;

mod text;

mod limits;

mod go;

mod repo;

mod yaml;

mod template;

mod program;

mod chart;

mod kube;

mod catalog;

mod kustomize;

mod fleet;

mod secret;

mod outcome;

mod plan;

mod rules;

mod deploy;

mod analysis;

mod waiver;

mod report;

mod cli;

pub use cli::main;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;
