//! Is unattended sweeping working?

use jiff::Timestamp;
use serde_json::{Value, json};

use super::console::Console;
use super::words::{self, HOW_TO_QUIT};
use crate::schedule::JobStatus;
use crate::state::last_sweep::{LastSweep, SweepResult};

const PUT_OFF_DAYS: i64 = 7;
/// A nightly job that has been silent this long is probably not being run.
const SILENT_DAYS: i64 = 3;

pub struct Health {
    pub job: Option<JobStatus>,
    pub has_waiter: bool,
    pub last_sweep: Option<LastSweep>,
    pub now: Timestamp,
}

impl Health {
    fn days_since(&self, time: Timestamp) -> i64 {
        self.now.duration_since(time).as_hours() / 24
    }

    /// What makes `--check` fail, each with what to do.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let last = self.last_sweep.as_ref();
        if last.is_some_and(|last| last.result == SweepResult::Failed) {
            faults.push("The last sweep failed. Mend the cause, then sweep again.".to_owned());
        }
        if self.job.as_ref().is_some_and(|status| !status.binary_exists) {
            faults.push("The job's binary is gone. Run schedule install --yes again.".to_owned());
        }
        let days = last.and_then(|last| last.put_off_since).map_or(0, |it| self.days_since(it));
        if days >= PUT_OFF_DAYS {
            faults.push(format!("Sweeps have been put off for {days} days. Quit the app."));
        }
        faults
    }

    pub fn last_sweep_document(&self) -> Value {
        let Some(last) = &self.last_sweep else { return Value::Null };
        json!({
            "at": words::instant(last.at),
            "result": last.result,
            "message": last.message,
            "put_off_since": last.put_off_since.map(words::instant),
        })
    }

    pub fn show(&self, console: &Console) {
        super::schedule::job(console, self.job.as_ref());
        match &self.last_sweep {
            Some(last) => self.show_last_sweep(console, last),
            None => console.field("Last sweep", "none yet"),
        }
        for fault in self.faults() {
            console.blank();
            console.say(fault);
        }
    }

    fn show_last_sweep(&self, console: &Console, last: &LastSweep) {
        let outcome = match last.result {
            SweepResult::Failed => format!("failed: {}", last.message),
            SweepResult::Refused | SweepResult::Waiting => "put off, as the app was running".into(),
            _ => last.message.clone(),
        };
        console.field("Last sweep", format_args!("{}: {outcome}", words::minute(last.at)));
        let silent_days = self.days_since(last.at);
        if self.job.is_some() && !self.has_waiter && silent_days >= SILENT_DAYS {
            console.field(
                "",
                format_args!("The job has not run for {silent_days} days; check its scheduler."),
            );
        }
        if let Some(since) = last.put_off_since {
            let next = match self.has_waiter {
                true => "A sweep is waiting now, and needs the app closed for ten seconds.",
                false => "No sweep is waiting now; run sweep --yes with the app closed.",
            };
            console.field(
                "Put off",
                format_args!("since {}. {next} {HOW_TO_QUIT}", words::minute(since)),
            );
        }
    }
}
