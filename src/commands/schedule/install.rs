//! `schedule install`.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use clap::Args;

use super::options::{EarlierJob, JobArgs};
use super::{describe, remove, show_hand_written, show_steps};
use crate::commands::Invocation;
use crate::commands::context::Context;
use crate::commands::flags::values;
use crate::config;
use crate::job::installed::{self, InstalledJob};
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
use crate::ui::{notes, plan_json, plan_text, undo_time, words};

const CANNOT_INSTALL: &str = "cannot install the job (--with chooses another scheduler)";
const APP_MUST_QUIT: &str = "The job sweeps only while the desktop app is closed. If the app \
                             never quits, nothing is swept; quitting it for a moment is enough.";

#[derive(Args)]
pub struct InstallArgs {
    #[command(flatten)]
    job: JobArgs,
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
    let Invocation { console, environment, claude_dir, .. } = invocation;
    let earlier = EarlierJob::find(context, address);
    let job = args.job.job(invocation, earlier.own())?;

    let as_job = context_of_job(invocation, &job)?;
    let rules = as_job.rules(&Settings::default(), &[])?;
    let scan = as_job.scan_for(&rules)?;
    let plan = as_job.plan(&scan, &rules)?;

    let at = values::time_of_day(&job.at)
        .map_err(|why| anyhow!("cannot keep the job's time; give --at: {why}"))?;
    let definition = JobDefinition::new(
        &as_job.folders.environment,
        claude_dir,
        &job.desktop_dirs,
        at,
        !job.no_notify,
    )?;
    let mut steps =
        scheduler::backend(job.scheduler).install(address, &definition).context(CANNOT_INSTALL)?;
    let (removals, _) = remove::steps(context, address, Some(job.scheduler));
    if args.yes {
        // A sweep that is waiting would go on with the old job's folders.
        Waiter::stop_all(&context.own(), &*environment.clock)?;
        apply_or_undo(context, address, &job, &steps)?;
        remove::apply(context, address, &removals, Some(job.scheduler))?;
    }
    steps.extend(removals);

    let mut findings = Findings::of_plan(&scan, &plan);
    let layers = Layers::read(&as_job.folders, None);
    findings.notes.extend(notes::cleanup_of(console, &layers, plan.kept_runs(), &[]));
    // On a page the advice stands apart from the notes, which may be folded away.
    let mut advice = advice(&job, &earlier);
    advice.extend(notes::conversations_expiring(console, &as_job.folders, &scan));
    if console.json {
        findings.notes.splice(..0, advice.clone());
    }
    let status = JobStatus { job, binary_exists: true, presence: Ok(Presence::Active) };
    let hand_written = cron::hand_written_lines(environment);

    findings.warn_of_problems(console);
    console.emit(
        |json| {
            json.add("claude_dir", words::path(claude_dir));
            json.add("dry_run", !args.yes);
            json.add("job", JobJson::of(&status));
            json.add("options", job_words::flags(&status.job));
            json.add("steps", Lazy(steps.iter().map(describe)));
            json.add("hand_written", &hand_written);
            plan_json::add(json, Some(&plan));
            findings.add_to_json(json, console);
        },
        |page| {
            if !args.yes {
                show_steps(page, &steps);
            }
            job_words::show(page, Some(&status));
            if earlier.own().is_some() {
                show_options(page, &status.job);
            }
            show_first_run(page, claude_dir, &plan);
            if !args.yes && !console.is_brief() && !plan.routines.is_empty() {
                page.blank();
                plan_text::runs(page, &plan);
            }
            advice.iter().for_each(|sentence| page.say(sentence));
            findings.show(page);
            show_hand_written(page, &hand_written);
            show_closing(page, args);
        },
    );
    Ok(Exit::Done)
}

/// The context in which this job would sweep, so that the preview shows what it would really do.
fn context_of_job<'a>(invocation: &Invocation<'a>, job: &InstalledJob) -> Result<Context<'a>> {
    let mut invocation = invocation.clone();
    invocation.desktop_dirs.clone_from(&job.desktop_dirs);
    if let Some(folder) = &job.xdg_config_home {
        invocation.environment.vars.insert("XDG_CONFIG_HOME".into(), folder.into());
    }
    Context::with_job(&invocation, Ok(Some(job.clone())))
}

/// What the user has to know or do for this job to work.
fn advice(job: &InstalledJob, earlier: &EarlierJob) -> Vec<String> {
    let mut advice = vec![APP_MUST_QUIT.to_owned()];
    advice.extend(job_words::scheduler_advice(job.scheduler).map(String::from));
    advice.extend(job.notifies_on_mac().then(|| job_words::SCRIPT_EDITOR.to_owned()));
    advice.extend(earlier.warning());
    advice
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

fn show_options(page: &mut Page, job: &InstalledJob) {
    let mut options = job_words::flags(job);
    options
        .extend(job.xdg_config_home.iter().map(|dir| format!("XDG_CONFIG_HOME={}", dir.display())));
    page.field("Options", format_args!("{} (as before, unless given anew)", options.join(" ")));
}

fn show_first_run(page: &mut Page, claude_dir: &Path, plan: &Plan) {
    page.field("Log", scheduler::log_file(claude_dir).display());
    let config = config::path(claude_dir);
    let absent = if config.exists() { "" } else { " (none yet)" };
    page.field("Policy", format_args!("from {}{absent}", config.display()));
    page.field(
        "First run",
        format_args!(
            "starts at once, and would sweep {}",
            match plan.due().next() {
                None => "nothing".to_owned(),
                Some(_) => undo_time::destinations(plan.due()),
            }
        ),
    );
    page.blank();
    plan_text::policies(page, plan);
}

fn show_closing(page: &mut Page, args: &InstallArgs) {
    let console = page.console;
    page.blank();
    if args.yes {
        page.suggest("Installed. To see that it works", &console.command("status"));
        return page.suggest("To remove it", &console.command("schedule remove --yes"));
    }
    let mut flags = args.job.to_arguments();
    flags.push("--yes".to_owned());
    page.say("This was a dry run.");
    page.suggest("To install it", &console.command_with("schedule install", &flags));
}
