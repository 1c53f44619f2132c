//! `schedule install`, `show` and `remove`.

use anyhow::{Context as _, Result, bail, ensure};
use jiff::civil::Time;

use super::checkup;
use super::cli::{ScheduleCommand, job_flags};
use super::context::Context;
use super::setup::Setup;
use crate::job::diagnose::{self, Finding};
use crate::job::installed::{self, InstalledJob, Scheduler};
use crate::job::own_files;
use crate::job::scheduler::step::Step;
use crate::job::scheduler::{self, JobAddress, JobDefinition, JobStatus, Presence, backend, cron};
use crate::job::waiter::Waiter;
use crate::plan::policy::Settings;
use crate::scan::closing;
use crate::sys::exit::Exit;
use crate::ui::schedule::{Installation, Installed, Removal};

const CANNOT_INSTALL: &str = "cannot install the job (--with chooses another scheduler)";

pub fn run(context: &Context, command: &ScheduleCommand) -> Result<Exit> {
    context.folders()?;
    let address = context.address();
    match *command {
        ScheduleCommand::Install { at, with, no_notify, yes } => {
            install(context, &address, at, with, !no_notify, yes)
        }
        ScheduleCommand::Show => show(context, &address),
        ScheduleCommand::Remove { yes } => remove(context, &address, yes),
    }
}

fn install(
    context: &Context,
    address: &JobAddress,
    at: Time,
    with: Option<Scheduler>,
    notify: bool,
    yes: bool,
) -> Result<Exit> {
    let environment = &context.environment;
    let mut setup = Setup::read(context, &Settings::default(), &[])?;
    let (scan, _) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let scheduler = with.unwrap_or_else(|| scheduler::default_scheduler(environment));
    let job =
        JobDefinition::new(environment, &context.claude_dir, &context.desktop_dirs, at, notify)?;
    let steps = backend(scheduler).install(address, &job).context(CANNOT_INSTALL)?;
    let (removals, _) = removal_steps(context, address, Some(scheduler));
    let installed = InstalledJob {
        scheduler,
        at: at.strftime("%R").to_string(),
        binary: environment.program.clone(),
        installed_at: Some(context.now()),
        desktop_dirs: context.desktop_dirs.clone(),
        no_notify: !notify,
    };
    if yes {
        // A sweep that is waiting would go on with the old job's folders.
        Waiter::stop_all(&context.own(), &*environment.clock)?;
        apply_or_undo(context, address, &installed, &steps)?;
        apply_removal(context, address, &removals, Some(scheduler))?;
    }

    let mut again = job_flags(&installed, with.is_some());
    again.push("--yes".to_owned());
    let mut findings = diagnose::plan::findings(&scan, &plan, &setup.rules);
    let settings = checkup::all_settings(&setup, &scan);
    findings.extend(checkup::client_cleanup(&settings, plan.kept_runs(), &[], plan.now));
    findings.push(Finding::AppMustQuit);
    let installation = Installation {
        claude_dir: &context.claude_dir,
        is_preview: !yes,
        status: JobStatus { job: installed, binary_exists: true, presence: Presence::Active },
        steps: steps.into_iter().chain(removals).collect(),
        hand_written: cron::hand_written_lines(environment),
        findings,
        install_command: context.console.command_with("schedule install", &again),
    };
    installation.show(context.console, &plan, &setup.rules, closing::summary);
    Ok(Exit::Done)
}

/// A first install that fails leaves no job behind.
fn apply_or_undo(
    context: &Context,
    address: &JobAddress,
    job: &InstalledJob,
    steps: &[Step],
) -> Result<()> {
    let own = context.own();
    let scheduler = backend(job.scheduler);
    let was_installed = scheduler.presence(address).is_ok_and(Presence::may_run);
    let before = installed::read(&own).ok().flatten();
    // First, since this also makes the folder that the job logs to.
    own_files::record_job(&own, Some(job))?;
    let Err(error) = Step::apply_all(steps, &context.environment) else { return Ok(()) };
    if !was_installed {
        let _ =
            scheduler.remove(address).map(|steps| Step::apply_all(&steps, &context.environment));
    }
    own_files::record_job(&own, before.as_ref())?;
    let error = error.context(CANNOT_INSTALL);
    Err(match before {
        Some(_) => {
            error.context("the earlier job has stopped, or is partly replaced; install it again")
        }
        None => error,
    })
}

fn show(context: &Context, address: &JobAddress) -> Result<Exit> {
    let own = context.own();
    let job = installed::read(&own)
        .with_context(|| format!("cannot read {}; install the job again", own.job().display()))?;
    let installed = Installed {
        claude_dir: &context.claude_dir,
        is_in_a_scheduler: job.is_none() && address.is_in_any_scheduler(),
        status: job.map(|job| address.status(job)),
        hand_written: cron::hand_written_lines(&context.environment),
    };
    installed.show(context.console);
    Ok(Exit::Done)
}

fn remove(context: &Context, address: &JobAddress, yes: bool) -> Result<Exit> {
    let own = context.own();
    let (steps, asked_every_scheduler) = removal_steps(context, address, None);
    let had_waiter = Waiter::any_exists(&own);
    if yes {
        Waiter::stop_all(&own, &*context.environment.clock)?;
        apply_removal(context, address, &steps, None)?;
        if asked_every_scheduler {
            own_files::record_job(&own, None)?;
        }
    }
    let removal = Removal {
        claude_dir: &context.claude_dir,
        is_preview: !yes,
        steps,
        asked_every_scheduler,
        had_waiter,
        hand_written: cron::hand_written_lines(&context.environment),
    };
    removal.show(context.console);
    Ok(Exit::Done.or_failed(!asked_every_scheduler))
}

/// The steps that take this folder's job out of every scheduler but one, and whether every
/// scheduler could be asked.
fn removal_steps(
    context: &Context,
    address: &JobAddress,
    except: Option<Scheduler>,
) -> (Vec<Step>, bool) {
    let recorded = installed::read(&context.own()).ok().flatten().map(|job| job.scheduler);
    let mut steps = Vec::new();
    let mut asked_all = true;
    for scheduler in scheduler::ALL.into_iter().filter(|&scheduler| Some(scheduler) != except) {
        let removal = backend(scheduler).presence(address).and_then(|presence| match presence {
            _ if presence.needs_removal() => backend(scheduler).remove(address),
            Presence::Unknown { .. } if Some(scheduler) == recorded && except.is_none() => bail!(
                "the job was installed with {scheduler}, whose program is not in PATH, so it may \
                 still run. If that scheduler is gone for good, delete {}",
                context.own().job().display()
            ),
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

/// A step that stops a job fails if none is running, so a failure alone proves nothing.
fn apply_removal(
    context: &Context,
    address: &JobAddress,
    steps: &[Step],
    except: Option<Scheduler>,
) -> Result<()> {
    if !Step::apply_all(steps, &context.environment)? {
        let (left, _) = removal_steps(context, address, except);
        ensure!(left.is_empty(), "a scheduler would not stop the job, and still has it; try again");
    }
    Ok(())
}
