//! What to make of a scan, a sweep and the job's state. It reads nothing and prints nothing.

pub mod finding;
pub mod outcome;
pub mod plan;
pub mod policy;
pub mod restore;

use std::path::PathBuf;

pub use self::finding::{Finding, Weight};
pub use super::format_change::IN_A_ROW;
use crate::scan::desktop::tasks::Tasks;
use crate::sys::exit::Exit;
use crate::sys::suggest::nearest;

/// The exit code of a command that only reads: a file that it could not read is a failure.
pub fn exit_of_reading(findings: &[Finding]) -> Exit {
    Exit::Done.or_failed(findings.iter().any(|finding| finding.weight() == Weight::Problem))
}

/// The exit code of `status --check`.
pub fn exit_of_check(findings: &[Finding]) -> Exit {
    Exit::Done.or_failed(findings.iter().any(Finding::is_fault))
}

pub fn strays(paths: Vec<PathBuf>) -> Option<Finding> {
    (!paths.is_empty()).then_some(Finding::Strays(paths))
}

/// Those of the routines that were asked for which do not exist.
pub fn unknown_routines<'a>(
    asked_for: &[String],
    existing: impl Iterator<Item = &'a str> + Clone,
    tasks: &Tasks,
) -> Vec<Finding> {
    let unknown =
        asked_for.iter().filter(|name| !existing.clone().any(|existing| existing == *name));
    let finding = |name: &String| {
        let shown_so =
            tasks.iter().filter(|(id, task)| *id != name && task.display_names.contains(name));
        let meant =
            shown_so.map(|(id, _)| id.as_str()).min().or_else(|| nearest(name, existing.clone()));
        Finding::UnknownRoutine { name: name.clone(), nearest: meant.map(str::to_owned) }
    };
    unknown.map(finding).collect()
}
