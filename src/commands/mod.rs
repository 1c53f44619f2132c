//! One short file per subcommand. Each wires `scan`, `plan`, `execute` and `report` together.

mod attempt;
mod context;
mod explain;
mod ids;
mod restore;
mod retention;
mod scan;
mod schedule;
mod status;
mod sweep;
mod tidy;
mod trash;
mod wait;

use anyhow::{Context as _, Result};
use clap::CommandFactory;

use self::context::Context;
use crate::cli::usage::UsageFailure;
use crate::cli::{Cli, Command};
use crate::environment::Environment;
use crate::exit::Exit;
use crate::report::console::Console;

/// `environment` is `None` where there is no home folder.
pub fn run(cli: &Cli, environment: Option<Environment>, console: &Console) -> Result<Exit> {
    let context = || {
        Context::new(
            &cli.global,
            environment.context("cannot find the home folder; set HOME")?,
            console,
        )
    };
    match &cli.command {
        Command::Scan(args) => scan::run(&context()?, args),
        Command::Sweep(args) => sweep::run(&context()?, args),
        Command::Status { check } => status::run(&context()?, *check),
        Command::Schedule(command) => schedule::run(&context()?, command),
        Command::Restore(args) => restore::run(&context()?, args),
        Command::Trash { empty, yes } => trash::run(&context()?, *empty, *yes),
        Command::Explain { id, policy } => explain::run(&context()?, id, policy),
        Command::Retention { set, yes } => retention::run(&context()?, *set, *yes),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "routine-sweeper", &mut script);
            console.verbatim(&script);
            Ok(Exit::Done)
        }
    }
}

pub fn report_usage_failure(
    failure: &UsageFailure,
    environment: Option<Environment>,
    console: &Console,
) -> Result<Exit> {
    let environment = environment.context("cannot find the home folder; set HOME")?;
    sweep::report_usage_failure(&Context::new(&failure.global, environment, console)?, failure)
}
