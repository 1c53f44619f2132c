//! What the system says about running processes. Zombies and threads are not among them.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs;

use anyhow::{Context, Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::environment::Os;

const CANNOT_LIST: &str = "cannot tell which processes are running";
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
    let system = look_at(Some(pids), bare())?;
    // A process that we may not open has no start time, but cannot be older than the last boot.
    let boot = System::boot_time().unwrap_or(0);
    let start = |process: &sysinfo::Process| {
        (process.pid().as_u32(), process.start_time().max(boot) as i64)
    };
    Ok(running(&system).map(start).collect())
}

/// Whether a process started too long after a file was changed to be the one that the file names.
pub fn started_too_late(started: i64, file_changed: jiff::Timestamp) -> bool {
    started > file_changed.as_second().saturating_add(REUSE_MARGIN_SECONDS)
}

/// Every process with "claude" in its name or its executable's.
pub fn named_claude() -> Result<Vec<Process>> {
    let pids = pids_named_claude()?;
    if pids.is_empty() {
        return Ok(Vec::new());
    }
    let always = UpdateKind::Always;
    let details = bare().with_exe(always).with_cmd(always).with_environ(always).with_user(always);
    let system = look_at(Some(&pids), details)?;
    let asked_for = running(&system).filter(|process| pids.contains(&process.pid().as_u32()));
    Ok(asked_for.map(describe).collect())
}

/// The id of the user whom this process runs as. On Windows it is a SID.
pub fn own_user_id() -> Option<String> {
    let system = look_at(Some(&[]), bare().with_user(UpdateKind::Always)).ok()?;
    Some(system.process(Pid::from_u32(std::process::id()))?.user_id()?.to_string())
}

fn is_claude(name: &OsStr) -> bool {
    name.to_string_lossy().to_lowercase().contains("claude")
}

#[cfg(not(windows))]
fn pids_named_claude() -> Result<Vec<u32>> {
    // On Linux a process can change its name, and asking for its executable is cheap.
    let details =
        if cfg!(target_os = "linux") { bare().with_exe(UpdateKind::Always) } else { bare() };
    let system = look_at(None, details)?;
    let named = running(&system).filter(|process| {
        is_claude(process.name())
            || process.exe().and_then(|exe| exe.file_name()).is_some_and(is_claude)
    });
    Ok(named.map(|process| process.pid().as_u32()).collect())
}

/// sysinfo opens each process that it lists for reading, which security software takes for an
/// attack. A snapshot gives the names without that.
#[cfg(windows)]
fn pids_named_claude() -> Result<Vec<u32>> {
    let mut snapshot =
        winsafe::HPROCESSLIST::CreateToolhelp32Snapshot(winsafe::co::TH32CS::SNAPPROCESS, None)
            .context(CANNOT_LIST)?;
    let mut named = Vec::new();
    let mut has_own_pid = false;
    for entry in snapshot.iter_processes() {
        let entry = entry.context(CANNOT_LIST)?;
        has_own_pid |= entry.th32ProcessID == std::process::id();
        if is_claude(entry.szExeFile().as_ref()) {
            named.push(entry.th32ProcessID);
        }
    }
    ensure!(has_own_pid, CANNOT_LIST);
    Ok(named)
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

/// Lists these processes and our own, or with `None` all processes.
fn look_at(pids: Option<&[u32]>, details: ProcessRefreshKind) -> Result<System> {
    // A set, as sysinfo forgets a process that is asked for twice.
    let asked_for: BTreeSet<_> =
        pids.into_iter().flatten().copied().chain([std::process::id()]).collect();
    let asked_for: Vec<_> = asked_for.into_iter().map(Pid::from_u32).collect();
    let which =
        if pids.is_some() { ProcessesToUpdate::Some(&asked_for) } else { ProcessesToUpdate::All };
    let mut system = System::new().context(CANNOT_LIST)?;
    system.refresh_processes_specifics(which, true, details);
    must_list_us(system)
}

/// Fails for a listing that lacks our own process. A failed listing comes back empty, which must
/// not be taken to mean that nothing runs.
fn must_list_us(system: System) -> Result<System> {
    ensure!(system.process(Pid::from_u32(std::process::id())).is_some(), CANNOT_LIST);
    Ok(system)
}

fn bare() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn running(system: &System) -> impl Iterator<Item = &sysinfo::Process> {
    system.processes().values().filter(|process| {
        process.thread_kind().is_none() && !has_ended(Os::CURRENT, process.status())
    })
}

/// Whether a process with this status has ended. On macOS, sysinfo calls a process dead that is
/// only waiting for the disk.
fn has_ended(os: Os, status: ProcessStatus) -> bool {
    status == ProcessStatus::Zombie || (status == ProcessStatus::Dead && os != Os::Mac)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_without_our_own_process_is_an_error() {
        assert!(must_list_us(System::new().unwrap()).is_err());
        assert!(look_at(Some(&[]), bare()).is_ok());
    }

    #[test]
    fn a_mac_process_that_waits_for_the_disk_is_running() {
        assert_eq!(
            [Os::Mac, Os::Linux].map(|os| has_ended(os, ProcessStatus::Dead)),
            [false, true]
        );
    }
}
