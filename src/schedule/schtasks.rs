//! A Windows Task Scheduler task, defined in XML because `schtasks`' own options cannot lift the
//! time limit or allow running on battery.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::step::{self, Step};
use super::{Backend, Job, Slot, text, xml};
use crate::environment::Environment;
use crate::quote;

pub struct Schtasks;

impl Backend for Schtasks {
    fn install(&self, slot: &Slot, job: &Job) -> Result<Vec<Step>> {
        let path = xml_path(slot);
        Ok(vec![
            Step::WriteUtf16 { path: path.clone(), text: task(slot.environment, job)? },
            Step::run(&["schtasks", "/Create", "/F", "/TN", &slot.name, "/XML", &text(&path)?]),
        ])
    }

    fn remove(&self, slot: &Slot) -> Result<Vec<Step>> {
        Ok(vec![
            Step::run(&["schtasks", "/Delete", "/F", "/TN", &slot.name]),
            Step::Remove { path: xml_path(slot) },
        ])
    }

    fn is_installed(&self, slot: &Slot) -> Result<Option<bool>> {
        let query =
            |_| step::call(slot.environment, &["schtasks", "/Query", "/TN", &slot.name], b"");
        let answer = slot.environment.find_program("schtasks").map(query).transpose()?;
        Ok(answer.map(|output| output.status.success()))
    }
}

fn xml_path(slot: &Slot) -> PathBuf {
    slot.own.0.join("task.xml")
}

/// A logon trigger for any user takes an administrator, so it names this one.
fn user(environment: &Environment) -> Result<String> {
    let name =
        environment.var("USERNAME").or(environment.var("USER")).context("USERNAME is not set")?;
    let domain = environment.var("USERDOMAIN").map(|domain| format!("{}\\", domain.display()));
    Ok(format!("{}{}", domain.unwrap_or_default(), name.display()))
}

pub(super) fn task(environment: &Environment, job: &Job) -> Result<String> {
    let command = job.words.iter().map(|word| quote::windows(word)).collect::<Vec<_>>().join(" ");
    // Task Scheduler expands `%NAME%` and `$(Arg0)`, and has no way to escape either.
    let pieces: Vec<_> = command.split('%').collect();
    let between = pieces.get(1..pieces.len() - 1).unwrap_or_default();
    ensure!(
        !command.contains("$(Arg")
            && between.iter().all(|name| environment.var(&name.to_uppercase()).is_none()),
        "Task Scheduler would read part of this command as a variable; rename that folder: {command}"
    );
    let user = xml(&user(environment)?);
    let command = xml(&command);
    let at = job.at;
    // A console program gets a window, unless a headless console host starts it.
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
