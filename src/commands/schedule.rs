//! `schedule install`, `show` and `remove`.

use anyhow::{Context as _, Result};
use jiff::civil::Time;
use serde_json::json;

use super::context::Context;
use crate::cli::{PolicyArgs, ScheduleCommand};
use crate::execute::lock::Waiter;
use crate::execute::own_files;
use crate::exit::Exit;
use crate::report::schedule::{self as report, APP_MUST_QUIT};
use crate::report::{self as reports, rows, words};
use crate::schedule::step::Step;
use crate::schedule::{self, Job, JobStatus, Slot, backend, cron};
use crate::state::job::{self, InstalledJob, Scheduler};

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
    let setup = context.setup(&PolicyArgs::default(), None)?;
    let (scan, _) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let scheduler = with.unwrap_or_else(|| schedule::default_scheduler(environment));
    let binary = std::env::current_exe().context("cannot tell where this program is")?;
    let job = Job::new(environment, &binary, &context.claude_dir, &context.desktop_dirs, at)?;
    let steps = backend(scheduler).install(slot, &job)?;
    let (removals, _) = removal_steps(context, slot, Some(scheduler));
    let installed = InstalledJob { scheduler, at: at.strftime("%R").to_string(), binary };

    if yes {
        let was_installed = matches!(backend(scheduler).is_installed(slot), Ok(Some(true)));
        // First, since this also makes the folder that the job logs to.
        let before = job::read(&context.own()).ok().flatten();
        own_files::record_job(&context.own(), Some(&installed))?;
        if let Err(error) = apply(context, &steps) {
            if !was_installed {
                let _ = backend(scheduler).remove(slot).map(|steps| apply(context, &steps));
            }
            own_files::record_job(&context.own(), before.as_ref())?;
            return Err(error.context("cannot install the job (--with chooses another scheduler)"));
        }
        apply(context, &removals)?;
    }

    let status = JobStatus { job: installed, binary_exists: true };
    let steps: Vec<_> = steps.into_iter().chain(removals).collect();
    let hand_written = cron::hand_written_lines(environment);
    let notes = [setup.notes(&scan, &plan, &[]), vec![APP_MUST_QUIT.to_owned()]].concat();
    let more = json!({
        "dry_run": !yes,
        "job": report::job_document(Some(&status)),
        "steps": report::steps_document(&steps),
        "hand_written": hand_written,
    });
    console.document(&rows::document(&context.claude_dir, &plan, &notes, &scan.problems, more));
    if !yes {
        report::steps(console, &steps);
    }
    report::job(console, Some(&status));
    console.field("Log", schedule::log_file(&context.claude_dir).display());
    console.field(
        "Policy",
        format_args!("from {}", crate::config::path(&context.claude_dir).display()),
    );
    console.field("First run", format_args!("would delete {}", reports::plan::candidates(&plan)));
    console.blank();
    reports::plan::policies(console, &plan, &setup.rules);
    if !yes && !plan.routines.is_empty() && !console.json {
        console.blank();
        reports::plan::runs(console, &plan);
    }
    for note in &notes {
        console.blank();
        console.say(note);
    }
    report::hand_written(console, &hand_written);
    reports::sweep::problems(console, &scan.problems);
    console.blank();
    if yes {
        console.suggest("Installed. To see that it works", &context.command("status", &[]));
    } else {
        let at = (status.job.at != "03:05").then(|| format!(" --at {}", status.job.at));
        let with = with.map(|it| format!(" --with {}", json!(it).as_str().unwrap_or_default()));
        let words =
            format!("schedule install{}{} --yes", at.unwrap_or_default(), with.unwrap_or_default());
        console.say("This was a dry run.");
        console.suggest("To install it", &context.command(&words, &[]));
    }
    Ok(Exit::Done)
}

fn show(context: &Context, slot: &Slot) -> Result<Exit> {
    let (console, own) = (context.console, context.own());
    let job = job::read(&own)
        .with_context(|| format!("cannot read {}; install the job again", own.job().display()))?;
    let status = slot.status(job);
    let hand_written = cron::hand_written_lines(&context.environment);
    let log = schedule::log_file(&context.claude_dir);
    console.document(&json!({
        "installed": status.is_some(),
        "job": report::job_document(status.as_ref()),
        "log": words::path(&log),
        "hand_written": hand_written,
    }));
    report::job(console, status.as_ref());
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
    if steps.is_empty() {
        console.say(format_args!("Found no job for {}.", context.claude_dir.display()));
    } else if yes {
        console.say("Removed the job. The trash is purged only when you sweep or empty it.");
    } else {
        report::steps(console, &steps);
        console.say("This was a dry run.");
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
