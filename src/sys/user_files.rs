//! Writes the files that a command was asked for by name: the config, Claude Code's settings, and
//! an export.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::{disk, files};

/// Writes through a link, so that it stays one.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let target = files::real_path(path);
    disk::make_folder(target.parent().unwrap_or(&target))?;
    disk::write(&target, fill)
}
