//! Reads Claude Code's settings files, as far as they decide how long it keeps transcripts.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::scan::Scan;
use crate::scan::folders::Folders;
use crate::sys::environment::Os;
use crate::sys::files::{self, Problem};

pub const PERIOD_KEY: &str = "cleanupPeriodDays";
const DEFAULT_DAYS: u32 = 30;

/// The kind of settings file that a period comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Managed,
    User,
    Project,
    Local,
    Default,
}

/// How long Claude Code keeps transcripts, and where that is set.
#[derive(Clone, Debug)]
pub struct Period {
    pub days: u32,
    pub layer: Layer,
    pub file: Option<PathBuf>,
}

/// What each layer of settings says about the period.
#[derive(Default)]
pub struct Layers {
    managed: Option<Period>,
    user: Option<Period>,
    /// The period of each project that sets one. A project's local file beats its shared one.
    projects: Vec<Period>,
    desktop_days: Option<u32>,
    /// Whether the cleanup is paused. Claude Code deletes nothing while it cannot read its
    /// settings, unless the period is managed.
    pub paused: bool,
    pub problems: Vec<Problem>,
}

struct Values {
    days: Option<u32>,
    desktop_days: Option<u32>,
}

pub fn user_file(claude_dir: &Path) -> PathBuf {
    claude_dir.join("settings.json")
}

fn managed_dir(os: Os) -> &'static Path {
    Path::new(match os {
        Os::Linux => "/etc/claude-code",
        Os::Mac => "/Library/Application Support/ClaudeCode",
        Os::Windows => r"C:\Program Files\ClaudeCode",
    })
}

impl Layers {
    /// Reads the managed and the user's settings. `user_days` stands in for the user's own period.
    pub fn read(folders: &Folders, user_days: Option<u32>) -> Layers {
        Layers::read_with(folders, managed_dir(folders.environment.os), user_days)
    }

    /// Reads all layers, including those of every project that Claude Code or the scan knows. A job
    /// or a monitor must not call this: on macOS, opening a file in a project can hang it on a
    /// privacy prompt.
    pub fn read_with_projects(folders: &Folders, scan: &Scan) -> Layers {
        Layers::read(folders, None).with_projects(folders, &scan.working_dirs)
    }

    fn read_with(folders: &Folders, managed_dir: &Path, user_days: Option<u32>) -> Layers {
        let mut layers = Layers::default();
        let drop_ins = files::list(&managed_dir.join("managed-settings.d")).into_iter().flatten();
        let mut managed: Vec<_> = drop_ins.flatten().map(|entry| entry.path()).collect();
        managed.retain(|path| {
            path.extension().is_some_and(|extension| extension == "json")
                && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        });
        // Strongest first: the drop-ins from last to first, then the base file.
        managed.sort_by(|a, b| b.cmp(a));
        managed.push(managed_dir.join("managed-settings.json"));
        // If the server has sent any setting, Claude Code ignores the machine's managed ones.
        let from_server = folders.claude.join("remote-settings.json");
        let keys = files::read_json::<BTreeMap<String, IgnoredAny>>(&from_server);
        if keys.is_ok_and(|keys| keys.is_some_and(|keys| !keys.is_empty())) {
            managed.clear();
        }
        managed.insert(0, from_server);
        for file in managed {
            let period = layers.read_file(file, Layer::Managed, None);
            layers.managed = layers.managed.take().or(period);
        }
        layers.user = layers.read_file(user_file(&folders.claude), Layer::User, user_days);
        layers.paused = !layers.problems.is_empty() && layers.managed.is_none();
        layers
    }

    /// Adds the settings of the projects that Claude Code knows, and of those in `working_dirs`.
    pub fn with_projects(mut self, folders: &Folders, working_dirs: &BTreeSet<String>) -> Layers {
        for project in known_projects(folders, working_dirs) {
            let folder = project.join(".claude");
            let local = self.read_file(folder.join("settings.local.json"), Layer::Local, None);
            // Started in the home folder, Claude Code finds the user's file as the project's.
            let shared = (!files::same_place(&folder, &folders.claude))
                .then(|| self.read_file(folder.join("settings.json"), Layer::Project, None));
            self.projects.extend(local.or(shared.flatten()));
        }
        self
    }

    pub fn is_managed(&self) -> bool {
        self.managed.is_some()
    }

    fn read_file(&mut self, file: PathBuf, layer: Layer, days: Option<u32>) -> Option<Period> {
        let values = read_values(&file, days)
            .map_err(|error| self.problems.push(Problem::new(&file, error)))
            .ok()?;
        if matches!(layer, Layer::Managed | Layer::User) {
            self.desktop_days = self.desktop_days.or(values.desktop_days);
        }
        Some(Period { days: values.days?, layer, file: Some(file) })
    }

    /// Returns the period in force, which is the managed one or else the shortest. Claude Code
    /// cleans up every project with the period of the one that it was started in.
    pub fn period(&self) -> Period {
        let default = Period { days: DEFAULT_DAYS, layer: Layer::Default, file: None };
        let everywhere = std::iter::once(self.user.as_ref().unwrap_or(&default));
        let shortest = everywhere.chain(&self.projects).min_by_key(|period| period.days);
        self.managed.as_ref().or(shortest).unwrap_or(&default).clone()
    }

    /// Returns the days after which Claude Code deletes a desktop session, or `None` if it never
    /// does.
    pub fn desktop_days(&self) -> Option<u32> {
        let days = self.period().days;
        let cap = self.desktop_days.filter(|&cap| cap > 0).map(|cap| cap.max(days));
        if self.managed.is_some() { Some(days) } else { cap }
    }
}

/// Reads both periods from one file. `days` stands in for the file's own period, as if it had been
/// set.
fn read_values(file: &Path, days: Option<u32>) -> io::Result<Values> {
    let will_be_filled = |bytes: &Vec<u8>| days.is_some() && bytes.trim_ascii().is_empty();
    let bytes = files::read(file)?.filter(|bytes| !will_be_filled(bytes));
    // In a map the last of two equal keys counts, as it does for Claude Code.
    let keys: BTreeMap<String, Box<RawValue>> =
        files::parse_object(bytes.as_deref().unwrap_or(b"{}"))?;
    let whole_days = |key: &str, least: f64| {
        let Some(value) = keys.get(key) else { return Ok(None) };
        let days =
            value.get().parse().ok().filter(|days: &f64| *days >= least && days.fract() == 0.0);
        let invalid = || io::Error::other(format!("{key} must be a whole number, {least} or more"));
        days.map(|days| Some(days as u32)).ok_or_else(invalid)
    };
    Ok(Values {
        days: if days.is_some() { days } else { whole_days(PERIOD_KEY, 1.0)? },
        desktop_days: whole_days("desktopSessionCleanupPeriodDays", 0.0)?,
    })
}

/// Lists the projects in Claude Code's own list, and those in which a session was started.
fn known_projects(folders: &Folders, working_dirs: &BTreeSet<String>) -> BTreeSet<PathBuf> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Global {
        projects: BTreeMap<PathBuf, IgnoredAny>,
    }
    let environment = &folders.environment;
    let mut lists = vec![folders.claude.join(".claude.json")];
    if folders.is_default() {
        lists.push(environment.home.join(".claude.json"));
    }
    let listed = lists.iter().filter_map(|list| files::read_json::<Global>(list).ok()?);
    let listed = listed.flat_map(|global| global.projects.into_keys());
    listed.chain(working_dirs.iter().map(PathBuf::from)).filter(|path| path.is_absolute()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::environment::Environment;

    /// This is a unit test because the managed folder has a fixed path, which only `read_with` lets
    /// a test replace.
    #[test]
    #[allow(clippy::disallowed_methods)]
    fn the_last_managed_drop_in_beats_every_layer_and_ends_the_exemption() {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders {
            environment: Environment::fake(Os::CURRENT, home.path(), &[]),
            claude: home.path().to_owned(),
            data_dirs: Vec::new(),
        };
        let managed = home.path().join("managed");
        std::fs::create_dir_all(managed.join("managed-settings.d")).unwrap();
        let steps = [
            (home.path().join("settings.json"), 5, None),
            (managed.join("managed-settings.json"), 60, Some(60)),
            (managed.join("managed-settings.d/10.json"), 70, Some(70)),
            (managed.join("managed-settings.d/20.json"), 80, Some(80)),
        ];
        for (file, days, desktop_days) in steps {
            std::fs::write(&file, format!("{{\"cleanupPeriodDays\": {days}}}")).unwrap();
            let layers = Layers::read_with(&folders, &managed, None);
            assert_eq!((layers.period().days, layers.period().file), (days, Some(file)));
            assert_eq!(layers.desktop_days(), desktop_days);
        }
    }
}
