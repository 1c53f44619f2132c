//! What to make of a scan, a sweep and the job's state. It reads nothing and prints nothing.

mod finding;
mod format;
pub mod health;
pub mod notifications;
pub mod outcome;
pub mod plan;
pub mod restore;

use std::path::PathBuf;

pub use self::finding::{Finding, Weight};
pub use self::format::IN_A_ROW;
use crate::exit::Exit;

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
