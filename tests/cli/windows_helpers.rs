//! What the `windows_*` tests share.

use std::fs::{self, File};
use std::io::Write;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::home::*;

pub const SHARE_NOTHING: u32 = 0;
pub const SHARE_READING: u32 = 1;

/// As C's `fopen` does: others may read and write, but not rename or delete.
pub const SHARE_CONTENT: u32 = 3;

pub fn hold(path: &Path, sharing: u32) -> File {
    File::options().read(true).share_mode(sharing).open(path).unwrap()
}

/// Writes straight to stderr, as the runner hides what a passing test prints with `eprintln!`.
#[allow(clippy::explicit_write)]
pub fn say_skipped(why: &str) {
    let test = std::thread::current();
    writeln!(std::io::stderr(), "SKIPPED {}: {why}", test.name().unwrap_or("a test")).unwrap();
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

pub fn home_with_a_whole_run() -> Home {
    let home = Home::new();
    home.long_cleanup_period();
    home.run("a", "r", DAY);
    home.side_files("a");
    home.record("a", json!({}));
    home
}

pub fn system_folder() -> PathBuf {
    Path::new(&std::env::var_os("SYSTEMROOT").unwrap()).join("System32")
}
