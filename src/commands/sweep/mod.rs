//! `sweep`: a preview, or with `--yes` one attempt to sweep, or with `--wait` as many as it takes.

mod attempt;
mod notify;
mod preview;
mod report;
mod screen;
mod tally;
mod usage_error;
mod wait;

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use self::attempt::{Attempt, Inputs};
use self::tally::Tally;
pub use self::usage_error::UsageError;
use self::wait::{Waited, Waiting};
use super::Invocation;
use super::context::Context;
use super::flags::{self, PlanArgs, values};
use crate::job::last_sweep::{self, Scope, SweepResult};
use crate::scan::EarlierReads;
use crate::sys::disk;
use crate::sys::exit::Exit;
use crate::sys::lock::Lock;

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

/// How long to wait for the app to quit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    For(Duration),
    Forever,
}

impl SweepArgs {
    pub fn is_for_real(&self) -> bool {
        self.yes && !self.dry_run
    }

    /// Whether its output is likely to go unread.
    pub fn is_unattended(&self) -> bool {
        self.wait.is_some() || self.log.is_some()
    }

    /// Whether it is run as the installed job runs it.
    pub fn is_job(&self) -> bool {
        self.wait == Some(Wait::Forever) && self.plan.routine.is_empty()
    }

    fn scope(&self) -> Scope {
        Scope {
            routines: self.plan.routine.iter().cloned().collect(),
            policy_flags: flags::policy::to_arguments(&self.plan.policy),
        }
    }
}

pub fn run(invocation: &Invocation, args: &SweepArgs) -> Result<Exit> {
    if !args.is_for_real() {
        open_log(invocation, args)?;
        return preview::run(invocation, args);
    }
    let mut sweep = Sweep::new(invocation, args);
    Ok(sweep.until_done().unwrap_or_else(|error| sweep.fail(error)))
}

fn open_log(invocation: &Invocation, args: &SweepArgs) -> Result<()> {
    if let Some(path) = &args.log {
        invocation.console.log_to(disk::open_log(&invocation.environment.expand_home(path))?);
    }
    Ok(())
}

/// One `sweep --yes`, over all its attempts.
struct Sweep<'a> {
    invocation: &'a Invocation<'a>,
    args: &'a SweepArgs,
    tally: Tally,
}

impl<'a> Sweep<'a> {
    fn new(invocation: &'a Invocation, args: &'a SweepArgs) -> Self {
        invocation.console.date_sentences();
        Sweep { invocation, args, tally: Tally::default() }
    }

    /// Makes attempts until one is the last. An error here has come before an attempt could begin.
    fn until_done(&mut self) -> Result<Exit> {
        let Sweep { invocation, args, .. } = *self;
        open_log(invocation, args)?;
        invocation.check_folders()?;
        // Taking the lock would create the folder. Someone who uses only Cowork needs it all the
        // same.
        if !invocation.claude_dir.exists() && args.plan.policy.include_cowork != Some(true) {
            let folder = invocation.claude_dir.display();
            return Ok(self.end_early(&format!("Nothing to sweep: no sessions in {folder} yet.")));
        }

        let mut waiting = Waiting::begin(invocation, args)?;
        let command_id = format!("{:016x}", std::hash::RandomState::new().hash_one(()));
        let earlier_reads = args.wait.map(|_| EarlierReads::default());
        loop {
            let lock = waiting.lock()?;
            let mut context = Context::read(invocation)?;
            let (app, next_expiry) = {
                let scan = OnceCell::new();
                let inputs = Inputs {
                    context: &context,
                    lock: &lock,
                    args,
                    waiting: &waiting,
                    command_id: &command_id,
                    earlier_reads: earlier_reads.as_ref(),
                };
                let mut attempt = Attempt::make(&inputs, &scan);
                if let (SweepResult::Waiting, Some(app)) =
                    (attempt.ending, &attempt.swept.stopped_by)
                {
                    context.folders.environment.hurry = Some(waiting.hurry(&context.folders, app));
                }
                let exit = self.conclude(&mut attempt, Ok(Some(lock)), Some(&context));
                match (attempt.ending, &attempt.swept.stopped_by) {
                    (SweepResult::Waiting, Some(app)) => (app.clone(), attempt.next_expiry()),
                    _ => return Ok(exit),
                }
            };
            if let Waited::GiveUp(why) = waiting.for_app(&context.folders, app, next_expiry)? {
                return Ok(self.end_early(why));
            }
        }
    }

    /// Ends with an error that came before an attempt, in the way that a failed attempt ends.
    fn fail(&mut self, error: anyhow::Error) -> Exit {
        let is_recordable = self.invocation.claude_dir.is_dir() && Exit::of(&error) != Exit::Locked;
        let lock = if is_recordable { Lock::take(&self.invocation.own()) } else { Ok(None) };
        self.conclude(&mut Attempt::failed(error), lock, None)
    }

    /// Records an attempt under the lock, then prints it and sends its notifications. Every attempt
    /// ends here. Returns the exit code that follows, if it is the last.
    fn conclude(
        &mut self,
        attempt: &mut Attempt,
        lock: Result<Option<Lock>>,
        context: Option<&Context>,
    ) -> Exit {
        let Sweep { invocation, args, .. } = *self;
        let record = attempt.record(invocation, args);
        let recorded = lock.and_then(|lock| match lock {
            Some(lock) => last_sweep::record(&lock, &invocation.own(), record.clone()),
            None => Ok(()),
        });
        if let Err(error) = &recorded {
            invocation.console.warn(format_args!("warning: {error:#}"));
        }

        self.tally.add(attempt);
        if let Some(context) = context.filter(|_| attempt.error.is_none()) {
            attempt.findings.job_faults =
                context.health().faults(attempt.findings.faults(), attempt.still_due());
        }
        report::attempt(invocation, args, attempt, &self.tally);
        if args.notify {
            notify::send(invocation, context, attempt, &record);
        }

        match (&attempt.error, attempt.ending) {
            (Some(error), _) => Exit::of(error),
            (None, SweepResult::Refused) => Exit::AppRunning,
            // A sweep that could not be recorded has failed, as `status` would not know of it.
            (None, _) => Exit::Done.or_failed(
                record.failure_subject.is_some() || self.tally.has_failures() || recorded.is_err(),
            ),
        }
    }

    /// Ends with no further attempt, for the reason in this sentence.
    fn end_early(&self, why: &str) -> Exit {
        report::early_end(self.invocation, why, &self.tally);
        Exit::Done
    }
}
