//! Tells whether the desktop app is running. It rewrites its records from memory, so a sweep must
//! wait for it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::SignedDuration;

use super::folders::Folders;
use super::registry::Registry;
use crate::sys::environment::Os;
use crate::sys::files::{self, real_path};
use crate::sys::processes::{self, Process};

/// Words in the command lines of the app's helpers, which run from its executable or its folder and
/// can outlive it.
const HELPERS: [&str; 4] =
    ["--type=", "chrome-native-host", "cowork-linux-helper", "cowork-vm-service"];
const SHARING_VIOLATION: i32 = 32;

/// The evidence that the app is running.
#[derive(Clone, Debug, PartialEq)]
pub enum Sighting {
    Process {
        pid: u32,
        program: String,
    },
    Lock {
        pid: Option<u32>,
        file: PathBuf,
    },
    Worker {
        pid: Option<u32>,
        file: PathBuf,
    },
    /// It has changed a list of pins or tasks since that was read, so it ran at least for a moment.
    Wrote {
        file: PathBuf,
    },
}

/// Whether a live session of the app shows that the app is running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workers {
    Count,
    /// The app's own process has been seen, so its absence settles the matter. Workers can outlive
    /// it for longer than an update takes. Each still protects its own run.
    Ignored,
}

impl Sighting {
    pub fn pid(&self) -> Option<u32> {
        match self {
            Sighting::Process { pid, .. } => Some(*pid),
            Sighting::Lock { pid, .. } | Sighting::Worker { pid, .. } => *pid,
            Sighting::Wrote { .. } => None,
        }
    }
}

/// Like [`look`], for a caller that has not read the registry.
pub fn look_now(folders: &Folders, workers: Workers) -> Result<Option<Sighting>> {
    look(folders, &Registry::read(folders, SignedDuration::ZERO)?, workers)
}

/// Looks for the app's process, then for its lock, then for a live session that it has started.
pub fn look(folders: &Folders, registry: &Registry, workers: Workers) -> Result<Option<Sighting>> {
    let os = folders.environment.os;
    let swept: Vec<_> = folders.all().map(|path| (path, files::owner(path))).collect();
    let process = processes::named_claude()?
        .into_iter()
        .filter(|process| {
            is_app(os, process) && may_use(process, &folders.environment.home, &swept)
        })
        .min_by_key(|process| process.pid);
    if let Some(Process { pid, name, executable, .. }) = process {
        let program = if executable.to_lowercase().contains("claude") { executable } else { name };
        return Ok(Some(Sighting::Process { pid, program }));
    }
    for data_dir in &folders.data_dirs {
        if let Some(lock) = held_lock(os, &data_dir.path)? {
            return Ok(Some(lock));
        }
    }
    let worker = registry.app_worker().filter(|_| workers == Workers::Count);
    Ok(worker.map(|entry| Sighting::Worker { pid: entry.pid, file: entry.path.to_path_buf() }))
}

/// Whether this is the main process of the app, or of a copy of it. Tools for several accounts run
/// copies under other names.
fn is_app(os: Os, process: &Process) -> bool {
    let is_main_executable = match os {
        // The bundled CLI is claude.app/Contents/MacOS/claude, so case matters. A copy whose
        // executable was renamed still has the app's helper.
        Os::Mac => {
            process.executable.rsplit_once("/Contents/MacOS/").is_some_and(|(bundle, file)| {
                file == "Claude"
                    || Path::new(bundle).join("Contents/Frameworks/Claude Helper.app").exists()
            })
        }
        // The CLI is claude.exe too, so the folder decides.
        Os::Windows => {
            let path = process.executable.to_lowercase();
            match path.rsplit(['\\', '/']).collect::<Vec<_>>()[..] {
                ["claude.exe", "app", package, "windowsapps", ..] => {
                    package.starts_with("claude_") || package.starts_with("anthropicpbc.claude_")
                }
                ["claude.exe", version, "anthropicclaude", ..] => version.starts_with("app-"),
                // A copy in any other folder has Electron's archive beside it, unlike the CLI.
                ["claude.exe", ..] => Path::new(&process.executable)
                    .with_file_name("resources")
                    .join("app.asar")
                    .exists(),
                _ => false,
            }
        }
        // Anyone may read a command line on Linux, so a process without one is exiting.
        Os::Linux if process.command_line.is_empty() => false,
        // The name covers the launcher script, and an executable that we may not look at.
        Os::Linux => {
            let file = process.executable.trim_end_matches(" (deleted)").rsplit('/').next();
            matches!(file, Some("claude-desktop" | "claude-desktop-unofficial"))
                || process.name == "claude-desktop"
        }
    };
    is_main_executable && !HELPERS.iter().any(|helper| process.command_line.contains(helper))
}

/// Whether this app may be using the folders in `swept`, which are paired with their owners. That
/// is false only if it plainly runs for another user or another home.
fn may_use(process: &Process, our_home: &Path, swept: &[(&Path, Option<u32>)]) -> bool {
    let other_owner = process.owner.is_some_and(|owner| {
        swept.iter().all(|(_, folder_owner)| folder_owner.is_some_and(|user| user != owner))
    });
    let other_home = process.home.as_deref().filter(|home| !home.is_empty()).is_some_and(|home| {
        let real_home = real_path(Path::new(home));
        let contains =
            |folder: &Path| folder.starts_with(home) || real_path(folder).starts_with(&real_home);
        real_home != real_path(our_home) && !swept.iter().any(|(folder, _)| contains(folder))
    });
    !other_owner && !other_home
}

/// Windows: whether another process has this file open and does not share it.
#[allow(clippy::disallowed_methods)]
pub fn is_held_open(file: &Path) -> bool {
    // Opened without `create` or `truncate`, so nothing changes.
    File::options()
        .write(true)
        .open(file)
        .is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

/// The app's lock in this data dir, if a running process holds it.
fn held_lock(os: Os, data_dir: &Path) -> Result<Option<Sighting>> {
    if os == Os::Windows {
        let file = data_dir.join("lockfile");
        return Ok(is_held_open(&file).then_some(Sighting::Lock { pid: None, file }));
    }
    // A link to `<host>-<pid>`, which a crash leaves behind.
    let file = data_dir.join("SingletonLock");
    let holder = || {
        let target = fs::read_link(&file).ok()?;
        let (host, pid) = target.to_str()?.rsplit_once('-')?;
        let here = processes::host_name().is_none_or(|ours| ours == host);
        here.then_some((pid.parse::<u32>().ok()?, files::stamp(&file).ok()?.modified))
    };
    let Some((pid, locked_at)) = holder() else { return Ok(None) };
    let started = processes::start_times(&[pid])?.remove(&pid);
    let held = started.is_some_and(|started| !processes::started_too_late(started, locked_at));
    Ok(held.then_some(Sighting::Lock { pid: Some(pid), file }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_app_is_told_from_its_cli_and_helpers_on_each_system() {
        use Os::*;
        let store = r"C:\Program Files\WindowsApps";
        let cases = [
            (Mac, "/Applications/Claude.app/Contents/MacOS/Claude", "", true),
            (Mac, "/Users/a/Applications/Claude.app/Contents/MacOS/Claude", "", true),
            (Mac, "/Applications/Claude Work.app/Contents/MacOS/Claude", "", true),
            (Mac, "/Applications/Claude Usage.app/Contents/MacOS/Claude Usage", "", false),
            (Mac, "/Users/a/Library/Claude/claude.app/Contents/MacOS/claude", "", false),
            (Mac, "/Applications/Claude.app/Contents/Helpers/chrome-native-host", "", false),
            (Windows, &format!(r"{store}\Claude_1.2_x64__pzs8sxrjxfjjc\app\Claude.exe"), "", true),
            (Windows, &format!(r"{store}\AnthropicPBC.Claude_5_x64\app\claude.exe"), "", true),
            (Windows, &format!(r"{store}\Claude_1\app\resources\cowork-svc.exe"), "", false),
            (Windows, &format!(r"{store}\Claude_1\app\claude.exe"), "--type=gpu-process", false),
            (Windows, r"C:\Users\a\AppData\Local\AnthropicClaude\app-1.0\claude.exe", "", true),
            (Windows, r"C:\Users\a\AppData\Roaming\Claude\claude-code\2.1\claude.exe", "", false),
            (Windows, r"C:\Users\a\.local\bin\claude.exe", "", false),
            (Linux, "/usr/lib/claude-desktop/claude-desktop", "--no-sandbox", true),
            (Linux, "/usr/lib/claude-desktop/claude-desktop (deleted)", "x", true),
            (Linux, "/usr/lib/claude-desktop/claude-desktop", "", false),
            (Linux, "/opt/x/claude-desktop-unofficial", "x", true),
            (Linux, "/usr/lib/claude-desktop/claude-desktop", "x --type=renderer", false),
            (Linux, "/usr/lib/claude-desktop/claude-desktop", "x cowork-vm-service.js", false),
            (Linux, "/usr/lib/claude-desktop/cowork-linux-helper", "x", false),
            (Linux, "/home/a/.local/bin/claude", "claude", false),
            (Linux, "/usr/bin/less", "less claude-desktop", false),
        ];
        for (os, executable, command_line, expected) in cases {
            let executable = executable.into();
            let command_line = command_line.into();
            let process = Process { executable, command_line, ..Process::default() };
            assert_eq!(is_app(os, &process), expected, "{process:?}");
        }
    }

    #[test]
    #[allow(clippy::disallowed_methods, clippy::disallowed_types)]
    fn a_renamed_or_moved_copy_is_known_by_the_files_beside_it() {
        let scratch = tempfile::tempdir().unwrap();
        for (os, executable, beside) in [
            (
                Os::Mac,
                "Work.app/Contents/MacOS/Claude Work",
                "Work.app/Contents/Frameworks/Claude Helper.app",
            ),
            (Os::Windows, "work/Claude.exe", "work/resources/app.asar"),
        ] {
            let executable = format!("{}/{executable}", scratch.path().display());
            let process = Process { executable, ..Process::default() };
            assert!(!is_app(os, &process), "{process:?}");
            fs::create_dir_all(scratch.path().join(beside)).unwrap();
            assert!(is_app(os, &process), "{process:?}");
        }
    }

    #[test]
    fn only_an_app_that_is_plainly_someone_elses_is_ignored() {
        let swept = [(Path::new("/data/a/.claude"), Some(1000))];
        let cases = [
            (None, None, true),
            (Some(1000), Some("/home/a"), true),
            (Some(1000), Some("/data/a"), true),
            (Some(1000), Some(""), true),
            (Some(1001), None, false),
            (Some(1000), Some("/home/b"), false),
        ];
        for (owner, home, expected) in cases {
            let process = Process { owner, home: home.map(String::from), ..Process::default() };
            assert_eq!(may_use(&process, Path::new("/home/a"), &swept), expected, "{process:?}");
        }
    }
}
