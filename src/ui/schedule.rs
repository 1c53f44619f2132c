//! The scheduled job, and the steps that install or remove it.

use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::run_line::SummaryOf;
use super::{findings, plan_json, words};
use crate::config;
use crate::job::diagnose::Finding;
use crate::job::installed::Scheduler;
use crate::job::scheduler::step::Step;
use crate::job::scheduler::{JobStatus, log_file};
use crate::plan::Plan;
use crate::plan::policy::Rules;
use crate::sys::environment::Os;
use crate::sys::quote;

pub struct Installation<'a> {
    pub claude_dir: &'a Path,
    pub is_preview: bool,
    pub status: JobStatus,
    pub steps: Vec<Step>,
    pub hand_written: Vec<String>,
    pub findings: Vec<Finding>,
    pub install_command: String,
}

impl Installation<'_> {
    pub fn show(&self, console: &Console, plan: &Plan, rules: &Rules, summary_of: SummaryOf) {
        #[derive(Serialize)]
        struct More<'a> {
            dry_run: bool,
            job: Option<JobJson<'a>>,
            steps: Vec<StepJson<'a>>,
            hand_written: &'a [String],
        }
        let more = More {
            dry_run: self.is_preview,
            job: JobJson::of(&self.status),
            steps: self.steps.iter().map(describe).collect(),
            hand_written: &self.hand_written,
        };
        console.document(&plan_json::document(
            console,
            self.claude_dir,
            plan,
            &self.findings,
            more,
        ));
        if self.is_preview {
            steps(console, &self.steps);
        }
        job(console, Some(&self.status));
        console.field("Log", log_file(self.claude_dir).display());
        console.field("Policy", format_args!("from {}", config::path(self.claude_dir).display()));
        console.field(
            "First run",
            format_args!("starts at once, and would sweep {}", super::plan::due(plan)),
        );
        console.blank();
        super::plan::policies(console, plan, rules);
        if self.is_preview && !plan.routines.is_empty() {
            console.blank();
            super::plan::runs(console, plan, summary_of);
        }
        findings::all_faults_and_notes(console, &self.findings);
        hand_written(console, &self.hand_written);
        findings::problems(console, &self.findings);
        console.blank();
        if self.is_preview {
            console.say("This was a dry run.");
            console.suggest("To install it", &self.install_command);
        } else {
            console.suggest("Installed. To see that it works", &console.command("status"));
        }
    }
}

/// `schedule show`.
pub struct Installed<'a> {
    pub claude_dir: &'a Path,
    pub status: Option<JobStatus>,
    /// Whether a scheduler has a job for this folder, whatever our own record says.
    pub is_in_a_scheduler: bool,
    pub hand_written: Vec<String>,
}

impl Installed<'_> {
    pub fn show(&self, console: &Console) {
        #[derive(Serialize)]
        struct Document<'a> {
            installed: bool,
            job: Option<JobJson<'a>>,
            log: String,
            hand_written: &'a [String],
        }
        let log = log_file(self.claude_dir);
        console.document(&Document {
            installed: self.status.as_ref().is_some_and(|status| !status.is_lost())
                || self.is_in_a_scheduler,
            job: self.status.as_ref().and_then(JobJson::of),
            log: words::path(&log),
            hand_written: &self.hand_written,
        });
        if self.status.is_none() && self.is_in_a_scheduler {
            console.field(
                "Job",
                "installed, but its details are lost; run schedule install --yes again",
            );
        } else {
            job(console, self.status.as_ref());
        }
        if self.status.is_some() {
            console.field("Log", log.display());
        }
        hand_written(console, &self.hand_written);
    }
}

/// `schedule remove`.
pub struct Removal<'a> {
    pub claude_dir: &'a Path,
    pub is_preview: bool,
    pub steps: Vec<Step>,
    pub asked_every_scheduler: bool,
    pub had_waiter: bool,
    pub hand_written: Vec<String>,
}

impl Removal<'_> {
    pub fn show(&self, console: &Console) {
        #[derive(Serialize)]
        struct Document<'a> {
            dry_run: bool,
            steps: Vec<StepJson<'a>>,
            ended_waiter: bool,
            hand_written: &'a [String],
        }
        let ended_waiter = self.had_waiter && !self.is_preview;
        console.document(&Document {
            dry_run: self.is_preview,
            steps: self.steps.iter().map(describe).collect(),
            ended_waiter,
            hand_written: &self.hand_written,
        });
        if self.is_preview && (self.had_waiter || !self.steps.is_empty()) {
            steps(console, &self.steps);
            console.say(
                "This was a dry run. Removing the job will also end the sweep that waits, if any.",
            );
            console.suggest("To remove it", &console.command("schedule remove --yes"));
        } else if !self.steps.is_empty() {
            console.say("Removed the job. The trash is purged only when you sweep or empty it.");
        } else if self.asked_every_scheduler {
            console.say(format_args!("Found no job for {}.", self.claude_dir.display()));
        }
        if ended_waiter {
            console.say("Ended the sweep that was waiting for the app to quit.");
        }
        hand_written(console, &self.hand_written);
    }
}

#[derive(Serialize)]
pub struct JobJson<'a> {
    scheduler: Scheduler,
    at: &'a str,
    binary: String,
    binary_exists: bool,
}

impl<'a> JobJson<'a> {
    /// `None` for a job that its scheduler will not run.
    pub fn of(status: &'a JobStatus) -> Option<Self> {
        (!status.is_lost()).then(|| JobJson {
            scheduler: status.job.scheduler,
            at: &status.job.at,
            binary: words::path(&status.job.binary),
            binary_exists: status.binary_exists,
        })
    }
}

pub fn job(console: &Console, status: Option<&JobStatus>) {
    let see_install = format!("see {}", console.command("schedule install"));
    let Some(status @ JobStatus { job, .. }) = status else {
        return console.field("Job", format_args!("not installed; {see_install}"));
    };
    if status.is_lost() {
        let scheduler = job.scheduler;
        return console.field("Job", format_args!("{scheduler} no longer runs it; {see_install}"));
    }
    let event = if job.scheduler == Scheduler::Cron { "boot" } else { "login" };
    console
        .field("Job", format_args!("nightly at {} and at {event}, by {}", job.at, job.scheduler));
    let gone = if status.binary_exists { "" } else { ", which is gone" };
    console.field("", format_args!("runs {}{gone}", job.binary.display()));
    if job.scheduler == Scheduler::Schtasks {
        console.field(
            "",
            "Windows cannot replace a program that is running, so remove the job before you \
             upgrade.",
        );
    }
}

#[derive(Serialize)]
struct StepJson<'a> {
    step: String,
    /// What it writes.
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

fn steps(console: &Console, steps: &[Step]) {
    console.heading("Steps");
    for StepJson { step, text } in steps.iter().map(describe) {
        console.row(format_args!("  {step}"));
        text.lines().for_each(|line| console.row(format!("    {line}").trim_end()));
    }
    console.blank();
}

fn hand_written(console: &Console, lines: &[String]) {
    for line in lines {
        console.say("Your crontab has a hand-written sweeper line, which is left alone:");
        console.row(format_args!("  {line}"));
    }
}
