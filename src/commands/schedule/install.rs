//! `schedule install`.

use std::path::Path;

use anyhow::{Context as _, Result};
use clap::Args;
use jiff::civil::Time;

use super::{describe, remove, show_hand_written, show_steps};
use crate::commands::Invocation;
use crate::commands::context::Context;
use crate::commands::flags::values;
use crate::config;
use crate::job::installed::{self, DEFAULT_TIME, InstalledJob, Scheduler};
use crate::job::scheduler::step::Step;
use crate::job::scheduler::{self, JobAddress, JobDefinition, JobStatus, Presence, cron};
use crate::job::waiter::Waiter;
use crate::plan::Plan;
use crate::plan::policy::Settings;
use crate::scan::cleanup::settings::Layers;
use crate::sys::exit::Exit;
use crate::ui::findings::Findings;
use crate::ui::job_words::{self, JobJson};
use crate::ui::json::Lazy;
use crate::ui::page::Page;
use crate::ui::{notes, plan_json, plan_text, words};

const CANNOT_INSTALL: &str = "cannot install the job (--with chooses another scheduler)";
const APP_MUST_QUIT: &str = "The job sweeps only while the desktop app is closed. If the app never quits, nothing is swept; once the job has started, quitting it for a moment is enough.";

#[derive(Args)]
pub struct InstallArgs {
    /// The local time of the nightly sweep
    #[arg(long, value_name = "HH:MM", default_value = DEFAULT_TIME)]
    #[arg(value_parser = values::time_of_day)]
    at: Time,
    /// The scheduler to use [default: this system's]
    #[arg(long, value_name = "SCHEDULER", value_parser = values::scheduler())]
    with: Option<Scheduler>,
    /// Do not show desktop notifications
    #[arg(long)]
    no_notify: bool,
    /// Really install it
    #[arg(long)]
    pub yes: bool,
}

pub fn run(
    invocation: &Invocation,
    context: &Context,
    address: &JobAddress,
    args: &InstallArgs,
) -> Result<Exit> {
    let Invocation { console, environment, claude_dir, desktop_dirs, .. } = invocation;
    let rules = context.rules(&Settings::default(), &[])?;
    let scan = context.scan_for(&rules)?;
    let plan = context.plan(&scan, &rules)?;

    let scheduler = args.with.unwrap_or_else(|| scheduler::default_scheduler(environment));
    let definition =
        JobDefinition::new(environment, claude_dir, desktop_dirs, args.at, !args.no_notify)?;
    let mut steps =
        scheduler::backend(scheduler).install(address, &definition).context(CANNOT_INSTALL)?;
    let (removals, _) = remove::steps(context, address, Some(scheduler));
    let job = InstalledJob {
        scheduler,
        at: args.at.strftime("%R").to_string(),
        binary: environment.program.clone(),
        installed_at: Some(invocation.now()),
        desktop_dirs: desktop_dirs.clone(),
        no_notify: args.no_notify,
    };
    if args.yes {
        // A sweep that is waiting would go on with the old job's folders.
        Waiter::stop_all(&context.own(), &*environment.clock)?;
        apply_or_undo(context, address, &job, &steps)?;
        remove::apply(context, address, &removals, Some(scheduler))?;
    }
    steps.extend(removals);

    let mut findings = Findings::of_plan(&scan, &plan);
    let layers = Layers::read_with_projects(&context.folders, &scan);
    findings.notes.extend(notes::cleanup_of(console, &layers, plan.kept_runs(), &[]));
    findings.notes.insert(0, APP_MUST_QUIT.to_owned());
    let status = JobStatus { job, binary_exists: true, presence: Presence::Active };
    let hand_written = cron::hand_written_lines(environment);

    findings.warn_of_problems(console);
    console.emit(
        |json| {
            json.add("claude_dir", words::path(claude_dir));
            json.add("dry_run", !args.yes);
            json.add("job", JobJson::of(&status));
            json.add("steps", Lazy(steps.iter().map(describe)));
            json.add("hand_written", &hand_written);
            plan_json::add(json, Some(&plan));
            findings.add_to_json(json, console);
        },
        |page| {
            if !args.yes {
                show_steps(page, &steps);
            }
            show_job(page, &status, claude_dir, &plan);
            if !args.yes && !plan.routines.is_empty() {
                page.blank();
                plan_text::runs(page, &plan);
            }
            findings.show(page);
            show_hand_written(page, &hand_written);
            show_closing(page, &status.job, args);
        },
    );
    Ok(Exit::Done)
}

/// Installs the job. A first install that fails leaves no job behind.
fn apply_or_undo(
    context: &Context,
    address: &JobAddress,
    job: &InstalledJob,
    steps: &[Step],
) -> Result<()> {
    let own = context.own();
    let environment = &context.folders.environment;
    let scheduler = scheduler::backend(job.scheduler);
    let was_installed = scheduler.presence(address).is_ok_and(Presence::may_run);
    let before = context.job.clone().ok().flatten();
    // This comes first, since it also makes the folder that the job logs to.
    installed::write(&own, Some(job))?;
    let Err(error) = Step::apply_all(steps, environment) else { return Ok(()) };
    if !was_installed {
        let _ = scheduler.remove(address).map(|steps| Step::apply_all(&steps, environment));
    }
    installed::write(&own, before.as_ref())?;
    let error = error.context(CANNOT_INSTALL);
    Err(match before {
        Some(_) => {
            error.context("the earlier job has stopped, or is partly replaced; install it again")
        }
        None => error,
    })
}

fn show_job(page: &mut Page, status: &JobStatus, claude_dir: &Path, plan: &Plan) {
    job_words::show(page, Some(status));
    page.field("Log", scheduler::log_file(claude_dir).display());
    page.field("Policy", format_args!("from {}", config::path(claude_dir).display()));
    page.field(
        "First run",
        format_args!("starts at once, and would sweep {}", plan_text::due(plan)),
    );
    page.blank();
    plan_text::policies(page, plan);
}

fn show_closing(page: &mut Page, job: &InstalledJob, args: &InstallArgs) {
    let console = page.console;
    page.blank();
    if args.yes {
        return page.suggest("Installed. To see that it works", &console.command("status"));
    }
    let mut flags = job_words::flags(job, args.with.is_some());
    flags.push("--yes".to_owned());
    page.say("This was a dry run.");
    page.suggest("To install it", &console.command_with("schedule install", &flags));
}
