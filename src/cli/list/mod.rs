//! `kcheck list`: the clusters and units found.

mod json;
mod tree;

use super::{Error, Status, output};
use crate::analysis::{self, Options};
use crate::kustomize::Documents;
use crate::repo::{Comparison, Tree};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(comparison: &Comparison, options: &Options, format: Format) -> Result<Status, Error> {
    let documents = Documents::default();
    let fleet = output::with_progress(&options.fleet.helm, || {
        analysis::head_fleet(&comparison.head, &documents, &options.fleet)
    })?;
    output::print(match format {
        Format::Human => tree::draw(&fleet, comparison.head.files()),
        Format::Json => json::write(&fleet),
    })?;
    Ok(Status::Passed)
}
