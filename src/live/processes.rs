//! What the system says about running processes. Zombies and threads are not among them.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// A process that started this much later than a file naming its pid cannot have written it.
const REUSE_MARGIN_SECONDS: i64 = 60;

#[derive(Debug, Default)]
pub struct Process {
    pub pid: u32,
    pub name: String,
    /// Empty where it cannot be read, as is `command_line`.
    pub executable: String,
    pub command_line: String,
    pub home: Option<String>,
    pub owner: Option<u32>,
}

/// The start of each of these processes that is running, in seconds since the epoch.
pub fn start_times(pids: &[u32]) -> Result<HashMap<u32, i64>> {
    if pids.is_empty() {
        return Ok(HashMap::new());
    }
    let mut pids: Vec<_> = pids.iter().map(|&pid| Pid::from_u32(pid)).collect();
    // sysinfo forgets a process that is asked for twice.
    pids.sort_unstable();
    pids.dedup();
    let mut system = new_system()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, bare());
    Ok(running(&system)
        .map(|process| (process.pid().as_u32(), process.start_time() as i64))
        .collect())
}

pub fn started_too_late(started: i64, file_changed: jiff::Timestamp) -> bool {
    started > file_changed.as_second().saturating_add(REUSE_MARGIN_SECONDS)
}

/// Every process with "claude" in its name or its executable's.
pub fn named_claude() -> Result<Vec<Process>> {
    let mut system = new_system()?;
    let with_exe = bare().with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, with_exe);
    let is_claude = |process: &&sysinfo::Process| {
        let names = [Some(process.name()), process.exe().and_then(|exe| exe.file_name())];
        names.iter().flatten().any(|name| name.to_string_lossy().to_lowercase().contains("claude"))
    };
    let pids: Vec<_> = running(&system).filter(is_claude).map(|process| process.pid()).collect();
    let always = UpdateKind::Always;
    let details = bare().with_cmd(always).with_environ(always).with_user(always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, details);
    Ok(running(&system).filter(is_claude).map(describe).collect())
}

fn describe(process: &sysinfo::Process) -> Process {
    let home = if cfg!(windows) { "USERPROFILE=" } else { "HOME=" };
    Process {
        pid: process.pid().as_u32(),
        name: process.name().to_string_lossy().into_owned(),
        executable: process.exe().map(|exe| exe.display().to_string()).unwrap_or_default(),
        command_line: process.cmd().join(" ".as_ref()).to_string_lossy().into_owned(),
        home: process
            .environ()
            .iter()
            .find_map(|variable| Some(variable.to_str()?.strip_prefix(home)?.into())),
        // A Windows SID is no number, and so counts as unknown.
        owner: process.user_id().and_then(|id| id.to_string().parse().ok()),
    }
}

fn new_system() -> Result<System> {
    System::new().context("cannot tell which processes are running")
}

fn bare() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn running(system: &System) -> impl Iterator<Item = &sysinfo::Process> {
    system.processes().values().filter(|process| {
        process.thread_kind().is_none()
            && !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
    })
}

/// Linux: field 22 of `/proc/<pid>/stat`. The name in field 2 may hold spaces and brackets.
pub fn start_ticks(pid: u32) -> Option<u64> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(19)?.parse().ok()
}

/// Linux: this machine and pid namespace, as the client spells them.
pub fn pid_domain() -> String {
    let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("linux:{}:{}", machine.trim(), namespace.display())
}

pub fn host_name() -> Option<String> {
    System::host_name().ok()
}
