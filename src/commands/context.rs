//! What every command starts from: the folders, the rules, and a scan of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::cli::Global;
use crate::environment::Environment;
use crate::evidence::{Evidence, Sign};
use crate::execute::lock::Lock;
use crate::exit::Exit;
use crate::folders::{self, DataDir, Folders};
use crate::live::registry::Registry;
use crate::plan::policy::{Rules, Settings};
use crate::plan::{self, Plan};
use crate::report::console::Console;
use crate::scan::{self, Scan};
use crate::state::{OwnDir, trash};
use crate::{config, quote};

pub struct Context<'a> {
    pub console: &'a Console,
    pub environment: Environment,
    /// Absolute, as are `desktop_dirs`.
    pub claude_dir: PathBuf,
    /// From the flag.
    pub desktop_dirs: Vec<PathBuf>,
    global: &'a Global,
}

/// The flags and the config, resolved.
pub struct Setup {
    pub folders: Folders,
    pub rules: Rules,
    pub has_config: bool,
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
                .desktop_dir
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

    pub fn own(&self) -> OwnDir {
        OwnDir::of(&self.claude_dir)
    }

    /// Reads the config anew.
    pub fn setup(&self, flags: &Settings, routine: Option<&String>) -> Result<Setup> {
        let config = config::read(&self.claude_dir).map_err(|error| Exit::Usage.because(error))?;
        let folders = self.folders_with(&config.desktop_dirs)?;
        if !config.desktop_dirs.is_empty() {
            let source = "desktop_dirs in the config";
            folders.data_dirs.iter().try_for_each(|dir| must_be_folder(source, &dir.path))?;
        }
        let rules = Rules {
            flags: flags.clone(),
            config: config.settings,
            sections: config.sections,
            routine: routine.cloned(),
        };
        Ok(Setup { folders, rules, has_config: config.found })
    }

    /// For commands that need no policy: a bad config must not stand in the way of an undo.
    pub fn folders(&self) -> Result<Folders> {
        self.folders_with(&config::read(&self.claude_dir).unwrap_or_default().desktop_dirs)
    }

    fn folders_with(&self, configured: &[PathBuf]) -> Result<Folders> {
        if self.global.claude_dir.is_some() {
            must_be_folder("--claude-dir", &self.claude_dir)?;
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
        })
    }

    /// Runs that are half in the trash are held back, since only half of their evidence is in place.
    pub fn scan(&self, setup: &Setup) -> Result<(Scan, Registry)> {
        let mut half_moved = HashMap::new();
        for entry in trash::read_half_moved(&self.own()).entries {
            let evidence = Evidence::new(Sign::HalfMoved, &entry.folder().into());
            half_moved.extend(entry.run.ids().map(|id| (id.to_owned(), evidence.clone())));
        }
        let window = setup.live_window();
        self.console.with_progress("Reading sessions", |bar| {
            scan::scan(&setup.folders, window, half_moved, bar)
        })
    }

    pub fn lock(&self) -> Result<Lock> {
        Lock::take(&self.own())?.ok_or_else(|| {
            let folder = self.claude_dir.display();
            Exit::Locked.because(format!(
                "another sweep or restore is at work in {folder}; try again when it has finished"
            ))
        })
    }

    /// A command to suggest, for the same folders as this one.
    pub fn command(&self, words: &str, more: &[String]) -> String {
        let quote = |word: &str| quote::for_shell(self.environment.os, word);
        let folder =
            |flag: &str, dir: &PathBuf| format!("{flag} {}", quote(&dir.to_string_lossy()));
        let mut all = vec!["routine-sweeper".to_owned()];
        all.extend(self.global.claude_dir.iter().map(|dir| folder("--claude-dir", dir)));
        all.extend(self.global.desktop_dir.iter().map(|dir| folder("--desktop-dir", dir)));
        all.push(words.to_owned());
        all.extend(more.iter().map(|word| quote(word)));
        all.join(" ")
    }
}

impl Setup {
    pub fn plan<'a>(&self, scan: &'a Scan) -> Result<Plan<'a>> {
        let clock = &self.folders.environment.clock;
        let now = clock.now().to_zoned_datetime(clock.zone());
        plan::plan(&scan.runs, &self.rules, &now).map_err(|error| {
            Exit::Usage.because(format!("a pattern is too long: {}", error.kind()))
        })
    }

    fn live_window(&self) -> SignedDuration {
        let seconds = self.rules.general().live_window_minutes * 60.0;
        SignedDuration::try_from_secs_f64(seconds).unwrap_or(SignedDuration::MAX)
    }
}

fn must_be_folder(source: &str, path: &Path) -> Result<()> {
    let cause = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => return Ok(()),
        Ok(_) => "is not a folder".to_owned(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => "does not exist".to_owned(),
        Err(error) => format!("cannot be opened: {error}"),
    };
    Err(Exit::Usage.because(format!("{source} names {}, which {cause}", path.display())))
}
