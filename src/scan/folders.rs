//! Finds the folders that a command works on: the Claude folder, and the desktop app's data dirs on
//! each system.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::sys::environment::{Environment, Os};
use crate::sys::files;
use crate::sys::own_dir::OwnDir;

const WINDOWS_PACKAGES: [&str; 2] = ["Claude_pzs8sxrjxfjjc", "AnthropicPBC.Claude_fnn82j28hfe8t"];

/// A folder in which the desktop app keeps its records.
#[derive(Clone, Debug)]
pub struct DataDir {
    pub path: PathBuf,
    pub named_by_flag: bool,
}

/// The machine, and the folders on it that a command works on.
#[derive(Clone, Debug)]
pub struct Folders {
    pub environment: Environment,
    pub claude: PathBuf,
    pub data_dirs: Vec<DataDir>,
}

/// The data dirs that someone has named. All paths are absolute.
pub struct NamedDataDirs<'a> {
    /// Those given with `--desktop-dir`. They replace the config's.
    pub by_flag: &'a [PathBuf],
    /// Those in the config. They replace the usual ones.
    pub in_config: &'a [PathBuf],
    /// Those of the installed job. They are read besides the others, so that every command sees the
    /// pins that the job sees.
    pub for_job: &'a [PathBuf],
}

impl Folders {
    pub fn new(environment: Environment, claude: PathBuf, named: &NamedDataDirs) -> Folders {
        let may_exist = |path: &PathBuf| !files::is_absent(path);
        let mut paths = match (named.by_flag, named.in_config) {
            ([], []) => usual_data_dirs(&environment).into_iter().filter(may_exist).collect(),
            ([], in_config) => in_config.to_vec(),
            (by_flag, _) => by_flag.to_vec(),
        };
        paths.extend(named.for_job.iter().filter(|path| may_exist(path)).cloned());

        let data_dir = |path| DataDir { named_by_flag: named.by_flag.contains(&path), path };
        Folders {
            data_dirs: distinct(paths.into_iter()).map(data_dir).collect(),
            environment,
            claude,
        }
    }

    /// Lists the Claude folder, then each data dir.
    pub fn all(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&*self.claude).chain(self.data_dirs.iter().map(|dir| &*dir.path))
    }

    pub fn own(&self) -> OwnDir {
        OwnDir::of(&self.claude)
    }

    pub fn now(&self) -> Timestamp {
        self.environment.clock.now()
    }

    /// Whether the Claude folder is `~/.claude`.
    pub fn is_default(&self) -> bool {
        // The paths are compared too, as someone who uses only Cowork may have no such folder yet.
        let default = self.environment.default_claude_dir();
        self.claude == default || files::same_place(&self.claude, &default)
    }
}

/// Leaves out the paths that are aliases of earlier ones, such as a Windows junction.
pub fn distinct(paths: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut seen = HashSet::new();
    paths.filter(move |path| seen.insert(files::real_path(path)))
}

fn usual_data_dirs(environment: &Environment) -> Vec<PathBuf> {
    match environment.os {
        Os::Linux => data_dirs_in(environment.xdg_config_home()),
        Os::Mac => data_dirs_in(environment.home.join("Library/Application Support")),
        Os::Windows => {
            let local = environment.folder("LOCALAPPDATA", "AppData/Local");
            let mut paths = data_dirs_in(environment.folder("APPDATA", "AppData/Roaming"));
            paths.extend([local.join("Claude-3p"), local.join("Claude-Data")]);
            for family in WINDOWS_PACKAGES {
                paths.push(local.join("Packages").join(family).join("LocalCache/Roaming/Claude"));
                paths.push(local.join("Claude-Data").join(family.to_lowercase()));
            }
            paths
        }
    }
}

/// The data dirs of the app's two builds, in a folder where programs keep their data.
pub fn data_dirs_in(parent: PathBuf) -> Vec<PathBuf> {
    vec![parent.join("Claude"), parent.join("Claude-3p")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_places() {
        let check = |os, vars: &[(&str, &str)], expected: &[&str]| {
            let expected: Vec<_> = expected.iter().map(PathBuf::from).collect();
            assert_eq!(usual_data_dirs(&Environment::fake(os, "/h".as_ref(), vars)), expected);
        };
        check(
            Os::Linux,
            &[("XDG_CONFIG_HOME", "")],
            &["/h/.config/Claude", "/h/.config/Claude-3p"],
        );
        check(Os::Linux, &[("XDG_CONFIG_HOME", "/x")], &["/x/Claude", "/x/Claude-3p"]);
        check(
            Os::Mac,
            &[("XDG_CONFIG_HOME", "/x")],
            &["/h/Library/Application Support/Claude", "/h/Library/Application Support/Claude-3p"],
        );
        check(
            Os::Windows,
            &[("APPDATA", "/r"), ("LOCALAPPDATA", "/l")],
            &[
                "/r/Claude",
                "/r/Claude-3p",
                "/l/Claude-3p",
                "/l/Claude-Data",
                "/l/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude",
                "/l/Claude-Data/claude_pzs8sxrjxfjjc",
                "/l/Packages/AnthropicPBC.Claude_fnn82j28hfe8t/LocalCache/Roaming/Claude",
                "/l/Claude-Data/anthropicpbc.claude_fnn82j28hfe8t",
            ],
        );
    }
}
