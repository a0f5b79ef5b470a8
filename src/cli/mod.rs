//! Flags, `.kcheck.yaml` and the CI environment to one set of settings; one file for each command.

#![allow(clippy::disallowed_methods, reason = "the environment is resolved here")]

mod args;
mod build;
mod build_unit;
mod catalogs;
mod check;
mod ci_base;
mod completions;
mod config;
mod exit;
mod explain;
mod host;
mod judge;
mod list;
mod options;
mod output;
mod paths;
mod permitted_hosts;
mod plan;
mod range;
mod settings;

use std::process::ExitCode;

use args::{Cli, Command};
use exit::{Error, Status};
use settings::Settings;

pub fn main() -> ExitCode {
    let cli = Cli::from_command_line();
    exit::conclude(|| run(cli.command.unwrap_or(Command::Check(cli.check))))
}

fn run(command: Command) -> Result<Status, Error> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Build(args) => match args
            .flux
            .as_ref()
            .map(|name| ("--flux ", name))
            .or(args.argo.as_ref().map(|name| ("--argo ", name)))
        {
            None => build::run(&args.kustomize),
            Some((option, name)) => {
                let settings = Settings::of_head(&args.head, &args.fleet, &args.kustomize.builder)?;
                build_unit::run(option, name, settings.comparison, &settings.config.options)
            }
        },
        Command::List(args) => {
            let settings = Settings::of_head(&args.head, &args.fleet, &args.builder)?;
            list::run(settings.comparison, &settings.config.options, args.format)
        }
        Command::CiBase(args) => ci_base::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}
