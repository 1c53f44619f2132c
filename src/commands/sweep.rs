//! `sweep`: one attempt, or with `--wait` as many as it takes.

use std::path::Path;

use anyhow::Result;

use super::checkup;
use super::context::{Context, Setup};
use super::wait::{Waited, Waiting};
use crate::cli::usage::UsageFailure;
use crate::cli::{SweepArgs, Wait};
use crate::diagnose::outcome::{self, Attempt, IfAppRuns, NextStep, Tally};
use crate::diagnose::{self, Finding};
use crate::execute::guard::AppGuard;
use crate::execute::lock::{Lock, Waiter};
use crate::execute::purge::Purge;
use crate::execute::sweep::Sweeper;
use crate::execute::{own_files, tidy};
use crate::exit::Exit;
use crate::live::app::Sighting;
use crate::report::sweep::SweepReport;
use crate::report::{self};
use crate::state::last_sweep::{PutOff, SweepRecord};

pub fn run(context: &Context, args: &SweepArgs) -> Result<Exit> {
    if !args.is_for_real() {
        open_log(context, args.log.as_deref())?;
        return super::scan::preview_sweep(context, &args.plan);
    }
    context.console.date_sentences();
    let result = open_log(context, args.log.as_deref()).and_then(|()| until_done(context, args));
    result.inspect_err(|error| record_error(context, error))
}

pub fn report_usage_failure(context: &Context, failure: &UsageFailure) -> Result<Exit> {
    let error = Exit::Usage.because(&failure.message);
    if failure.was_for_real {
        context.console.date_sentences();
        record_error(context, &error);
    }
    open_log(context, Some(&failure.log))?;
    Err(error)
}

fn until_done(context: &Context, args: &SweepArgs) -> Result<Exit> {
    let read_setup = || context.setup(&args.plan.policy, args.plan.routine.as_ref());
    let mut tally = Tally::default();
    let end_early = |why, tally: &Tally| {
        report::sweep::ended_early(context.console, &context.claude_dir, why, tally);
        Ok(Exit::Done)
    };
    if !context.claude_dir.exists() {
        read_setup()?;
        return end_early(Finding::NoClaudeFolder(context.claude_dir.clone()), &tally);
    }
    let mut waiter = None;
    if args.wait == Some(Wait::Forever) {
        waiter = Waiter::become_it(&context.own())?;
        if waiter.is_none() {
            return end_early(Finding::AlreadyWaiting, &tally);
        }
    }
    let waiting = Waiting::new(context, args.wait, waiter);
    let mut timed_out_on = None;
    loop {
        let lock = waiting.lock()?;
        let setup = read_setup()?;
        match attempt(context, args, &setup, lock, timed_out_on.take(), &mut tally)? {
            NextStep::Exit(exit) => return Ok(exit),
            NextStep::Wait { mut app, next_expiry } => {
                match waiting.until_app_quits(&setup.folders, &mut app, next_expiry, &mut tally)? {
                    Waited::AskedToStop => return end_early(Finding::AskedToStop, &tally),
                    Waited::TimedOut => timed_out_on = Some(app),
                    Waited::AppQuit | Waited::TimeToTidy => {}
                }
            }
        }
    }
}

/// Look, tidy, scan, plan, sweep, record, report.
fn attempt(
    context: &Context,
    args: &SweepArgs,
    setup: &Setup,
    lock: Lock,
    timed_out_on: Option<Sighting>,
    tally: &mut Tally,
) -> Result<NextStep> {
    let console = context.console;
    let folders = &setup.folders;
    let may_wait = args.wait.is_some() && timed_out_on.is_none();

    let guard = match timed_out_on {
        Some(app) => AppGuard::Running(app),
        None => AppGuard::look(folders, args.force)?,
    };

    let purge = Purge::Expired;
    let tidied =
        console.with_progress("Purging", |progress| tidy::tidy(&lock, folders, purge, progress));
    report::findings::not_done(console, "failed", tidied.failures());
    tally.add_tidied(&tidied);

    let (scan, registry) = context.scan(setup)?;
    let plan = setup.plan(&scan)?;

    let swept = console.with_progress("Sweeping", |progress| {
        let announce = &mut report::sweep::announcer(console, &plan, &folders.claude);
        Sweeper { lock: &lock, folders, guard: &guard, purge, registry, progress, announce }
            .sweep(&plan)
    })?;
    tally.add_swept(&swept);

    let mut findings = diagnose::plan::findings(&scan, &plan, &setup.rules);
    findings.extend(Finding::of_problems(&tidied.problems));
    findings.extend(checkup::client_cleanup(setup, &scan, &plan, &[]));
    let attempt = Attempt {
        guard: &guard,
        tidied: &tidied,
        plan: &plan,
        swept: &swept,
        findings: &findings,
        has_own_flags: !args.plan.to_arguments().is_empty(),
        if_app_runs: if may_wait { IfAppRuns::Wait } else { IfAppRuns::Refuse },
    };
    let outcome = attempt.outcome(tally);
    let undo_command = context.command("restore --last", &[]);
    let report = SweepReport {
        console,
        attempt: &attempt,
        outcome: &outcome,
        wait: args.wait,
        undo_command,
    };

    let was_recorded = record(
        context,
        SweepRecord {
            at: context.now(),
            result: outcome.result(),
            message: report.message(),
            put_off: outcome.put_off,
        },
    );

    report.show();
    let next_step = outcome.next_step(was_recorded);
    if let NextStep::Exit(_) = next_step {
        report::sweep::document(console, &context.claude_dir, &plan, &findings, tally);
    }
    Ok(next_step)
}

fn open_log(context: &Context, path: Option<&Path>) -> Result<()> {
    if let Some(path) = path {
        context.console.log_to(own_files::open_log(&context.environment.expand_home(path))?);
    }
    Ok(())
}

fn record_error(context: &Context, error: &anyhow::Error) {
    let result = outcome::result_of_error(error);
    record(
        context,
        SweepRecord {
            at: context.now(),
            result,
            message: format!("{error:#}"),
            put_off: PutOff::Unknown,
        },
    );
}

/// Returns whether that went well. A missing Claude folder is not created for it.
fn record(context: &Context, record: SweepRecord) -> bool {
    if !context.claude_dir.is_dir() {
        return true;
    }
    let result = own_files::record_sweep(&context.own(), record);
    result.inspect_err(|error| context.console.warn(format_args!("warning: {error:#}"))).is_ok()
}
