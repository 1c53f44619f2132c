//! Our own folder, `<Claude folder>/routine-sweeper/`: the names in it, and how its JSON files are
//! read and written. `docs/reference/stored-formats.md` describes each file.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk;
use super::files::{self, Problem};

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

    pub fn names(&self) -> PathBuf {
        self.0.join("names.json")
    }

    pub fn clock(&self) -> PathBuf {
        self.0.join("clock.json")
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

/// Reads one of our JSON files. Returns `None` if it is absent.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Problem> {
    read_known_version(path).map_err(|error| Problem::new(path, error))
}

fn read_known_version<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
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

/// Replaces one of our JSON files, at once and durably. The format version is its first field.
pub fn write(path: &Path, content: impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        content: T,
    }

    let versioned = Versioned { version: FORMAT_VERSION, content };
    disk::make_folder(path.parent().unwrap_or(path))?;
    disk::write(path, |file| Ok(serde_json::to_writer(file, &versioned)?))
}
