//! The machine as the program sees it, read once at the start.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::clock::{Clock, SystemClock};
use super::files::same_place;
use super::program::Hurry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

impl Os {
    pub const CURRENT: Os = if cfg!(windows) {
        Os::Windows
    } else if cfg!(target_os = "macos") {
        Os::Mac
    } else {
        Os::Linux
    };
}

#[derive(Clone, Debug)]
pub struct Environment {
    pub os: Os,
    pub home: PathBuf,
    pub vars: HashMap<OsString, OsString>,
    pub clock: Arc<dyn Clock>,
    pub is_root: bool,
    /// The path of this program. If it was started through a link, as package managers install
    /// them, this is the path of that link.
    pub program: PathBuf,
    /// When to stop waiting for the programs that are run in this environment.
    pub hurry: Option<Hurry>,
}

impl Environment {
    pub fn read() -> Result<Self> {
        // Windows ignores the case of a variable's name.
        let name = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        let mut environment = Environment {
            program: std::env::current_exe().context("cannot tell where this program is")?,
            os: Os::CURRENT,
            hurry: None,
            home: std::env::home_dir().context("cannot find the home folder; set HOME")?,
            vars: std::env::vars_os().map(|(key, value)| (name(key), value)).collect(),
            clock: Arc::new(SystemClock),
            #[cfg(unix)]
            is_root: rustix::process::geteuid().is_root(),
            #[cfg(not(unix))]
            is_root: false,
        };
        if let Some(link) =
            environment.started_as().filter(|link| same_place(link, &environment.program))
        {
            environment.program = link;
        }
        Ok(environment)
    }

    /// Finds the path by which this program was started, without resolving links.
    fn started_as(&self) -> Option<PathBuf> {
        let name = PathBuf::from(std::env::args_os().next()?);
        if name.components().count() == 1 {
            self.find_program(name.to_str()?)
        } else {
            std::path::absolute(name).ok()
        }
    }

    /// Returns a variable's value. An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&OsStr> {
        self.vars.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// Returns the folder that `variable` names, or else `fallback` under the home folder.
    pub fn folder(&self, variable: &str, fallback: &str) -> PathBuf {
        self.var(variable).map_or_else(|| self.home.join(fallback), PathBuf::from)
    }

    pub fn xdg_config_home(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    pub fn default_claude_dir(&self) -> PathBuf {
        self.home.join(".claude")
    }

    /// Replaces a leading `~` with the home folder. No shell does that for a path in a config file,
    /// in a quoted argument or under `cmd.exe`.
    pub fn expand_home(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }

    /// Finds a program in `PATH`. Unlike the system's own search, it tries no other folder.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(self.var("PATH")?)
            .map(|folder| folder.join(&file))
            .find(|path| path.is_absolute() && path.is_file())
    }
}

#[cfg(test)]
impl Environment {
    pub fn fake(os: Os, home: &Path, vars: &[(&str, &str)]) -> Self {
        let vars = vars.iter().map(|(name, value)| (name.into(), value.into())).collect();
        Environment {
            os,
            home: home.to_owned(),
            vars,
            clock: Arc::new(SystemClock),
            is_root: false,
            program: home.join("routine-sweeper"),
            hurry: None,
        }
    }
}
