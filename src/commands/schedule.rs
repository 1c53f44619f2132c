//! `schedule install`, `show` and `remove`.

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use jiff::civil::Time;
use serde_json::json;

use super::context::Context;
use crate::cli::{DEFAULT_TIME, ScheduleCommand};
use crate::execute::lock::Waiter;
use crate::execute::own_files;
use crate::exit::Exit;
use crate::plan::policy::Settings;
use crate::report::schedule::{self as report, Installation};
use crate::report::words;
use crate::schedule::step::Step;
use crate::schedule::{self, Job, JobStatus, Slot, backend, cron};
use crate::state::job::{self, InstalledJob, Scheduler};

const CANNOT_INSTALL: &str = "cannot install the job (--with chooses another scheduler)";

pub fn run(context: &Context, command: &ScheduleCommand) -> Result<Exit> {
    context.folders()?;
    let slot = Slot::of(&context.environment, &context.claude_dir);
    match *command {
        ScheduleCommand::Install { at, with, yes } => install(context, &slot, at, with, yes),
        ScheduleCommand::Show => show(context, &slot),
        ScheduleCommand::Remove { yes } => remove(context, &slot, yes),
    }
}

fn install(
    context: &Context,
    slot: &Slot,
    at: Time,
    with: Option<Scheduler>,
    yes: bool,
) -> Result<Exit> {
    let (console, environment) = (context.console, &context.environment);
    let setup = context.setup(&Settings::default(), None)?;
    let (scan, _) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let scheduler = with.unwrap_or_else(|| schedule::default_scheduler(environment));
    let binary = std::env::current_exe().context("cannot tell where this program is")?;
    let job = Job::new(environment, &binary, &context.claude_dir, &context.desktop_dirs, at)?;
    let steps = backend(scheduler).install(slot, &job).context(CANNOT_INSTALL)?;
    let (removals, _) = removal_steps(context, slot, Some(scheduler));
    let installed = InstalledJob { scheduler, at: at.strftime("%R").to_string(), binary };
    if yes {
        apply_or_undo(context, slot, &installed, &steps)?;
        apply(context, &removals)?;
    }

    let at = (installed.at != DEFAULT_TIME).then(|| format!(" --at {}", installed.at));
    let with =
        with.and_then(|it| it.to_possible_value()).map(|it| format!(" --with {}", it.get_name()));
    let again =
        format!("schedule install{}{} --yes", at.unwrap_or_default(), with.unwrap_or_default());
    let installation = Installation {
        claude_dir: &context.claude_dir,
        is_preview: !yes,
        status: JobStatus { job: installed, binary_exists: true },
        steps: steps.into_iter().chain(removals).collect(),
        hand_written: cron::hand_written_lines(environment),
        notes: setup.notes(&scan, &plan, &[]),
        next_command: context.command(if yes { "status" } else { &again }, &[]),
    };
    installation.show(console, &plan, &setup.rules, &scan.problems);
    Ok(Exit::Done)
}

/// A first install that fails leaves no job behind.
fn apply_or_undo(context: &Context, slot: &Slot, job: &InstalledJob, steps: &[Step]) -> Result<()> {
    let (own, scheduler) = (context.own(), backend(job.scheduler));
    let was_installed = matches!(scheduler.is_installed(slot), Ok(Some(true)));
    let before = job::read(&own).ok().flatten();
    // First, since this also makes the folder that the job logs to.
    own_files::record_job(&own, Some(job))?;
    let Err(error) = apply(context, steps) else { return Ok(()) };
    if !was_installed {
        let _ = scheduler.remove(slot).map(|steps| apply(context, &steps));
    }
    own_files::record_job(&own, before.as_ref())?;
    Err(error.context(CANNOT_INSTALL))
}

fn show(context: &Context, slot: &Slot) -> Result<Exit> {
    let (console, own) = (context.console, context.own());
    let job = job::read(&own)
        .with_context(|| format!("cannot read {}; install the job again", own.job().display()))?;
    let status = slot.status(job);
    let (removals, _) = removal_steps(context, slot, None);
    let hand_written = cron::hand_written_lines(&context.environment);
    let log = schedule::log_file(&context.claude_dir);
    console.document(&json!({
        "installed": status.is_some() || !removals.is_empty(),
        "job": report::job_document(status.as_ref()),
        "log": words::path(&log),
        "hand_written": hand_written,
    }));
    if status.is_none() && !removals.is_empty() {
        console
            .field("Job", "installed, but its details are lost; run schedule install --yes again");
    } else {
        report::job(console, status.as_ref());
    }
    if status.is_some() {
        console.field("Log", log.display());
    }
    report::hand_written(console, &hand_written);
    Ok(Exit::Done)
}

fn remove(context: &Context, slot: &Slot, yes: bool) -> Result<Exit> {
    let (console, own) = (context.console, context.own());
    let (steps, asked_all) = removal_steps(context, slot, None);
    let mut ended_waiter = false;
    if yes {
        apply(context, &steps)?;
        ended_waiter = Waiter::stop(&own)?;
        if asked_all {
            own_files::record_job(&own, None)?;
        }
    }
    let hand_written = cron::hand_written_lines(&context.environment);
    console.document(&json!({
        "dry_run": !yes,
        "steps": report::steps_document(&steps),
        "ended_waiter": ended_waiter,
        "hand_written": hand_written,
    }));
    let has_work = !steps.is_empty() || Waiter::exists(&own);
    if !has_work && asked_all {
        console.say(format_args!("Found no job for {}.", context.claude_dir.display()));
    } else if has_work && yes {
        console.say("Removed the job. The trash is purged only when you sweep or empty it.");
    } else if has_work {
        report::steps(console, &steps);
        console.say(
            "This was a dry run. Removing the job will also end the sweep that waits, if any.",
        );
        console.suggest("To remove it", &context.command("schedule remove --yes", &[]));
    }
    if ended_waiter {
        console.say("Ended the sweep that was waiting for the app to quit.");
    }
    report::hand_written(console, &hand_written);
    Ok(Exit::Done.or_failed(!asked_all))
}

/// The steps that take this folder's job out of every scheduler but one, and whether every
/// scheduler could be asked.
fn removal_steps(context: &Context, slot: &Slot, except: Option<Scheduler>) -> (Vec<Step>, bool) {
    let (mut steps, mut asked_all) = (Vec::new(), true);
    for scheduler in schedule::ALL.into_iter().filter(|&it| Some(it) != except).map(backend) {
        let removal = scheduler.is_installed(slot).and_then(|installed| match installed {
            Some(true) => scheduler.remove(slot),
            _ => Ok(Vec::new()),
        });
        match removal {
            Ok(removal) => steps.extend(removal),
            Err(error) => {
                context.console.warn(format_args!("warning: {error:#}"));
                asked_all = false;
            }
        }
    }
    (steps, asked_all)
}

fn apply(context: &Context, steps: &[Step]) -> Result<()> {
    steps.iter().try_for_each(|step| step.apply(&context.environment))
}
