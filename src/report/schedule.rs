//! The scheduled job, and the steps that install or remove it.

use serde_json::{Value, json};

use super::console::Console;
use super::words;
use crate::environment::Os;
use crate::quote;
use crate::schedule::JobStatus;
use crate::schedule::step::Step;

pub const APP_MUST_QUIT: &str = "The job sweeps only while the desktop app is closed. If the app \
    never quits, nothing is swept; quitting it for ten seconds is enough.";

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
    console.field(
        "Job",
        format_args!("nightly at {} and at login or boot, by {}", job.at, job.scheduler),
    );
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
