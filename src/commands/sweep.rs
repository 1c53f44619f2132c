//! `sweep`: one attempt, or with `--wait` as many as it takes.

use anyhow::Result;
use jiff::Timestamp;

use super::attempt::{Attempt, IfBlocked, Progress};
use super::context::Context;
use super::tidy;
use super::wait::{Waited, Waiting};
use crate::cli::usage::UsageFailure;
use crate::cli::{SweepArgs, Wait};
use crate::execute::lock::{Lock, Waiter};
use crate::execute::own_files;
use crate::exit::Exit;
use crate::folders::Folders;
use crate::live::app::Sighting;
use crate::plan::Plan;
use crate::report::rows;
use crate::report::sweep::Totals;
use crate::state::last_sweep::SweepResult;

pub fn run(context: &Context, args: &SweepArgs) -> Result<Exit> {
    let begin = || -> Result<()> {
        if let Some(path) = &args.log {
            context.console.log_to(own_files::open_log(&context.environment.expand_home(path))?);
        }
        Ok(())
    };
    if !args.is_for_real() {
        begin()?;
        return super::scan::preview_sweep(context, &args.plan);
    }
    context.console.date_sentences();
    begin().and_then(|()| until_done(context, args)).inspect_err(|error| {
        let is_locked = Exit::of(error) == Exit::Locked;
        let result = if is_locked { SweepResult::Locked } else { SweepResult::Failed };
        context.record_sweep(result, format!("{error:#}"), None);
    })
}

pub fn report_usage_failure(context: &Context, failure: &UsageFailure) -> Result<Exit> {
    if failure.was_for_real {
        context.console.date_sentences();
        context.record_sweep(SweepResult::Failed, failure.message.clone(), None);
    }
    context.console.log_to(own_files::open_log(&context.environment.expand_home(&failure.log))?);
    Err(Exit::Usage.because(&failure.message))
}

fn until_done(context: &Context, args: &SweepArgs) -> Result<Exit> {
    let setup = || context.setup(&args.plan.policy, args.plan.routine.as_ref());
    let mut totals = Totals::default();
    if !context.claude_dir.exists() {
        setup()?;
        let folder = context.claude_dir.display();
        return end_early(
            context,
            &totals,
            &format!("Nothing to sweep: no sessions in {folder} yet."),
        );
    }
    let mut waiter = None;
    if args.wait == Some(Wait::Forever) {
        waiter = Waiter::become_it(&context.own())?;
        if waiter.is_none() {
            return end_early(
                context,
                &totals,
                "Another sweep is already waiting for the app to quit.",
            );
        }
    }
    let waiting = Waiting::new(args.wait, waiter);
    let mut if_blocked = if args.wait.is_some() { IfBlocked::Wait } else { IfBlocked::Refuse };
    loop {
        let lock = waiting.lock(context)?;
        let setup = setup()?;
        let attempt = Attempt { context, args, setup: &setup, lock, if_blocked };
        let (mut app, next_expiry) = match attempt.run(&mut totals)? {
            Progress::Ended(exit) => return Ok(exit),
            Progress::Blocked { app, next_expiry } => (app, next_expiry),
        };
        if_blocked =
            match wait(context, &waiting, &setup.folders, &mut app, next_expiry, &mut totals)? {
                Waited::AskedToStop => {
                    return end_early(context, &totals, "Stopped waiting: the job was removed.");
                }
                Waited::TimedOut => IfBlocked::TimedOutOn(app),
                _ => IfBlocked::Wait,
            };
    }
}

/// Waits, and meanwhile purges what expires.
fn wait(
    context: &Context,
    waiting: &Waiting,
    folders: &Folders,
    app: &mut Sighting,
    mut next_expiry: Option<Timestamp>,
    totals: &mut Totals,
) -> Result<Waited> {
    loop {
        context.console.flush();
        let waited = waiting.for_app_to_quit(folders, app, next_expiry)?;
        if !matches!(waited, Waited::TimeToTidy) {
            return Ok(waited);
        }
        if let Some(lock) = Lock::take(&folders.own())? {
            let tidied = tidy::tidy(context, folders, &lock, totals);
            tidied.news().iter().for_each(|news| context.console.say(news));
            next_expiry = tidied.next_expiry;
        }
    }
}

fn end_early(context: &Context, totals: &Totals, message: &str) -> Result<Exit> {
    let (plan, notes) =
        (Plan { routines: Vec::new(), now: Timestamp::now() }, [message.to_owned()]);
    context.console.document(&rows::document(&context.claude_dir, &plan, &notes, &[], totals));
    context.console.say(message);
    Ok(Exit::Done)
}
