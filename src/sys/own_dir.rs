//! Our own stored formats, all under `<Claude folder>/routine-sweeper/`. They are read here and
//! written by `execute`. `docs/stored-formats.md` describes them.

use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;

pub const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug)]
pub struct OwnDir(pub PathBuf);

impl OwnDir {
    pub fn of(claude_dir: &Path) -> Self {
        OwnDir(claude_dir.join("routine-sweeper"))
    }

    pub fn trash(&self) -> PathBuf {
        self.0.join("trash")
    }

    pub fn restored(&self) -> PathBuf {
        self.0.join("restored.json")
    }

    pub fn last_sweep(&self) -> PathBuf {
        self.0.join("last-sweep.json")
    }

    pub fn history(&self) -> PathBuf {
        self.0.join("history.jsonl")
    }

    pub fn job(&self) -> PathBuf {
        self.0.join("job.json")
    }

    pub fn task_definition(&self) -> PathBuf {
        self.0.join("task.xml")
    }

    pub fn lock(&self) -> PathBuf {
        self.0.join("lock")
    }

    pub fn waiter_lock(&self, key: u64) -> PathBuf {
        self.0.join(format!("waiter-{key:016x}.lock"))
    }

    pub fn notified(&self) -> PathBuf {
        self.0.join("notified.json")
    }

    pub fn waiter_stop(&self) -> PathBuf {
        self.0.join("waiter.stop")
    }
}

/// A stored file: the format version, then the content's own fields.
#[derive(Serialize)]
pub struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

impl<T> Versioned<T> {
    pub fn new(content: T) -> Self {
        Versioned { version: FORMAT_VERSION, content }
    }
}

/// `None` if the file is absent.
pub fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    // Not `files::read`: a manifest grows with the sweep, and must open at any size.
    let read = || {
        files::must_be_regular(&path.symlink_metadata()?)?;
        std::fs::read(path)
    };
    let Some(bytes) = files::unless_absent(path, read())? else { return Ok(None) };
    match files::parse_object::<Header>(&bytes)?.version {
        FORMAT_VERSION => files::parse_object(&bytes).map(Some),
        other => Err(io::Error::other(format!(
            "it has format version {other}, which takes a newer routine-sweeper"
        ))),
    }
}
