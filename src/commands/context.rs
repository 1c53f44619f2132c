//! What every command starts from: the machine, the console and the folders.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};

use super::cli::Global;
use crate::config::{self, Config};
use crate::job::scheduler::JobAddress;
use crate::scan::folders::{self, DataDir, Folders};
use crate::sys::environment::Environment;
use crate::sys::exit::Exit;
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::sys::own_dir::OwnDir;
use crate::ui::console::Console;

#[derive(Clone)]
pub struct Context<'a> {
    pub console: &'a Console,
    pub environment: Environment,
    /// Absolute, as are `desktop_dirs`.
    pub claude_dir: PathBuf,
    /// From the flag.
    pub desktop_dirs: Vec<PathBuf>,
    global: &'a Global,
}

impl<'a> Context<'a> {
    pub fn new(global: &'a Global, environment: Environment, console: &'a Console) -> Result<Self> {
        let absolute = |path: &Path| -> Result<PathBuf> {
            Ok(std::path::absolute(environment.expand_home(path))?.components().collect())
        };
        console.shorten_home(&environment.home);
        let by_default = || environment.folder("CLAUDE_CONFIG_DIR", ".claude");
        Ok(Context {
            console,
            claude_dir: absolute(&global.claude_dir.clone().unwrap_or_else(by_default))?,
            desktop_dirs: global
                .desktop_dirs
                .iter()
                .map(|path| absolute(path))
                .collect::<Result<_>>()?,
            environment,
            global,
        })
    }

    pub fn now(&self) -> Timestamp {
        self.environment.clock.now()
    }

    pub fn local_now(&self) -> ZonedDateTime {
        self.now().to_zoned_datetime(self.environment.clock.zone())
    }

    pub fn own(&self) -> OwnDir {
        OwnDir::of(&self.claude_dir)
    }

    pub fn address(&self) -> JobAddress<'_> {
        JobAddress::of(&self.environment, &self.claude_dir)
    }

    /// For commands that need no policy.
    pub fn folders(&self) -> Result<Folders> {
        self.folders_with(&config::read_leniently(&self.claude_dir))
    }

    pub fn folders_with(&self, config: &Config) -> Result<Folders> {
        let configured = &config.desktop_dirs;
        if self.global.claude_dir.is_some() {
            must_be_folder("--claude-dir", &self.claude_dir)?;
        } else if let Some(nearest) =
            self.claude_dir.ancestors().find(|path| !files::is_absent(path))
        {
            // A link to a disk that is not mounted must not pass for a folder with no sessions yet.
            must_be_folder("the path of the Claude folder", nearest)?;
        }
        self.desktop_dirs.iter().try_for_each(|dir| must_be_folder("--desktop-dir", dir))?;
        let named_by_flag = !self.desktop_dirs.is_empty();
        let paths = if named_by_flag {
            self.desktop_dirs.clone()
        } else if !configured.is_empty() {
            let resolve = |dir: &PathBuf| self.claude_dir.join(self.environment.expand_home(dir));
            configured.iter().map(resolve).collect()
        } else {
            folders::conventional(&self.environment)
        };
        let data_dirs =
            folders::distinct(paths.into_iter()).map(|path| DataDir { path, named_by_flag });
        Ok(Folders {
            environment: self.environment.clone(),
            claude: self.claude_dir.clone(),
            data_dirs: data_dirs.collect(),
            keeps_history: config.history.unwrap_or(true),
        })
    }

    /// What root wrote there, its owner could not change, restore or purge.
    pub fn refuse_root_in_anothers_folder(&self) -> Result<()> {
        match self.claude_dir.ancestors().find_map(files::owner) {
            Some(owner) if self.environment.is_root && owner != 0 => {
                Err(Exit::Usage.because(format!(
                    "{} belongs to another user, who could not change what root writes there; run \
                 this without sudo, or with sudo -u '#{owner}'",
                    self.claude_dir.display()
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn lock(&self) -> Result<Lock> {
        Lock::take(&self.own())?.ok_or_else(|| {
            let folder = self.claude_dir.display();
            Exit::Locked.because(format!(
                "another sweep or restore is at work in {folder}; try again when it has finished"
            ))
        })
    }
}

pub fn must_be_folder(source: &str, path: &Path) -> Result<()> {
    let cause = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => return Ok(()),
        Ok(_) => "is not a folder".to_owned(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => "does not exist".to_owned(),
        Err(error) => format!("cannot be opened: {error}"),
    };
    Err(Exit::Usage.because(format!("{source} names {}, which {cause}", path.display())))
}
