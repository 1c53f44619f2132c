//! The command line.

mod policy_flags;
pub mod usage;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand};
use jiff::civil::Time;

use self::policy_flags::flag_and_value;
use crate::plan::policy::Settings;
use crate::plan::restore::Wanted;
use crate::state::job::Scheduler;

pub const DEFAULT_TIME: &str = "03:05";
const AFTER_HELP: &str = "\
Examples:
  routine-sweeper scan                    See what has piled up
  routine-sweeper sweep --keep 5          Preview keeping 5 runs a routine
  routine-sweeper sweep --yes             Sweep, with 7 days to undo it
  routine-sweeper restore --last          Undo the latest sweep
  routine-sweeper schedule install --yes  Sweep by itself from now on

Exit codes:
  0  Done
  1  A run failed or was held back; the others went ahead
  2  Bad usage or config
  3  The desktop app is running, and in the way of a sweep
  4  Another sweep, restore or purge is at work";

/// Prunes the sessions that Claude Code's routines leave behind.
#[derive(Parser)]
#[command(
    name = "routine-sweeper",
    version,
    after_help = AFTER_HELP,
    args_override_self = true,
    max_term_width = 100
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The Claude folder [default: $CLAUDE_CONFIG_DIR or ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    pub claude_dir: Option<PathBuf>,
    /// Use this data dir of the desktop app (repeatable)
    #[arg(long, global = true, value_name = "DIR")]
    pub desktop_dir: Vec<PathBuf>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Show long lists in full
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the routines and their runs
    Scan(PlanArgs),
    /// Move old runs to the trash (a preview unless --yes)
    Sweep(SweepArgs),
    /// Show the folders, the policy, and whether sweeping works
    Status {
        /// Print only the faults, and exit 1 if there are any
        #[arg(long)]
        check: bool,
    },
    /// Sweep by itself, nightly and at login or boot
    #[command(subcommand)]
    Schedule(ScheduleCommand),
    /// Bring swept runs back from the trash
    Restore(RestoreArgs),
    /// List what can be restored, or empty the trash
    Trash {
        /// Delete everything in the trash for good (a preview unless --yes)
        #[arg(long)]
        empty: bool,
        /// Really empty it
        #[arg(long, requires = "empty")]
        yes: bool,
    },
    /// Say why a session stays or goes
    Explain {
        /// A session's id, its id in the app, or the start of either
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        id: String,
        #[command(flatten)]
        policy: Settings,
    },
    /// Show or set Claude Code's own cleanup period
    Retention {
        /// Set cleanupPeriodDays in your settings.json (a preview unless --yes)
        #[arg(long, value_name = "DAYS", value_parser = values::cleanup_period, allow_negative_numbers = true)]
        set: Option<u32>,
        /// Really set it
        #[arg(long, requires = "set")]
        yes: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Debug, Default)]
pub struct PlanArgs {
    /// Only this routine (repeatable)
    #[arg(long, value_name = "NAME")]
    pub routine: Vec<String>,
    #[command(flatten)]
    pub policy: Settings,
}

#[derive(Args, Debug)]
pub struct SweepArgs {
    /// Really sweep
    #[arg(long)]
    pub yes: bool,
    /// Only preview, even with --yes
    #[arg(long)]
    pub dry_run: bool,
    /// Sweep even though the desktop app is running
    #[arg(long)]
    pub force: bool,
    /// Wait this long for the app to quit: 90s, 8h, forever
    #[arg(long, value_name = "DURATION", value_parser = values::wait)]
    pub wait: Option<Wait>,
    /// Append all output to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Show a desktop notification when something needs your attention
    #[arg(long)]
    pub notify: bool,
    #[command(flatten)]
    pub plan: PlanArgs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    For(Duration),
    Forever,
}

#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true).args(["ids", "routine", "last"]))]
pub struct RestoreArgs {
    /// Session ids, or the start of each
    #[arg(value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub ids: Vec<String>,
    /// Every run of this routine (repeatable)
    #[arg(long, value_name = "NAME")]
    pub routine: Vec<String>,
    /// Every run of the latest sweep
    #[arg(long)]
    pub last: bool,
    /// Do not protect them from later sweeps
    #[arg(long)]
    pub no_keep: bool,
    /// Only list what would come back
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// Install the job (a preview unless --yes). Its policy comes from the config file
    Install {
        /// The local time of the nightly sweep
        #[arg(long, value_name = "HH:MM", default_value = DEFAULT_TIME, value_parser = values::time_of_day)]
        at: Time,
        /// The scheduler to use [default: this system's]
        #[arg(long, value_name = "SCHEDULER")]
        with: Option<Scheduler>,
        /// Do not show desktop notifications
        #[arg(long)]
        no_notify: bool,
        /// Really install it
        #[arg(long)]
        yes: bool,
    },
    /// Show the installed job
    Show,
    /// Remove the job and end its waiting sweep (a preview unless --yes)
    Remove {
        /// Really remove it
        #[arg(long)]
        yes: bool,
    },
}

impl SweepArgs {
    pub fn is_for_real(&self) -> bool {
        self.yes && !self.dry_run
    }

    /// Whether it is run as the installed job runs it.
    pub fn is_job(&self) -> bool {
        self.wait == Some(Wait::Forever) && self.plan.routine.is_empty()
    }
}

impl PlanArgs {
    /// The arguments that give this plan again, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let routines = self.routine.iter().flat_map(|name| flag_and_value("routine", name));
        routines.chain(policy_flags::to_arguments(&self.policy)).collect()
    }
}

impl RestoreArgs {
    pub fn wanted(&self) -> Wanted<'_> {
        if self.last {
            Wanted::LatestSweep
        } else if self.routine.is_empty() {
            Wanted::Ids(&self.ids)
        } else {
            Wanted::Routines(&self.routine)
        }
    }
}

impl Command {
    /// Whether it creates or changes any file.
    pub fn writes(&self) -> bool {
        match self {
            Command::Sweep(args) => args.is_for_real() || args.log.is_some(),
            Command::Restore(args) => !args.dry_run,
            Command::Trash { yes, .. }
            | Command::Retention { yes, .. }
            | Command::Schedule(
                ScheduleCommand::Install { yes, .. } | ScheduleCommand::Remove { yes },
            ) => *yes,
            Command::Scan(_)
            | Command::Status { .. }
            | Command::Explain { .. }
            | Command::Schedule(ScheduleCommand::Show)
            | Command::Completions { .. } => false,
        }
    }
}
