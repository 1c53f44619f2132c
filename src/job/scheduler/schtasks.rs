//! A Windows Task Scheduler task, defined in XML because `schtasks`' own options cannot lift the
//! time limit or allow running on battery.

use anyhow::{Context, Result, ensure};

use super::step::{IfItFails, Step};
use super::{Backend, JobAddress, JobDefinition, Presence, text};
use crate::sys::environment::Environment;
use crate::sys::program::Call;
use crate::sys::quote::{self, xml};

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
        // As XML, which unlike the table is the same in every language.
        let mut answer = Call::of(&["schtasks", "/Query", "/TN", &address.name, "/XML"])
            .output(address.environment)?;
        // The tag is ASCII, whether the answer is in UTF-16 or not.
        answer.stdout.retain(|&byte| byte != 0);
        Ok(if !answer.status.success() {
            Presence::Missing
        } else if String::from_utf8_lossy(&answer.stdout).contains("<Enabled>false</Enabled>") {
            Presence::Disabled
        } else {
            Presence::Active
        })
    }
}

/// A logon trigger for any user takes an administrator, so it names this one.
fn user(environment: &Environment) -> Result<String> {
    let name =
        environment.var("USERNAME").or(environment.var("USER")).context("USERNAME is not set")?;
    let domain = environment.var("USERDOMAIN").map(|domain| format!("{}\\", domain.display()));
    Ok(format!("{}{}", domain.unwrap_or_default(), name.display()))
}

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
    // an ordinary program's; the default throttles the disk, and the gap of an update is short.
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
