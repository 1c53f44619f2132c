//! Reads and writes `names.json`, which has the names that routines have had.

use anyhow::Result;
use jiff::Timestamp;

use crate::plan::names::NotedNames;
use crate::scan::Scan;
use crate::sys::files::Problem;
use crate::sys::lock::Lock;
use crate::sys::own_dir::{self, OwnDir};

pub fn read(own: &OwnDir) -> Result<NotedNames, Problem> {
    Ok(own_dir::read(&own.names())?.unwrap_or_default())
}

/// Adds the names in a scan to those that were read `before`, if that changes anything.
pub fn add(
    _held: &Lock,
    own: &OwnDir,
    before: &NotedNames,
    scan: &Scan,
    now: Timestamp,
) -> Result<()> {
    let mut after = before.clone();
    after.add(scan, now);
    if after == *before { Ok(()) } else { own_dir::write(&own.names(), after) }
}
