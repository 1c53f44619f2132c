//! The command line. Each subcommand has one file, or one folder, with its flags, its steps, its
//! text and its JSON. `invocation.rs` and `context.rs` hold what they all start from.

mod cleanup_threat;
mod context;
mod explain;
mod flags;
mod invocation;
mod keep;
mod parse;
mod policy;
mod restore;
mod retention;
mod runs;
mod scan;
mod schedule;
mod show;
mod stats;
mod status;
mod sweep;
mod trash;

use anyhow::Result;
use clap::{Parser, Subcommand};

pub use self::invocation::{Global, Invocation};
pub use self::parse::{definition, parse};
pub use self::sweep::UsageError;
use crate::sys::exit::Exit;
use crate::ui::console::PROGRAM;

const EXAMPLES: &str = "\
Examples:
  routine-sweeper scan                    See what has piled up
  routine-sweeper sweep --yes             Sweep, with 7 days to undo it
  routine-sweeper schedule install --yes  Sweep by itself from now on
  routine-sweeper runs --failed           Find runs, swept ones too
  routine-sweeper policy set --keep 5     Preview keeping 5 runs a routine";

const EXIT_CODES: &str = "\
Exit codes:
  0  Done
  1  A run failed or was held back; the others went ahead
  2  Bad usage or config
  3  The desktop app is running, and in the way of a sweep
  4  Another sweep, restore or purge is at work";

/// Prunes the sessions that Claude Code's routines leave behind.
#[derive(Parser)]
#[command(name = "routine-sweeper", version, args_override_self = true, max_term_width = 100)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n\n{EXIT_CODES}"))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the routines and their runs (the default)
    Scan(flags::PlanArgs),
    /// Move old runs to the trash (a preview unless --yes)
    Sweep(sweep::SweepArgs),
    /// Show the folders, the policy, and whether sweeping works
    Status(status::StatusArgs),
    /// Sweep by itself, nightly and at login or boot
    #[command(subcommand)]
    Schedule(schedule::ScheduleCommand),
    /// List runs, swept ones too, with what each said
    Runs(runs::RunsArgs),
    /// Print what a run said and how it ended
    Show(show::ShowArgs),
    /// Add up each routine's runs, failures, tokens and cost
    Stats(stats::StatsArgs),
    /// Show or change what is kept of each routine
    Policy(policy::PolicyArgs),
    /// Keep single runs for good, list those, or let them go again
    Keep(keep::KeepArgs),
    /// Bring swept runs back from the trash
    Restore(restore::RestoreArgs),
    /// List what can be restored, or empty the trash
    Trash(trash::TrashArgs),
    /// Say why a session stays or goes
    Explain(explain::ExplainArgs),
    /// Show or set Claude Code's own cleanup period
    Retention(retention::RetentionArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run(invocation: &Invocation, command: Option<&Command>) -> Result<Exit> {
    let Some(command) = command else { return scan::run_bare(invocation) };
    if command.writes() {
        invocation.refuse_root_in_anothers_folder()?;
    }
    match command {
        Command::Scan(args) => scan::run(invocation, args),
        Command::Sweep(args) => sweep::run(invocation, args),
        Command::Status(args) => status::run(invocation, args),
        Command::Schedule(command) => schedule::run(invocation, command),
        Command::Runs(args) => runs::run(invocation, args),
        Command::Show(args) => show::run(invocation, args),
        Command::Stats(args) => stats::run(invocation, args),
        Command::Policy(args) => policy::run(invocation, args),
        Command::Keep(args) => keep::run(invocation, args),
        Command::Restore(args) => restore::run(invocation, args),
        Command::Trash(args) => trash::run(invocation, args),
        Command::Explain(args) => explain::run(invocation, args),
        Command::Retention(args) => retention::run(invocation, args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut definition(), PROGRAM, &mut script);
            invocation.console.verbatim(&script);
            Ok(Exit::Done)
        }
    }
}

impl Command {
    /// Whether it creates or changes any file.
    fn writes(&self) -> bool {
        match self {
            Command::Sweep(args) => args.is_for_real() || args.log.is_some(),
            Command::Schedule(command) => command.is_for_real(),
            Command::Stats(args) => args.export_usage.is_some(),
            Command::Policy(args) => args.is_for_real(),
            Command::Keep(args) => !args.ids.is_empty(),
            Command::Restore(args) => !args.dry_run,
            Command::Trash(args) => args.yes,
            Command::Retention(args) => args.yes,
            Command::Scan(_)
            | Command::Status(_)
            | Command::Runs(_)
            | Command::Show(_)
            | Command::Explain(_)
            | Command::Completions { .. } => false,
        }
    }
}
