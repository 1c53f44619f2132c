//! One short file per subcommand. Each wires `scan`, `plan`, `execute`, `diagnose` and `report`
//! together, and decides nothing itself.

mod checkup;
pub mod cli;
mod context;
mod explain;
mod keep;
mod policy;
mod record;
mod restore;
mod retention;
mod runs;
mod scan;
mod schedule;
mod setup;
mod status;
mod sweep;
mod trash;
mod wait;

use anyhow::Result;

use self::cli::Command;
pub use self::context::Context;
pub use self::sweep::report_usage_failure;
use crate::sys::exit::Exit;

pub fn run(context: &Context, command: &Command) -> Result<Exit> {
    if command.writes() {
        context.refuse_root_in_anothers_folder()?;
    }
    match command {
        Command::Scan(args) => scan::run(context, args),
        Command::Sweep(args) => sweep::run(context, args),
        Command::Status { check, cowork } => status::run(context, *check, &cowork.settings()),
        Command::Schedule(command) => schedule::run(context, command),
        Command::Runs(args) => runs::list(context, args),
        Command::Show { id, cowork } => runs::show(context, id, cowork),
        Command::Stats(args) => runs::stats(context, args),
        Command::Policy { change: None } => policy::show(context),
        Command::Policy { change: Some(change) } => policy::change(context, change),
        Command::Keep { ids, cowork } => keep::run(context, ids, &cowork.settings()),
        Command::Restore(args) => restore::run(context, args),
        Command::Trash { empty, yes } => trash::run(context, *empty, *yes),
        Command::Explain { id, policy } => explain::run(context, id, policy),
        Command::Retention { set, yes } => retention::run(context, *set, *yes),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut cli::definition(), "routine-sweeper", &mut script);
            context.console.verbatim(&script);
            Ok(Exit::Done)
        }
    }
}
