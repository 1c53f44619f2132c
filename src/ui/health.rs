//! The job and the last sweep.

use serde::Serialize;

use super::console::Console;
use super::findings;
use super::words::{self, HOW_TO_QUIT};
use crate::job::diagnose::Finding;
use crate::job::health::{Health, UnrecordedJob};
use crate::job::last_sweep::{LastSweep, SweepResult};

#[derive(Serialize)]
pub struct LastSweepJson<'a> {
    at: String,
    result: SweepResult,
    message: &'a str,
    put_off_since: Option<String>,
}

impl<'a> LastSweepJson<'a> {
    pub fn of(last: &'a LastSweep) -> Self {
        LastSweepJson {
            at: words::instant(last.at),
            result: last.result,
            message: &last.message,
            put_off_since: last.put_off_since.map(words::instant),
        }
    }
}

pub fn faults(console: &Console, findings: &[Finding]) {
    findings::faults(console, findings).iter().for_each(|fault| console.fault(fault));
}

pub fn show(console: &Console, health: &Health) {
    match health.unrecorded_job {
        None => super::schedule::job(console, health.job.as_ref()),
        Some(UnrecordedJob::DetailsLost) => {
            console.field("Job", "installed, but its details are lost")
        }
        Some(UnrecordedJob::HandWritten) => {
            console.field("Job", "a line of your own in the crontab")
        }
    }
    match &health.last_sweep {
        Some(last) => show_last_sweep(console, health, last),
        None => console.field("Last sweep", "none yet"),
    }
}

fn show_last_sweep(console: &Console, health: &Health, last: &LastSweep) {
    let outcome = match last.result {
        SweepResult::Failed => "failed".into(),
        SweepResult::Refused | SweepResult::Waiting => "put off, as the app was running".into(),
        // The first sentence says what was swept.
        _ if console.is_brief() => {
            last.message.split_inclusive(". ").next().unwrap_or_default().to_owned()
        }
        _ => last.message.clone(),
    };
    console.field("Last sweep", format_args!("{}: {outcome}", console.minute(last.at)));
    if let Some(since) = last.put_off_since {
        let hint = if console.is_brief() { "" } else { HOW_TO_QUIT };
        let next = match health.has_waiter {
            true => "A sweep is waiting now, and needs the app closed for a moment.",
            false => "No sweep is waiting now; run sweep --yes with the app closed.",
        };
        console.field("Put off", format_args!("since {}. {next} {hint}", console.minute(since)));
    }
}
