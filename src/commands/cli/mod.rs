//! The command line.

mod meaning;
mod parse;
mod policy_flags;
pub mod usage;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Parser, Subcommand};
use jiff::civil::Time;

pub use self::meaning::job_flags;
pub use self::parse::{definition, parse};
use crate::config::edit::Unset;
use crate::job::installed::Scheduler;
use crate::plan::policy::Settings;
use crate::runs::filter::{Day, Since};

const DEFAULT_TIME: &str = "03:05";
const GLOBAL_HEADING: &str = "Global options";
const AFTER_HELP: &str = "\
Examples:
  routine-sweeper scan                    See what has piled up
  routine-sweeper sweep --yes             Sweep, with 7 days to undo it
  routine-sweeper schedule install --yes  Sweep by itself from now on
  routine-sweeper runs --failed           Find runs, swept ones too
  routine-sweeper policy set --keep 5     Preview keeping 5 runs a routine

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
#[command(next_help_heading = GLOBAL_HEADING)]
pub struct Global {
    /// The Claude folder [default: $CLAUDE_CONFIG_DIR or ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    pub claude_dir: Option<PathBuf>,
    #[arg(skip)]
    pub desktop_dirs: Vec<PathBuf>,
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
        #[command(flatten)]
        cowork: CoworkArg,
    },
    /// Sweep by itself, nightly and at login or boot
    #[command(subcommand)]
    Schedule(ScheduleCommand),
    /// List runs, swept ones too, with what each said
    Runs(RunsArgs),
    /// Print what a run said and how it ended
    Show {
        /// A run's id, or the start of it
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        id: String,
        #[command(flatten)]
        cowork: CoworkArg,
    },
    /// Add up each routine's runs, failures, tokens and cost
    Stats(StatsArgs),
    /// Show or change what is kept of each routine
    Policy {
        #[command(subcommand)]
        change: Option<PolicyCommand>,
    },
    /// Keep these runs for good, by adding them to the whitelist
    Keep {
        /// Runs' ids, or the start of each
        #[arg(value_name = "ID", required = true, value_parser = NonEmptyStringValueParser::new())]
        ids: Vec<String>,
        #[command(flatten)]
        cowork: CoworkArg,
    },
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
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        id: String,
        #[command(flatten)]
        policy: Settings,
    },
    /// Show or set Claude Code's own cleanup period
    Retention {
        /// Set cleanupPeriodDays in your settings.json (a preview unless --yes)
        #[arg(long, value_name = "DAYS", allow_negative_numbers = true)]
        #[arg(value_parser = values::cleanup_period)]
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
    #[arg(long, hide_short_help = true)]
    pub dry_run: bool,
    /// Sweep even though the desktop app is running
    #[arg(long, hide_short_help = true)]
    pub force: bool,
    /// Wait this long for the app to quit: 90s, 8h, forever
    #[arg(long, value_name = "DURATION", value_parser = values::wait)]
    pub wait: Option<Wait>,
    /// Append all output to this file
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub log: Option<PathBuf>,
    /// Show a desktop notification when something needs your attention
    #[arg(long, hide_short_help = true)]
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
    #[arg(value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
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

#[derive(Args)]
pub struct RunsArgs {
    #[command(flatten)]
    pub range: RangeArgs,
    /// Only runs of this day: 2027-01-31, today, yesterday
    #[arg(long, value_name = "DATE", value_parser = values::day)]
    pub on: Option<Day>,
    /// Only runs that did not finish
    #[arg(long)]
    pub failed: bool,
    /// Only runs whose closing answer has this text, in any case
    #[arg(long, value_name = "TEXT")]
    pub grep: Option<String>,
}

#[derive(Args)]
pub struct StatsArgs {
    #[command(flatten)]
    pub range: RangeArgs,
    /// Write the usage of all swept runs into this folder, for tools such as ccusage
    #[arg(long, value_name = "DIR", conflicts_with_all = ["routine", "since"])]
    pub export_usage: Option<PathBuf>,
}

#[derive(Args)]
pub struct CoworkArg {
    /// Also read the runs of Cowork's scheduled tasks
    #[arg(long, hide_short_help = true)]
    pub include_cowork: bool,
}

#[derive(Args)]
pub struct RangeArgs {
    /// Only this routine (repeatable)
    #[arg(long, value_name = "NAME")]
    pub routine: Vec<String>,
    /// Only runs since this date, or of at most this age: 2027-01-31, 12h, 2w
    #[arg(long, value_name = "WHEN", value_parser = values::since)]
    pub since: Option<Since>,
    #[command(flatten)]
    pub cowork: CoworkArg,
}

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Put settings into the config (a preview unless --yes)
    Set {
        #[command(flatten)]
        target: PolicyTarget,
        #[command(flatten)]
        settings: Settings,
    },
    /// Take settings, or a routine's whole section, out of the config (a preview unless --yes)
    Unset {
        #[command(flatten)]
        target: PolicyTarget,
        #[command(flatten)]
        unset: Unset,
    },
}

#[derive(Args)]
pub struct PolicyTarget {
    /// A routine's name, or a pattern [default: all routines]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub routine: Option<String>,
    /// Really change the config
    #[arg(long)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// Install the job (a preview unless --yes). Its policy comes from the config file
    Install {
        /// The local time of the nightly sweep
        #[arg(long, value_name = "HH:MM", default_value = DEFAULT_TIME)]
        #[arg(value_parser = values::time_of_day)]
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
