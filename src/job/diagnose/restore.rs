//! How a restore went.

use super::{Finding, exit_of_reading};
use crate::sys::exit::Exit;
use crate::trash::restore::{App, RecordWaits, Returned};

pub fn findings(returned: &Returned) -> Vec<Finding> {
    let mut findings = Vec::new();
    if returned.app == App::MayBeRunning {
        findings.push(Finding::RowsReturnAtLaunch);
    }
    for why in [RecordWaits::ForAppToQuit, RecordWaits::ForUnreadableFile, RecordWaits::ForDataDir]
    {
        let runs = returned.entries.iter().filter(|(_, waits)| *waits == why).count();
        if runs > 0 {
            findings.push(Finding::RecordsWait { runs, why });
        }
    }
    findings
}

/// A record that only waits for the app to quit needs no mending, and is no failure.
pub fn exit(returned: &Returned, findings: &[Finding]) -> Exit {
    let mut waits = returned.entries.iter().map(|(_, waits)| waits);
    let needs_mending =
        waits.any(|waits| !matches!(waits, RecordWaits::No | RecordWaits::ForAppToQuit));
    exit_of_reading(findings).or_failed(needs_mending || !returned.failed.is_empty())
}
