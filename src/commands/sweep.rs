//! `sweep --yes`: one attempt, or with `--wait` as many as it takes.

use std::path::Path;

use anyhow::Result;

use super::cli::SweepArgs;
use super::cli::usage::UsageFailure;
use super::context::Context;
use super::setup::Setup;
use super::wait::{Waited, Waiting};
use super::{checkup, record};
use crate::job::diagnose::Finding;
use crate::job::diagnose::outcome::{Attempt, NextStep, Tally};
use crate::job::last_sweep::Scope;
use crate::job::own_files;
use crate::scan::{EarlierReads, Options};
use crate::sys::exit::Exit;
use crate::sys::lock::Lock;
use crate::trash::app_guard::AppGuard;
use crate::trash::contents;
use crate::trash::move_in::Sweeper;
use crate::trash::tidy::tidy;
use crate::ui;
use crate::ui::sweep::SweepReport;

pub fn run(context: &Context, args: &SweepArgs) -> Result<Exit> {
    if !args.is_for_real() {
        open_log(context, args.log.as_deref())?;
        return super::scan::preview_sweep(context, &args.plan, args.force);
    }
    context.console.date_sentences();
    let result = open_log(context, args.log.as_deref()).and_then(|()| until_done(context, args));
    result.inspect_err(|error| {
        let fault = record::error(context, error, args.plan.scope(), args.is_job());
        if args.notify {
            record::notify(context, fault.as_slice());
        }
    })
}

fn until_done(context: &Context, args: &SweepArgs) -> Result<Exit> {
    let read_setup = || Setup::read(context, &args.plan.policy, &args.plan.routine);
    if !context.claude_dir.exists() && !read_setup()?.with_cowork {
        let why = Finding::NoClaudeFolder(context.claude_dir.clone());
        ui::sweep::ended_early(context.console, &context.claude_dir, why, &Tally::default());
        return Ok(Exit::Done);
    }
    let mut sweep = Sweep {
        context,
        args,
        waiting: Waiting::begin(context, args)?,
        memory: args.wait.map(|_| EarlierReads::default()),
        tally: Tally::default(),
    };
    loop {
        let lock = sweep.waiting.lock()?;
        let mut setup = read_setup()?;
        let waited = match sweep.attempt(lock, &mut setup)? {
            NextStep::Exit(exit) => return Ok(exit),
            NextStep::Wait { app, next_expiry } => {
                sweep.waiting.for_app(&setup.folders, app, next_expiry)?
            }
        };
        if let Waited::GiveUp(why) = waited {
            ui::sweep::ended_early(context.console, &context.claude_dir, why, &sweep.tally);
            return Ok(Exit::Done);
        }
    }
}

/// What lasts from one attempt to the next.
struct Sweep<'a> {
    context: &'a Context<'a>,
    args: &'a SweepArgs,
    waiting: Waiting<'a>,
    memory: Option<EarlierReads>,
    tally: Tally,
}

impl Sweep<'_> {
    fn attempt(&mut self, lock: Lock, setup: &mut Setup) -> Result<NextStep> {
        let Sweep { context, args, .. } = *self;
        let console = context.console;
        let folders = &setup.folders.clone();

        // Look.
        let guard = AppGuard::look(folders, args.force, self.waiting.workers)?;

        // Tidy.
        let tidied = console.with_progress("Purging", |progress| tidy(&lock, folders, progress));
        ui::findings::not_done(console, "failed", tidied.failures());
        self.tally.add_tidied(&tidied);

        // Scan.
        let options = Options { earlier_reads: self.memory.as_ref(), ..Options::default() };
        let (scan, registry) = setup.scan_with(context, &options)?;

        // Plan.
        let plan = setup.plan(&scan)?;

        // Sweep.
        let swept = console.with_progress("Sweeping", |progress| {
            let sweeper = Sweeper {
                lock: &lock,
                folders,
                guard: &guard,
                purge: tidied.purge,
                registry,
                lists: &scan.lists,
                progress,
                announce: &mut ui::sweep::announcer(console, &plan, &folders.claude),
            };
            sweeper.sweep(&plan)
        })?;
        self.tally.add_swept(&swept);

        // Record.
        let mut findings = checkup::after_sweep(setup, &scan, &plan, &tidied, &swept, &guard);
        // Measuring can mean reading gigabytes, which a job would do for nobody.
        if !args.is_unattended() {
            findings.extend(checkup::cowork_left_alone(setup, &scan, &plan));
        }
        let attempt = Attempt { tidied: &tidied, plan: &plan, swept: &swept, findings: &findings };
        let outcome = attempt.outcome(self.waiting.if_app_runs());
        let report = SweepReport { console, attempt: &attempt, outcome: &outcome, wait: args.wait };
        let was_recorded = record::attempt(context, args, &outcome, &tidied, report.message());
        drop(lock);

        // Report.
        let still_due = plan.due().count() - swept.runs.len();
        let health_faults = checkup::health(context).faults(&findings, still_due);
        report.show(&health_faults);
        findings.extend(health_faults);
        if args.notify {
            let past = checkup::past(context, &scan, &contents::read(&context.own()));
            findings.extend(checkup::failing(setup, &scan, &past));
            record::notify(context, &findings);
        }
        let next_step = outcome.next_step(&self.tally, was_recorded);
        if let NextStep::Exit(_) = next_step {
            ui::sweep::document(console, &context.claude_dir, &plan, &findings, &self.tally);
        }
        Ok(next_step)
    }
}

pub fn report_usage_failure(context: &Context, failure: &UsageFailure) -> Result<Exit> {
    context.refuse_root_in_anothers_folder()?;
    let error = Exit::Usage.because(&failure.message);
    if failure.was_for_real {
        context.console.date_sentences();
        let fault = record::error(context, &error, Scope::default(), false);
        if failure.notify {
            record::notify(context, fault.as_slice());
        }
    }
    open_log(context, Some(&failure.log))?;
    Err(error)
}

fn open_log(context: &Context, path: Option<&Path>) -> Result<()> {
    if let Some(path) = path {
        context.console.log_to(own_files::open_log(&context.environment.expand_home(path))?);
    }
    Ok(())
}
