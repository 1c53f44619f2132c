//! A Windows Task Scheduler task, defined in XML because `schtasks`' own options cannot lift the
//! time limit or allow running on battery.

use anyhow::{Context, Result, ensure};

use super::step::{IfItFails, Step};
use super::{Backend, JobAddress, JobDefinition, Presence, text};
use crate::sys::environment::{Environment, Os};
use crate::sys::processes;
use crate::sys::program::Call;
use crate::sys::quote::{self, xml};

/// `ERROR_FILE_NOT_FOUND` as an `HRESULT` and in English, which is the answer for a missing task.
const NOT_FOUND_CODE: i32 = 0x8007_0002_u32.cast_signed();
const NOT_FOUND_MESSAGE: &str = "cannot find the file specified";
/// Values of `USERDOMAIN` that Task Scheduler cannot map to a user. The account is a local one.
const NOT_DOMAINS: [&str; 2] = ["WORKGROUP", "MicrosoftAccount"];

pub struct Schtasks;

impl Backend for Schtasks {
    fn install(&self, address: &JobAddress, job: &JobDefinition) -> Result<Vec<Step>> {
        let path = address.own.task_definition();
        Ok(vec![
            Step::WriteUtf16 { path: path.clone(), text: task(address.environment, job)? },
            Step::run(
                &["schtasks", "/Create", "/F", "/TN", &address.name, "/XML", &text(&path)?],
                IfItFails::Stop,
            ),
            // It would not start while the job that it replaces is still running.
            Step::run(&["schtasks", "/End", "/TN", &address.name], IfItFails::GoOn),
            Step::run(&["schtasks", "/Run", "/TN", &address.name], IfItFails::Stop),
        ])
    }

    fn remove(&self, address: &JobAddress) -> Result<Vec<Step>> {
        Ok(vec![Step::run(&["schtasks", "/Delete", "/F", "/TN", &address.name], IfItFails::Stop)])
    }

    fn presence(&self, address: &JobAddress) -> Result<Presence> {
        if address.environment.find_program("schtasks").is_none() {
            return Ok(Presence::Unknown { has_files: false });
        }
        // The XML is the same in every language, unlike the table. Without `/HRESULT`, the exit
        // code is 1 both for a missing task and for one that we may not read.
        let query = Call::of(&["schtasks", "/Query", "/TN", &address.name, "/XML", "/HRESULT"]);
        let answer = query.output(address.environment)?;
        if answer.status.code() == Some(NOT_FOUND_CODE)
            || String::from_utf8_lossy(&answer.stderr).contains(NOT_FOUND_MESSAGE)
        {
            return Ok(Presence::Missing);
        }
        let mut definition = query.check(answer)?;
        // The tag is ASCII, whether the answer is in UTF-16 or not.
        definition.retain(|&byte| byte != 0);
        let is_disabled = String::from_utf8_lossy(&definition).contains("<Enabled>false</Enabled>");
        Ok(if is_disabled { Presence::Disabled } else { Presence::Active })
    }
}

/// The user for whom the task runs. Only an administrator may leave that out of a logon trigger.
fn user(environment: &Environment) -> Result<String> {
    // A SID needs no domain, and stays right when the account or the computer is renamed.
    if let Some(sid) = processes::own_user_id().filter(|_| environment.os == Os::Windows) {
        return Ok(sid);
    }
    let name =
        environment.var("USERNAME").or(environment.var("USER")).context("USERNAME is not set")?;
    let domain = environment
        .var("USERDOMAIN")
        .filter(|domain| !NOT_DOMAINS.iter().any(|other| domain.eq_ignore_ascii_case(other)))
        .or(environment.var("COMPUTERNAME"));
    Ok(match domain {
        Some(domain) => format!("{}\\{}", domain.display(), name.display()),
        None => name.display().to_string(),
    })
}

/// The task's definition.
pub(super) fn task(environment: &Environment, job: &JobDefinition) -> Result<String> {
    let command = job.words.iter().map(|word| quote::windows(word)).collect::<Vec<_>>().join(" ");
    // Task Scheduler expands `%NAME%` and `$(Arg0)`, and has no way to escape either.
    let pieces: Vec<_> = command.split('%').collect();
    let between = pieces.get(1..pieces.len() - 1).unwrap_or_default();
    ensure!(
        !command.contains("$(Arg")
            && between.iter().all(|name| environment.var(&name.to_uppercase()).is_none()),
        "Task Scheduler would read part of this command as a variable; rename that folder: \
         {command}"
    );
    let user = xml(&user(environment)?);
    let command = xml(&command);
    let at = job.at;
    // A console program gets a window, unless a headless console host starts it. Priority 4 is
    // an ordinary program's; the default would throttle a sweep that has only a few seconds.
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>Sweep old Claude Code routine runs</Description>
  </RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2025-01-01T{at}</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
    <LogonTrigger><UserId>{user}</UserId></LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>%SystemRoot%\System32\conhost.exe</Command>
      <Arguments>--headless {command}</Arguments>
    </Exec>
  </Actions>
</Task>
"#
    ))
}
