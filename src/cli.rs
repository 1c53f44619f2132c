//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand};
use jiff::civil::Time;
use jiff::{Span, SpanRelativeTo};

use crate::config::parse_amount;
use crate::plan::policy::Settings;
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
    infer_long_args = true,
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
        /// Exit 1 after a failed sweep or a week of put-off ones, or if the job has lost its binary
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
        policy: PolicyArgs,
    },
    /// Show or set Claude Code's own cleanup period
    Retention {
        /// Set cleanupPeriodDays in your settings.json (a preview unless --yes)
        #[arg(long, value_name = "DAYS", value_parser = period, allow_negative_numbers = true)]
        set: Option<u32>,
        /// Really set it
        #[arg(long, requires = "set")]
        yes: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
pub struct PlanArgs {
    /// Only this routine
    #[arg(long, value_name = "NAME")]
    pub routine: Option<String>,
    #[command(flatten)]
    pub policy: PolicyArgs,
}

#[derive(Args)]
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
    #[arg(long, value_name = "DURATION", value_parser = wait)]
    pub wait: Option<Wait>,
    /// Append all output to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    #[command(flatten)]
    pub plan: PlanArgs,
    /// Set by [`Cli::for_logging`]: what is wrong with the real command line.
    #[arg(skip)]
    pub usage_error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    For(Duration),
    Forever,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Policy", allow_negative_numbers = true)]
pub struct PolicyArgs {
    /// Keep the newest N runs of each routine [default: 10]
    #[arg(long, value_name = "N", value_parser = count)]
    keep: Option<usize>,
    /// Also keep one run a day, for N days that have a run
    #[arg(long, value_name = "N", value_parser = count)]
    keep_daily: Option<usize>,
    /// Also keep the newest N runs that failed or were cut off
    #[arg(long, value_name = "N", value_parser = count)]
    keep_failed: Option<usize>,
    /// Sweep only runs older than this: 7, 7d, 0.5
    #[arg(long, value_name = "DAYS", value_parser = days)]
    older_than: Option<f64>,
    /// Keep routines or session ids that match (repeatable)
    #[arg(long, value_name = "PATTERN")]
    whitelist: Vec<String>,
    /// Keep runs that were active this recently [default: 15]
    #[arg(long, value_name = "N", value_parser = minutes)]
    live_window_minutes: Option<f64>,
    /// Days in the trash; 0 deletes for good at once [default: 7]
    #[arg(long, value_name = "DAYS", value_parser = days)]
    undo_days: Option<f64>,
    /// Also sweep runs that a person took part in
    #[arg(long)]
    include_engaged: bool,
    /// Also sweep runs that have a damaged line
    #[arg(long)]
    include_unreadable: bool,
    /// Also sweep runs that you have restored
    #[arg(long)]
    include_restored: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true).args(["ids", "routine", "last"]))]
pub struct RestoreArgs {
    /// Session ids, or the start of each
    #[arg(value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub ids: Vec<String>,
    /// Every run of this routine
    #[arg(long, value_name = "NAME")]
    pub routine: Option<String>,
    /// Every run of the latest sweep
    #[arg(long)]
    pub last: bool,
}

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// Install the job (a preview unless --yes). Its policy comes from the config file
    Install {
        /// The local time of the nightly sweep
        #[arg(long, value_name = "HH:MM", default_value = DEFAULT_TIME, value_parser = time_of_day)]
        at: Time,
        /// The scheduler to use [default: this system's]
        #[arg(long, value_name = "SCHEDULER")]
        with: Option<Scheduler>,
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

impl Cli {
    /// Nobody sees the stderr of a cron line. If a `sweep --log` cannot be parsed, this keeps just
    /// enough of it to log and record the error.
    pub fn for_logging(
        error: &clap::Error,
        arguments: impl Iterator<Item = OsString>,
    ) -> Option<Cli> {
        let (mut arguments, mut kept) = (arguments, vec![OsString::new()]);
        while let Some(word) = arguments.next() {
            match word.to_string_lossy().split('=').collect::<Vec<_>>()[..] {
                ["--log" | "--claude-dir"] => kept.extend([word.clone(), arguments.next()?]),
                ["--log" | "--claude-dir", ..] | ["sweep" | "--yes" | "--dry-run"] => {
                    kept.push(word.clone())
                }
                _ => {}
            }
        }
        let mut cli = Cli::try_parse_from(kept).ok().filter(|_| error.use_stderr())?;
        let Command::Sweep(args @ SweepArgs { log: Some(_), .. }) = &mut cli.command else {
            return None;
        };
        let message = error.render().to_string();
        args.usage_error = Some(message.lines().next()?.trim_start_matches("error: ").to_owned());
        Some(cli)
    }
}

impl PolicyArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            keep: self.keep,
            keep_daily: self.keep_daily,
            keep_failed: self.keep_failed,
            older_than_days: self.older_than,
            live_window_minutes: self.live_window_minutes,
            undo_days: self.undo_days,
            include_engaged: self.include_engaged.then_some(true),
            include_unreadable: self.include_unreadable.then_some(true),
            include_restored: self.include_restored.then_some(true),
            whitelist: self.whitelist.clone(),
        }
    }
}

impl PlanArgs {
    /// The arguments that give this plan again, for a suggested command.
    pub fn words(&self) -> Vec<String> {
        fn valued(flag: &str, value: Option<impl ToString>) -> Vec<String> {
            match value.map(|value| value.to_string()) {
                Some(value) if value.starts_with('-') => vec![format!("{flag}={value}")],
                Some(value) => vec![flag.to_owned(), value],
                None => Vec::new(),
            }
        }
        let switch = |flag: &str, on: bool| Vec::from_iter(on.then(|| flag.to_owned()));
        let policy = &self.policy;
        [
            valued("--routine", self.routine.as_ref()),
            valued("--keep", policy.keep),
            valued("--keep-daily", policy.keep_daily),
            valued("--keep-failed", policy.keep_failed),
            valued("--older-than", policy.older_than),
            policy.whitelist.iter().flat_map(|it| valued("--whitelist", Some(it))).collect(),
            valued("--live-window-minutes", policy.live_window_minutes),
            valued("--undo-days", policy.undo_days),
            switch("--include-engaged", policy.include_engaged),
            switch("--include-unreadable", policy.include_unreadable),
            switch("--include-restored", policy.include_restored),
        ]
        .concat()
    }
}

type Parsed<T> = Result<T, &'static str>;

fn count(text: &str) -> Parsed<usize> {
    text.trim().parse().map_err(|_| "expected a whole number, 0 or more")
}

fn minutes(text: &str) -> Parsed<f64> {
    parse_amount(text.trim()).ok_or("expected a number of minutes, 0 or more")
}

fn days(text: &str) -> Parsed<f64> {
    let number = text.trim().strip_suffix(['d', 'D']).unwrap_or(text);
    parse_amount(number.trim()).ok_or("expected a number of days, 0 or more, like 7, 7d or 0.5")
}

fn period(text: &str) -> Parsed<u32> {
    let days = text.trim().parse().ok().filter(|&days| days > 0);
    days.ok_or("expected whole days, 1 or more (0 does not mean forever; 3650 is ten years)")
}

fn wait(text: &str) -> Parsed<Wait> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Wait::Forever);
    }
    let span = text.parse::<Span>().ok();
    let duration = span.and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let duration = duration.and_then(|duration| duration.try_into().ok());
    duration.map(Wait::For).ok_or("expected a duration like 90s, 30m or 8h, or forever")
}

fn time_of_day(text: &str) -> Parsed<Time> {
    let parts = text.split_once(':').filter(|(_, minute)| minute.len() == 2);
    let time = parts
        .and_then(|(hour, minute)| Time::new(hour.parse().ok()?, minute.parse().ok()?, 0, 0).ok());
    time.ok_or("expected a time on the 24-hour clock, like 03:05")
}
