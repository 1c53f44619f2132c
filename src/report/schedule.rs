//! The scheduled job, and the steps that install or remove it.

use std::path::Path;

use serde_json::{Value, json};

use super::console::Console;
use super::{rows, words};
use crate::environment::Os;
use crate::evidence::Problem;
use crate::plan::Plan;
use crate::plan::policy::Rules;
use crate::schedule::step::Step;
use crate::schedule::{JobStatus, log_file};
use crate::state::job::Scheduler;
use crate::{config, quote};

const APP_MUST_QUIT: &str = "The job sweeps only while the desktop app is closed. If the app never \
    quits, nothing is swept; once the job has started, quitting it for ten seconds is enough.";

pub struct Installation<'a> {
    pub claude_dir: &'a Path,
    pub is_preview: bool,
    pub status: JobStatus,
    pub steps: Vec<Step>,
    pub hand_written: Vec<String>,
    pub notes: Vec<String>,
    pub next_command: String,
}

impl Installation<'_> {
    pub fn show(mut self, console: &Console, plan: &Plan, rules: &Rules, problems: &[Problem]) {
        self.notes.push(APP_MUST_QUIT.to_owned());
        let more = json!({
            "dry_run": self.is_preview,
            "job": job_document(Some(&self.status)),
            "steps": steps_document(&self.steps),
            "hand_written": self.hand_written,
        });
        console.document(&rows::document(self.claude_dir, plan, &self.notes, problems, more));
        if self.is_preview {
            steps(console, &self.steps);
        }
        job(console, Some(&self.status));
        console.field("Log", log_file(self.claude_dir).display());
        console.field("Policy", format_args!("from {}", config::path(self.claude_dir).display()));
        let when = match self.status.job.scheduler {
            Scheduler::Launchd | Scheduler::Systemd => "at once".to_owned(),
            Scheduler::Schtasks | Scheduler::Cron => format!("by {}", self.status.job.at),
        };
        let candidates = super::plan::candidates(plan);
        console.field("First run", format_args!("starts {when}, and would delete {candidates}"));
        console.blank();
        super::plan::policies(console, plan, rules);
        if self.is_preview && !plan.routines.is_empty() {
            console.blank();
            super::plan::runs(console, plan);
        }
        for note in &self.notes {
            console.blank();
            console.say(note);
        }
        hand_written(console, &self.hand_written);
        super::sweep::problems(console, problems);
        console.blank();
        if self.is_preview {
            console.say("This was a dry run.");
        }
        let purpose =
            if self.is_preview { "To install it" } else { "Installed. To see that it works" };
        console.suggest(purpose, &self.next_command);
    }
}

pub fn job_document(status: Option<&JobStatus>) -> Value {
    let Some(JobStatus { job, binary_exists }) = status else { return Value::Null };
    json!({
        "scheduler": job.scheduler,
        "at": job.at,
        "binary": words::path(&job.binary),
        "binary_exists": binary_exists,
    })
}

pub fn job(console: &Console, status: Option<&JobStatus>) {
    let Some(JobStatus { job, binary_exists }) = status else {
        return console.field("Job", "not installed; see routine-sweeper schedule install");
    };
    let event = if job.scheduler == Scheduler::Cron { "boot" } else { "login" };
    console
        .field("Job", format_args!("nightly at {} and at {event}, by {}", job.at, job.scheduler));
    let gone = if *binary_exists { "" } else { ", which is gone" };
    console.field("", format_args!("runs {}{gone}", job.binary.display()));
}

/// Each step as a title and the text that it writes.
fn describe(step: &Step) -> (String, &str) {
    match step {
        Step::Write { path, text } | Step::WriteUtf16 { path, text } => {
            (format!("write {}", path.display()), text)
        }
        Step::Remove { path } => (format!("remove {}", path.display()), ""),
        Step::Run { words, .. } => {
            let words: Vec<_> = words.iter().map(|it| quote::for_shell(Os::CURRENT, it)).collect();
            (format!("run {}", words.join(" ")), "")
        }
        Step::Crontab { own_lines, .. } if own_lines.is_empty() => {
            ("remove its lines from your crontab".to_owned(), "")
        }
        Step::Crontab { own_lines, .. } => {
            ("put these lines in your crontab".to_owned(), own_lines)
        }
    }
}

pub fn steps_document(steps: &[Step]) -> Value {
    steps.iter().map(describe).map(|(step, text)| json!({ "step": step, "text": text })).collect()
}

pub fn steps(console: &Console, steps: &[Step]) {
    console.heading("Steps");
    for (title, text) in steps.iter().map(describe) {
        console.row(format_args!("  {title}"));
        text.lines().for_each(|line| console.row(format!("    {line}").trim_end()));
    }
    console.blank();
}

pub fn hand_written(console: &Console, lines: &[String]) {
    for line in lines {
        console.say("Your crontab has a hand-written sweeper line, which is left alone:");
        console.row(format_args!("  {line}"));
    }
}
