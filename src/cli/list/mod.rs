//! `kcheck list`: the clusters and units found.

mod json;
mod tree;

use super::{Error, Status, output};
use crate::analysis::{self, Options, Wanted};
use crate::kustomize::Documents;
use crate::repo::{Comparison, Tree};
use crate::secret::Secrets;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(comparison: &Comparison, options: &Options, format: Format) -> Result<Status, Error> {
    let documents = Documents::default();
    let fleet = output::with_progress(&options.fleet.helm, || {
        analysis::head_fleet(&comparison.head, &documents, &options.fleet, Wanted::ToList)
    })?;
    let files = comparison.head.files();
    let secrets = Secrets::of([&fleet].into_iter(), files);
    output::print(match format {
        Format::Human => tree::draw(&fleet, files, &secrets),
        Format::Json => json::write(&fleet, &secrets),
    })?;
    Ok(Status::Passed)
}
