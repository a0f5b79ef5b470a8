//! `kcheck plan`: what each cluster will create, update, recreate, delete or orphan.

use std::mem::ManuallyDrop;

use super::options::ChangeOptions;
use super::{Error, Settings, Status, output};
use crate::analysis;
use crate::report::{self, PlanFormat};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeOptions,
    /// Show the changed fields of each object
    #[arg(long, help_heading = "Result")]
    diff: bool,
    /// The report on stdout
    #[arg(long, value_enum, default_value_t, help_heading = "Result")]
    format: PlanFormat,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let mut settings = Settings::of_change(&args.change)?;
    settings.config.options.diff = args.diff;
    let mut outcome = ManuallyDrop::new(settings.judge(Vec::new())?);
    analysis::merge(&mut outcome);
    let options = output::for_stdout(settings.report_options()?);
    output::print(report::plan(&outcome, args.format, &options))?;
    Ok(Status::Passed)
}
