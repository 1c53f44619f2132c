//! `sweep`: one attempt, or with `--wait` as many as it takes.

use std::path::Path;

use anyhow::Result;

use super::checkup;
use super::context::Context;
use super::setup::Setup;
use super::wait::{Waited, Waiting};
use crate::cli::usage::UsageFailure;
use crate::cli::{SweepArgs, Wait};
use crate::diagnose::outcome::{self, Attempt, IfAppRuns, NextStep, Tally};
use crate::diagnose::{self, Finding};
use crate::execute::guard::AppGuard;
use crate::execute::lock::{Lock, Waiter};
use crate::execute::sweep::Sweeper;
use crate::execute::{own_files, tidy};
use crate::exit::Exit;
use crate::live::app::{self, Sighting};
use crate::plan::clock_jump;
use crate::report::sweep::SweepReport;
use crate::report::words;
use crate::report::{self};
use crate::state::last_sweep::{self, PutOff, SweepRecord};
use crate::state::trash::{self, Trash};

pub fn run(context: &Context, args: &SweepArgs) -> Result<Exit> {
    if !args.is_for_real() {
        open_log(context, args.log.as_deref())?;
        return super::scan::preview_sweep(context, &args.plan, args.force);
    }
    context.console.date_sentences();
    let result = open_log(context, args.log.as_deref()).and_then(|()| until_done(context, args));
    result.inspect_err(|error| record_error(context, error))
}

pub fn report_usage_failure(context: &Context, failure: &UsageFailure) -> Result<Exit> {
    context.refuse_root_in_anothers_folder()?;
    let error = Exit::Usage.because(&failure.message);
    if failure.was_for_real {
        context.console.date_sentences();
        record_error(context, &error);
    }
    open_log(context, Some(&failure.log))?;
    Err(error)
}

fn until_done(context: &Context, args: &SweepArgs) -> Result<Exit> {
    let read_setup = || Setup::read(context, &args.plan.policy, &args.plan.routine);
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
        let mut setup = read_setup()?;
        match attempt(context, args, &mut setup, lock, timed_out_on.take(), &mut tally)? {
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
    setup: &mut Setup,
    lock: Lock,
    timed_out_on: Option<Sighting>,
    tally: &mut Tally,
) -> Result<NextStep> {
    let console = context.console;
    let folders = &setup.folders.clone();
    let may_wait = args.wait.is_some() && timed_out_on.is_none();

    let guard = match timed_out_on {
        Some(app) => AppGuard::Running(app),
        None => AppGuard::look(folders, args.force)?,
    };

    let tidied = console.with_progress("Purging", |progress| tidy::tidy(&lock, folders, progress));
    report::findings::not_done(console, "failed", tidied.failures());
    tally.add_tidied(&tidied);

    let (scan, registry) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;

    let swept = console.with_progress("Sweeping", |progress| {
        let announce = &mut report::sweep::announcer(console, &plan, &folders.claude);
        Sweeper {
            lock: &lock,
            folders,
            guard: &guard,
            purge: tidied.purge,
            registry,
            progress,
            announce,
        }
        .sweep(&plan)
    })?;
    tally.add_swept(&swept);

    let mut findings = diagnose::plan::findings(&scan, &plan, &setup.rules);
    findings.extend(Finding::of_problems(&tidied.problems));
    findings.extend(checkup::client_cleanup_for_job(setup, &plan));
    findings.extend(tidied.clock_doubted_at.map(|_| Finding::ClockJumped));
    if args.force && !swept.runs.is_empty() {
        findings.extend(app::look_now(folders).ok().flatten().map(Finding::Forced));
    }
    let mut strays = trash::strays(&context.own());
    let all_strays = strays.iter().map(|path| words::path(path)).collect();
    let named =
        last_sweep::read(&context.own()).ok().flatten().map(|last| last.strays).unwrap_or_default();
    strays.retain(|path| !named.contains(&words::path(path)));
    findings.extend(diagnose::strays(strays));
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
            clock_doubted_at: tidied.clock_doubted_at,
            strays: all_strays,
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
    let last = last_sweep::read(&context.own()).ok().flatten();
    record(
        context,
        SweepRecord {
            at: context.now(),
            result,
            message: format!("{error:#}"),
            put_off: PutOff::Unknown,
            clock_doubted_at: clock_jump::doubted_since(
                last.as_ref(),
                &Trash::default(),
                context.now(),
            ),
            strays: last.map(|last| last.strays).unwrap_or_default(),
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
