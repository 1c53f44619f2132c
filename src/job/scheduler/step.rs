//! The changes that install or remove a job, as values that can be shown before they are made.
#![allow(clippy::disallowed_methods)]

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::sys::environment::Environment;
use crate::sys::program::Call;

const RETRIES: usize = 12;
const RETRY_PAUSE: Duration = Duration::from_millis(500);

/// One change to the machine.
pub enum Step {
    Write {
        path: PathBuf,
        text: String,
    },
    WriteUtf16 {
        path: PathBuf,
        text: String,
    },
    Remove {
        path: PathBuf,
    },
    Run {
        call: Call,
        if_it_fails: IfItFails,
    },
    /// Starts the job, for a scheduler that cannot be asked to.
    Start(Call),
    /// Replaces the crontab. Only `own_lines` are ever shown, as a crontab can hold secrets.
    Crontab {
        table: Vec<u8>,
        own_lines: String,
    },
}

/// What to do when a program fails.
#[derive(Clone, Copy, PartialEq)]
pub enum IfItFails {
    Stop,
    /// For stopping what may not be running.
    GoOn,
    TryAgain,
}

impl Step {
    pub fn run(words: &[&str], if_it_fails: IfItFails) -> Step {
        Step::Run { call: Call::of(words), if_it_fails }
    }

    /// Carries out the steps in order. Returns false if one with [`IfItFails::GoOn`] failed.
    pub fn apply_all(steps: &[Step], environment: &Environment) -> Result<bool> {
        let mut all_went_well = true;
        for step in steps {
            match step.apply(environment) {
                Err(_) if matches!(step, Step::Run { if_it_fails: IfItFails::GoOn, .. }) => {
                    all_went_well = false
                }
                result => result?,
            }
        }
        Ok(all_went_well)
    }

    fn apply(&self, environment: &Environment) -> Result<()> {
        match self {
            Step::Write { path, text } => write(path, text.as_bytes()),
            Step::WriteUtf16 { path, text } => {
                let units = [0xfeff].into_iter().chain(text.encode_utf16());
                write(path, &units.flat_map(u16::to_le_bytes).collect::<Vec<_>>())
            }
            Step::Remove { path } => match fs::remove_file(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                result => result.with_context(|| format!("cannot remove {}", path.display())),
            },
            Step::Run { call, if_it_fails: IfItFails::Stop | IfItFails::GoOn } => {
                call.run(environment).map(drop)
            }
            Step::Run { call, if_it_fails: IfItFails::TryAgain } => {
                for _ in 0..RETRIES {
                    if call.output(environment)?.status.success() {
                        return Ok(());
                    }
                    environment.clock.sleep(RETRY_PAUSE);
                }
                call.run(environment).map(drop)
            }
            Step::Start(job) => job.start(environment),
            Step::Crontab { table, .. } => {
                Call { input: table.clone(), ..Call::of(&["crontab", "-"]) }
                    .run(environment)
                    .map(drop)
            }
        }
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(path.is_file() || !path.exists(), "{} is not a regular file", path.display());
    let written =
        fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}
