//! `schedule`: installs, shows and removes the job.

mod install;
mod options;
mod remove;

use anyhow::{Result, anyhow};
use clap::Subcommand;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use crate::job::scheduler::step::Step;
use crate::job::scheduler::{self, JobAddress, cron};
use crate::sys::environment::Os;
use crate::sys::exit::Exit;
use crate::sys::quote;
use crate::ui::job_words::{self, JobJson};
use crate::ui::page::Page;
use crate::ui::words;

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// Install the job (a preview unless --yes). Its policy comes from the config file
    Install(install::InstallArgs),
    /// Show the installed job
    Show,
    /// Remove the job and end its waiting sweep (a preview unless --yes)
    Remove {
        /// Really remove it
        #[arg(long)]
        yes: bool,
    },
}

impl ScheduleCommand {
    pub fn is_for_real(&self) -> bool {
        match self {
            ScheduleCommand::Install(args) => args.yes,
            ScheduleCommand::Show => false,
            ScheduleCommand::Remove { yes } => *yes,
        }
    }
}

pub fn run(invocation: &Invocation, command: &ScheduleCommand) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let address = JobAddress::of(&invocation.environment, &invocation.claude_dir);
    match command {
        ScheduleCommand::Install(args) => install::run(invocation, &context, &address, args),
        ScheduleCommand::Show => show(&context, &address),
        ScheduleCommand::Remove { yes } => remove::run(invocation, &context, &address, *yes),
    }
}

fn show(context: &Context, address: &JobAddress) -> Result<Exit> {
    let job = context.job.clone().map_err(|problem| anyhow!("{problem}; install the job again"))?;
    let are_details_lost = job.is_none() && address.is_in_any_scheduler();
    let status = job.map(|job| address.status(job));
    let log = scheduler::log_file(&context.folders.claude);
    let hand_written = cron::hand_written_lines(&context.folders.environment);

    context.console.emit(
        |json| {
            json.add(
                "installed",
                are_details_lost || status.as_ref().is_some_and(|status| !status.is_lost()),
            );
            json.add("job", status.as_ref().and_then(JobJson::of));
            json.add("log", words::path(&log));
            json.add("hand_written", &hand_written);
        },
        |page| {
            if are_details_lost {
                page.field(
                    "Job",
                    "installed, but its details are lost; run schedule install --yes again",
                );
            } else {
                job_words::show(page, status.as_ref());
            }
            if status.is_some() {
                page.field("Log", log.display());
            }
            show_hand_written(page, &hand_written);
        },
    );
    Ok(Exit::Done)
}

/// A step in words, as the preview and the JSON show it.
#[derive(Serialize)]
struct StepJson<'a> {
    step: String,
    /// The text that the step writes, if any.
    text: &'a str,
}

fn describe(step: &Step) -> StepJson<'_> {
    let (step, text): (String, &str) = match step {
        Step::Write { path, text } | Step::WriteUtf16 { path, text } => {
            (format!("write {}", path.display()), text)
        }
        Step::Remove { path } => (format!("remove {}", path.display()), ""),
        Step::Start(_) => ("start the job now".to_owned(), ""),
        Step::Run { call, .. } => {
            let words: Vec<_> =
                call.words.iter().map(|word| quote::for_shell(Os::CURRENT, word)).collect();
            (format!("run {}", words.join(" ")), "")
        }
        Step::Crontab { own_lines, .. } if own_lines.is_empty() => {
            ("remove its lines from your crontab".to_owned(), "")
        }
        Step::Crontab { own_lines, .. } => {
            ("put these lines in your crontab".to_owned(), own_lines)
        }
    };
    StepJson { step, text }
}

fn show_steps(page: &mut Page, steps: &[Step]) {
    if page.console.is_brief() {
        return page
            .field("Changes", format_args!("{} in your scheduler; -v shows each", steps.len()));
    }
    page.heading("Steps");
    for StepJson { step, text } in steps.iter().map(describe) {
        page.row(format_args!("  {step}"));
        text.lines().for_each(|line| page.row(format!("    {line}").trim_end()));
    }
    page.blank();
}

fn show_hand_written(page: &mut Page, lines: &[String]) {
    for line in lines {
        page.say("Your crontab has a hand-written sweeper line, which is left alone:");
        page.row(format_args!("  {line}"));
    }
}
