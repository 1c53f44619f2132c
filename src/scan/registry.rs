//! Claude Code's registry of open sessions, `sessions/*.json`. The `.key` files beside the entries
//! hold secrets and are never opened.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde::Deserialize;

use super::folders::Folders;
use crate::model::layout::is_desktop;
use crate::sys::clock::Clock;
use crate::sys::environment::Os;
use crate::sys::files::{self, Problem, Stamp};
use crate::sys::processes;

/// How long an entry from another machine or container counts as live.
const FOREIGN_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
/// How long an entry of the app's shows that the app is open. The processes that it starts for
/// sessions can outlive it by days.
const APP_LIFE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: Arc<Path>,
    pub pid: Option<u32>,
    /// Whether its session may still be open. An entry that is not live is stale.
    pub live: bool,
    is_local: bool,
    stamp: Stamp,
    fields: Result<Fields, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    pid: Option<Number>,
    session_id: Option<String>,
    host_session_id: Option<String>,
    entrypoint: Option<String>,
    proc_start: Option<serde_json::Value>,
    pid_domain: Option<String>,
}

/// A whole number, which the JSON may also give as a string.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Number(i64);

impl TryFrom<serde_json::Value> for Number {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let number = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok());
        number.map(Number).ok_or("not a whole number")
    }
}

impl Entry {
    /// Reads an entry, which counts as live until it is judged. Returns `None` if it has gone since
    /// it was listed.
    fn read(path: Arc<Path>, stamp: Stamp) -> Option<Self> {
        let fields = files::read_json::<Fields>(&path).transpose()?.map_err(|e| e.to_string());
        let pid = match &fields {
            Ok(fields) => fields.pid.map(|Number(pid)| pid),
            Err(_) => path.file_stem().and_then(|stem| stem.to_str()?.parse().ok()),
        };
        // A pid out of range becomes 0, which no process of Claude Code's has.
        let pid = pid.map(|pid| i32::try_from(pid).unwrap_or(0).max(0) as u32);
        Some(Entry { path, pid, live: true, is_local: true, stamp, fields })
    }

    /// Whether the entry is stale and its file is unchanged. A new Claude Code process may have
    /// reused the pid, and with it the file.
    pub fn is_still_stale(&self) -> bool {
        !self.live
            && files::stamp(&self.path).is_ok_and(|stamp| stamp == self.stamp)
            && Entry::read(self.path.clone(), self.stamp)
                .is_some_and(|now| now.ids().eq(self.ids()))
    }

    fn ids(&self) -> impl Iterator<Item = &String> {
        self.fields
            .iter()
            .flat_map(|fields| fields.session_id.iter().chain(&fields.host_session_id))
    }

    /// Whether it is from another machine or container, where its pid means something else.
    fn is_foreign(&self, host: &Host) -> bool {
        let Ok(Fields { pid_domain: Some(domain), .. }) = &self.fields else { return false };
        let system = domain.split(':').next().unwrap_or_default();
        // Only on Linux is it known exactly how Claude Code names this machine.
        match host.os {
            Os::Linux => *domain != host.pid_domain,
            Os::Mac => matches!(system, "linux" | "win32"),
            Os::Windows => matches!(system, "linux" | "darwin"),
        }
    }

    /// Whether the entry's session may still be open. `started` is when the process with its pid
    /// began, if there is one. `ticks` gives that time as Linux counts it.
    fn is_live(
        &self,
        host: &Host,
        started: Option<i64>,
        ticks: impl Fn(u32) -> Option<u64>,
    ) -> bool {
        let age = host.now.duration_since(self.stamp.modified);
        let fields = self.fields.as_ref().ok();
        let Some(pid) = self.pid else { return fields.is_some() || age < host.live_window };
        if self.is_foreign(host) {
            return age < FOREIGN_LIFE;
        }
        let Some(started) = started.filter(|_| pid != 0) else { return false };
        if host.os != Os::Linux || fields.is_none() {
            return !processes::started_too_late(started, self.stamp.modified);
        }
        let recorded = fields.and_then(|fields| Number::try_from(fields.proc_start.clone()?).ok());
        recorded.zip(ticks(pid)).is_none_or(|(Number(recorded), now)| recorded as u64 == now)
    }
}

/// What is needed of this machine to judge an entry.
struct Host {
    os: Os,
    now: Timestamp,
    pid_domain: String,
    live_window: SignedDuration,
}

#[derive(Clone)]
pub struct Registry {
    clock: Arc<dyn Clock>,
    folder: PathBuf,
    live_window: SignedDuration,
    folder_stamp: Option<Stamp>,
    unlisted: Option<Problem>,
    entries: Vec<Entry>,
    by_id: HashMap<String, Vec<usize>>,
    /// Live entries that cannot be read, and so may be any session's.
    unreadable: Vec<Problem>,
}

impl Registry {
    pub fn read(folders: &Folders, live_window: SignedDuration) -> Result<Self> {
        let mut registry = Registry {
            clock: folders.environment.clock.clone(),
            folder: folders.claude.join("sessions"),
            live_window,
            folder_stamp: None,
            unlisted: None,
            entries: Vec::new(),
            by_id: HashMap::new(),
            unreadable: Vec::new(),
        };
        registry.refresh()?;
        Ok(registry)
    }

    /// Reads the registry again. A stale entry stays stale until its file changes.
    pub fn refresh(&mut self) -> Result<()> {
        self.folder_stamp = files::target_stamp(&self.folder);
        let listed = self.list();
        self.unlisted = listed.as_ref().err().map(|error| Problem::new(&self.folder, error));
        let mut known: HashMap<_, _> = self
            .entries
            .drain(..)
            .filter(|entry| !entry.live)
            .map(|entry| (entry.path.clone(), entry))
            .collect();
        let listed = listed.unwrap_or_default().into_iter().map(|path| (known.remove(&path), path));
        let current = |(known, path): (Option<Entry>, Arc<Path>)| {
            let stamp = match files::look(&path) {
                Ok(metadata) => Stamp::from(&metadata?),
                Err(_) => Stamp::UNKNOWN,
            };
            known.filter(|entry| entry.stamp == stamp).or_else(|| Entry::read(path, stamp))
        };
        self.entries = listed.collect::<Vec<_>>().into_par_iter().filter_map(current).collect();
        self.judge()?;
        self.index();
        Ok(())
    }

    /// Refreshes only if the folder has changed, as it does when a starting Claude Code adds its
    /// entry. This is cheap enough to call before each run is moved.
    pub fn refresh_if_folder_changed(&mut self) -> Result<()> {
        if self.folder_stamp == files::target_stamp(&self.folder) { Ok(()) } else { self.refresh() }
    }

    fn list(&self) -> io::Result<Vec<Arc<Path>>> {
        let mut paths = Vec::new();
        for entry in files::list(&self.folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                paths.push(path.into());
            }
        }
        Ok(paths)
    }

    fn judge(&mut self) -> Result<()> {
        let unjudged: Vec<_> = self.entries.iter_mut().filter(|entry| entry.live).collect();
        let pids: Vec<_> = unjudged.iter().filter_map(|entry| entry.pid).collect();
        let started = processes::start_times(&pids)?;
        let host = Host {
            os: Os::CURRENT,
            now: self.clock.now(),
            pid_domain: processes::pid_domain(),
            live_window: self.live_window,
        };
        for entry in unjudged {
            let started = entry.pid.and_then(|pid| started.get(&pid).copied());
            entry.is_local = !entry.is_foreign(&host);
            entry.live = entry.is_live(&host, started, processes::start_ticks);
        }
        Ok(())
    }

    fn index(&mut self) {
        self.by_id.clear();
        self.unreadable.clear();
        for (index, entry) in self.entries.iter().enumerate() {
            for id in entry.ids() {
                self.by_id.entry(id.clone()).or_default().push(index);
            }
            if let (true, Err(cause)) = (entry.live, &entry.fields) {
                self.unreadable.push(Problem::new(&entry.path, cause));
            }
        }
    }

    pub fn entries_of<'a>(
        &self,
        ids: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = &Entry> {
        ids.filter_map(|id| self.by_id.get(id)).flatten().map(|&index| &self.entries[index])
    }

    /// Lists what cannot be read. It might belong to any session, and so keeps every run.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.unlisted.iter().chain(&self.unreadable)
    }

    /// Finds a live session of the desktop app that is recent enough to show that the app is open.
    pub fn app_worker(&self) -> Option<&Entry> {
        let now = self.clock.now();
        self.entries.iter().find(|entry| {
            let entrypoint =
                entry.fields.as_ref().ok().and_then(|fields| fields.entrypoint.as_deref());
            entry.live
                && entry.is_local
                && entrypoint.is_some_and(is_desktop)
                && now.duration_since(entry.stamp.modified) < APP_LIFE
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn liveness_on_each_system() {
        use Os::*;
        const DAY: i64 = 86_400;
        let now = Timestamp::from_second(100 * DAY).unwrap();
        // The system, the entry (empty: unreadable), its age, and how long its process has run.
        let cases = [
            (Linux, r#"{"pid":7}"#, DAY, Some(5), true),
            (Linux, r#"{"pid":7}"#, 0, None, false),
            (Linux, r#"{"pid":null}"#, 90 * DAY, None, true),
            (Linux, r#"{"pid":"7","procStart":"500"}"#, 0, Some(5), true),
            (Linux, r#"{"pid":7,"procStart":"499"}"#, 0, Some(5), false),
            (Linux, r#"{"pid":7,"pidDomain":"here"}"#, 0, None, false),
            (Linux, r#"{"pid":7,"pidDomain":"there"}"#, 6 * DAY, None, true),
            (Linux, r#"{"pid":7,"pidDomain":"there"}"#, 8 * DAY, Some(5), false),
            (Mac, r#"{"pid":7,"procStart":"Sat Jan 2"}"#, 100, Some(50), true),
            (Mac, r#"{"pid":7}"#, 100, Some(30), false),
            (Windows, r#"{"pid":7,"pidDomain":"there"}"#, 0, None, false),
            (Windows, r#"{"pid":0}"#, 0, Some(DAY), false),
            (Mac, r#"{"pid":7,"pidDomain":"linux:container"}"#, 0, None, true),
            (Mac, r#"{"pid":7,"pidDomain":"darwin"}"#, 0, None, false),
            (Linux, "", 800, None, true),
            (Linux, "", 1000, None, false),
        ];
        for (os, json, age, running_for, live) in cases {
            let fields = serde_json::from_str::<Fields>(json).map_err(|error| error.to_string());
            let entry = Entry {
                path: Path::new("x.json").into(),
                pid: fields.as_ref().ok().and_then(|fields| Some(fields.pid?.0 as u32)),
                live: true,
                is_local: true,
                stamp: Stamp { len: 0, modified: now - SignedDuration::from_secs(age) },
                fields,
            };
            let live_window = SignedDuration::from_mins(15);
            let host = Host { os, now, pid_domain: "here".into(), live_window };
            let started = running_for.map(|seconds| now.as_second() - seconds);
            assert_eq!(entry.is_live(&host, started, |_| Some(500)), live, "{os:?} {json} {age}");
        }
    }
}
