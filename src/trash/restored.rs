//! The ids of the runs that a person has restored, which later sweeps leave alone.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};

use crate::sys::own_dir::{self, OwnDir};

#[derive(Default, Deserialize, Serialize)]
pub struct Restored {
    pub ids: BTreeSet<String>,
}

pub fn read(own: &OwnDir) -> io::Result<BTreeSet<String>> {
    Ok(own_dir::read::<Restored>(&own.restored())?.unwrap_or_default().ids)
}
