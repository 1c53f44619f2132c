//! The ids of the runs that a person has restored, which later sweeps leave alone.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::LockedTrash;
use crate::sys::files::Problem;
use crate::sys::own_dir::{self, OwnDir};

#[derive(Default, Deserialize, Serialize)]
struct Restored {
    ids: BTreeSet<String>,
}

pub fn read(own: &OwnDir) -> Result<BTreeSet<String>, Problem> {
    Ok(own_dir::read::<Restored>(&own.restored())?.unwrap_or_default().ids)
}

pub fn write(_locked: &LockedTrash, own: &OwnDir, ids: BTreeSet<String>) -> Result<()> {
    own_dir::write(&own.restored(), Restored { ids })
}
