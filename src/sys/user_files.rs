//! Writes the files that a command was asked for by name: the config, Claude Code's settings, and
//! an export. A link stays a link, and a file that is read-only stays as it is.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{disk, files};

/// Replaces a file with what `fill` writes.
pub fn replace(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    write_if(path, fill, |_| Ok(()))
}

/// Replaces a file with an edited text, unless someone has saved it since it was read. `as_read`
/// is what it held then, if it existed.
pub fn save_edit(path: &Path, as_read: Option<&[u8]>, text: &str) -> Result<()> {
    write_if(
        path,
        |file| file.write_all(text.as_bytes()),
        |target| {
            if files::read(target)?.as_deref() == as_read {
                return Ok(());
            }
            Err(io::Error::other("it has changed since it was read; run the command again"))
        },
    )
}

fn write_if(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    may_replace: impl Fn(&Path) -> io::Result<()>,
) -> Result<()> {
    let target = files::real_path(path);
    // A rename would replace it all the same, since that takes only the right to change its folder.
    let is_read_only = target.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
    ensure!(!is_read_only, "cannot write {}: it is read-only", target.display());
    disk::make_folder(target.parent().unwrap_or(&target))?;
    disk::write_if(&target, fill, || may_replace(&target))
}
