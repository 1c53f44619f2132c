//! What is known when the program starts, before any file has been read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;

use crate::sys::environment::Environment;
use crate::sys::exit::Exit;
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::sys::own_dir::OwnDir;
use crate::ui::console::{Console, OutputOptions};
use crate::ui::words;

pub const GLOBAL_HEADING: &str = "Global options";

#[derive(Args)]
#[command(next_help_heading = GLOBAL_HEADING)]
pub struct Global {
    /// The Claude folder [default: $CLAUDE_CONFIG_DIR or ~/.claude]
    #[arg(long, global = true, value_name = "DIR")]
    pub claude_dir: Option<PathBuf>,
    #[arg(skip)]
    pub desktop_dirs: Vec<PathBuf>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Show long lists in full
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

impl Global {
    pub fn output_options(&self) -> OutputOptions {
        let claude_dir = self.claude_dir.iter().map(|dir| ("--claude-dir", dir));
        let desktop_dirs = self.desktop_dirs.iter().map(|dir| ("--desktop-dir", dir));
        let folder_flags = claude_dir
            .chain(desktop_dirs)
            .flat_map(|(flag, dir)| [flag.to_owned(), words::path(dir)]);
        OutputOptions {
            json: self.json,
            verbose: self.verbose,
            folder_flags: folder_flags.collect(),
        }
    }
}

/// The machine and the global flags. [`Context::read`] turns it into what a command works with.
#[derive(Clone)]
pub struct Invocation<'a> {
    pub console: &'a Console,
    pub environment: Environment,
    /// An absolute path.
    pub claude_dir: PathBuf,
    /// The absolute paths of the data dirs that were named with `--desktop-dir`.
    pub desktop_dirs: Vec<PathBuf>,
    is_claude_dir_from_flag: bool,
}

impl<'a> Invocation<'a> {
    pub fn new(global: &Global, environment: Environment, console: &'a Console) -> Result<Self> {
        let absolute = |path: &PathBuf| -> Result<PathBuf> {
            Ok(std::path::absolute(environment.expand_home(path))?.components().collect())
        };
        console.shorten_home(&environment.home);
        let by_default = || environment.folder("CLAUDE_CONFIG_DIR", ".claude");
        Ok(Invocation {
            console,
            claude_dir: absolute(&global.claude_dir.clone().unwrap_or_else(by_default))?,
            desktop_dirs: global.desktop_dirs.iter().map(absolute).collect::<Result<_>>()?,
            is_claude_dir_from_flag: global.claude_dir.is_some(),
            environment,
        })
    }

    pub fn own(&self) -> OwnDir {
        OwnDir::of(&self.claude_dir)
    }

    pub fn now(&self) -> Timestamp {
        self.environment.clock.now()
    }

    /// Fails if a folder that a flag names is not there.
    pub fn check_folders(&self) -> Result<()> {
        if self.is_claude_dir_from_flag {
            must_be_folder("--claude-dir", &self.claude_dir)?;
        } else if let Some(nearest) =
            self.claude_dir.ancestors().find(|path| !files::is_absent(path))
        {
            // A link to a disk that is not mounted must not pass for a folder with no sessions yet.
            must_be_folder("the path of the Claude folder", nearest)?;
        }
        self.desktop_dirs.iter().try_for_each(|dir| must_be_folder("--desktop-dir", dir))
    }

    /// Fails for root in another user's Claude folder. That user could not change, restore or purge
    /// what root wrote there.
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

    /// Takes the lock of the Claude folder. A command that needs it takes it before it reads the
    /// config, which may otherwise change in between.
    pub fn lock(&self) -> Result<Lock> {
        self.check_folders()?;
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
