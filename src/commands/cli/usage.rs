//! A `sweep` whose command line cannot be parsed. Nobody sees the stderr of a cron line, so the
//! error has to reach the log and `status`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{Cli, Command, Global};

/// Just enough of the command line to report the error. It has no policy, and so cannot sweep.
pub struct UsageFailure {
    pub message: String,
    pub global: Global,
    pub log: PathBuf,
    pub notify: bool,
    /// Whether it was meant to sweep, and not to preview.
    pub was_for_real: bool,
}

impl UsageFailure {
    /// `None` unless this is an error of a `sweep` that names a log.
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
        let Cli { command: Command::Sweep(args), global } = super::parse(kept).ok()? else {
            return None;
        };
        let rendered = error.render().to_string();
        Some(UsageFailure {
            message: rendered.lines().next()?.trim_start_matches("error: ").to_owned(),
            global,
            was_for_real: args.is_for_real(),
            notify: args.notify,
            log: args.log?,
        })
    }
}
