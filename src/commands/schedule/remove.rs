//! `schedule remove`.

use anyhow::{Result, bail, ensure};

use super::{describe, show_hand_written, show_steps};
use crate::commands::Invocation;
use crate::commands::context::Context;
use crate::job::installed::{self, Scheduler};
use crate::job::last_sweep;
use crate::job::scheduler::step::Step;
use crate::job::scheduler::{self, JobAddress, Presence, cron};
use crate::job::waiter::Waiter;
use crate::sys::exit::Exit;
use crate::ui::json::Lazy;

const DRY_RUN: &str =
    "This was a dry run. Removing the job will also end the sweep that waits, if any.";

pub fn run(
    invocation: &Invocation,
    context: &Context,
    address: &JobAddress,
    yes: bool,
) -> Result<Exit> {
    let console = context.console;
    let own = context.own();
    let (steps, asked_every_scheduler) = steps(context, address, None);
    let has_waiter = Waiter::any_exists(&own);
    if yes {
        Waiter::stop_all(&own, &*invocation.environment.clock)?;
        apply(context, address, &steps, None)?;
        if asked_every_scheduler {
            installed::write(&own, None)?;
            if last_sweep::read(&own)
                .ok()
                .flatten()
                .is_some_and(|last| last.put_off_since.is_some())
            {
                last_sweep::clear_put_off(&invocation.lock()?, &own)?;
            }
        }
    }

    let hand_written = cron::hand_written_lines(&invocation.environment);
    console.emit(
        |json| {
            json.add("dry_run", !yes);
            json.add("steps", Lazy(steps.iter().map(describe)));
            json.add("ended_waiter", has_waiter && yes);
            json.add("hand_written", &hand_written);
        },
        |page| {
            if !yes && (has_waiter || !steps.is_empty()) {
                show_steps(page, &steps);
                page.say(DRY_RUN);
                page.suggest("To remove it", &console.command("schedule remove --yes"));
            } else if !steps.is_empty() {
                page.say("Removed the job. The trash is purged only when you sweep or empty it.");
            } else if asked_every_scheduler {
                page.say(format_args!("Found no job for {}.", invocation.claude_dir.display()));
            }
            if has_waiter && yes {
                page.say("Ended the sweep that was waiting for the app to quit.");
            }
            show_hand_written(page, &hand_written);
        },
    );
    Ok(Exit::Done.or_failed(!asked_every_scheduler))
}

/// The steps that take this folder's job out of every scheduler but one, and whether every
/// scheduler could be asked.
pub fn steps(
    context: &Context,
    address: &JobAddress,
    except: Option<Scheduler>,
) -> (Vec<Step>, bool) {
    let recorded = context.job.clone().ok().flatten().map(|job| job.scheduler);
    let mut steps = Vec::new();
    let mut asked_all = true;
    for scheduler in scheduler::ALL.into_iter().filter(|&scheduler| Some(scheduler) != except) {
        let backend = scheduler::backend(scheduler);
        let removal = backend.presence(address).and_then(|presence| match presence {
            _ if presence.needs_removal() => backend.remove(address),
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

/// Carries out these steps. One that stops a job fails if none is running, so after a failure the
/// schedulers are asked again.
pub fn apply(
    context: &Context,
    address: &JobAddress,
    steps: &[Step],
    except: Option<Scheduler>,
) -> Result<()> {
    if !Step::apply_all(steps, &context.folders.environment)? {
        let (left, _) = self::steps(context, address, except);
        ensure!(left.is_empty(), "a scheduler would not stop the job, and still has it; try again");
    }
    Ok(())
}
