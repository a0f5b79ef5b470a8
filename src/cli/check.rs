//! `kcheck check`: the findings, in each format asked for.

use std::fs;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::ValueEnum;

use super::options::ChangeOptions;
use super::{Error, Settings, Status, host, output};
use crate::analysis;
use crate::outcome::{Finding, Severity, WaiverSource};
use crate::report::{self, Format};
use crate::waiver::{Target, Waiver};

const ALLOW_VARIABLE: &str = "KCHECK_ALLOW";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeOptions,
    /// Show the plan and the changed fields, after the findings
    #[arg(long, help_heading = "Result")]
    diff: bool,
    /// With --all, also report on folders that no cluster applies, rather than count those findings
    #[arg(long, help_heading = "Result")]
    unapplied: bool,
    /// The report on stdout
    #[arg(long, value_enum, default_value_t, help_heading = "Result")]
    format: Format,
    /// Write a further report from the same run; repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = further_report, help_heading = "Result")]
    report: Vec<(Format, PathBuf)>,
    /// Exit with 1 if a finding is this severe, or worse
    #[arg(long, value_name = "SEVERITY", value_enum, default_value_t, help_heading = "Result")]
    fail_on: FailOn,
    /// Waive a rule for this run, or for one object; repeatable; also in KCHECK_ALLOW
    #[arg(long, value_name = "RULE[:OBJECT]", value_delimiter = ',', help_heading = "Result")]
    allow: Vec<Target>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Note,
    Never,
}

impl FailOn {
    fn covers(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

pub fn run(args: Args) -> Result<Status, Error> {
    let allowed = args.allow.into_iter().chain(allowed_by_variable()?);
    let mut settings = Settings::of_change(&args.change)?;
    settings.config.options.diff = args.diff;
    let once = allowed.map(|target| Waiver::once(target, WaiverSource::CommandLine, None));
    let mut outcome = ManuallyDrop::new(settings.judge(once.collect())?);
    if settings.comparison.base.is_none() && args.change.paths.is_empty() && !args.unapplied {
        let is_aside = |found: &mut Finding| found.is_unapplied && found.severity < Severity::Error;
        outcome.unapplied = outcome.findings.extract_if(.., is_aside).collect();
    }
    analysis::merge(&mut outcome);

    let for_file = settings.report_options()?;
    output::print(report::findings(&outcome, args.format, &output::for_stdout(for_file.clone())))?;
    for (format, file) in &args.report {
        fs::write(file, report::findings(&outcome, *format, &for_file))
            .map_err(|error| Error(format!("cannot write {}: {error}", file.display())))?;
    }
    let fails = outcome.findings.iter().any(|finding| args.fail_on.covers(finding.severity));
    Ok(if fails { Status::Failed } else { Status::Passed })
}

fn allowed_by_variable() -> Result<Vec<Target>, Error> {
    let value = host::variable(ALLOW_VARIABLE).unwrap_or_default();
    let words =
        value.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    words
        .map(|word| word.parse().map_err(|bad| Error(format!("{ALLOW_VARIABLE}: {bad}"))))
        .collect()
}

fn further_report(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let (format, file) = parts.ok_or("write it like sarif=kcheck.sarif")?;
    let format = Format::from_str(format, false).map_err(|_| {
        let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let known: Vec<_> = known.map(|value| value.get_name().to_owned()).collect();
        format!("unknown format `{format}`. Use one of: {}.", known.join(", "))
    })?;
    Ok((format, file.into()))
}
