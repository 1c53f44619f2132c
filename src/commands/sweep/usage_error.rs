//! A `sweep` whose command line cannot be parsed. Nobody sees the stderr of a cron line, so the
//! error has to reach the log and `status`.

use std::ffi::OsString;

use anyhow::Result;

use super::{Sweep, SweepArgs};
use crate::commands::{Cli, Command, Global, Invocation};
use crate::sys::exit::Exit;

/// The error, with just enough of the command line to report it.
pub struct UsageError {
    message: String,
    pub global: Global,
    /// These lack the policy, and so must never be swept with.
    args: SweepArgs,
}

impl UsageError {
    /// Picks out the error of a `sweep` that names a log. Any other is clap's to print.
    pub fn of(error: &clap::Error, mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        if !error.use_stderr() {
            return None;
        }
        let mut kept = vec![OsString::new()];
        while let Some(argument) = arguments.next() {
            match argument.to_string_lossy().split('=').collect::<Vec<_>>()[..] {
                ["--log" | "--claude-dir"] => kept.extend([argument.clone(), arguments.next()?]),
                ["--log" | "--claude-dir", ..] | ["sweep" | "--yes" | "--dry-run" | "--notify"] => {
                    kept.push(argument.clone())
                }
                _ => {}
            }
        }
        let Cli { command: Some(Command::Sweep(args)), global } =
            crate::commands::parse(kept).ok()?
        else {
            return None;
        };
        let rendered = error.render().to_string();
        let message = rendered.lines().next()?.trim_start_matches("error: ").to_owned();
        args.log.is_some().then_some(UsageError { message, global, args })
    }

    /// Writes the error to the log. If a real sweep was meant, it is also recorded as its failure.
    pub fn report(&self, invocation: &Invocation) -> Result<Exit> {
        invocation.refuse_root_in_anothers_folder()?;
        let error = super::open_log(invocation, &self.args)
            .err()
            .unwrap_or_else(|| Exit::Usage.because(&self.message));
        if self.args.is_for_real() {
            Ok(Sweep::new(invocation, &self.args).fail(error))
        } else {
            Err(error)
        }
    }
}
