//! A launchd agent. launchd runs a calendar job that it slept through when the Mac wakes.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::step::{IfItFails, Step};
use super::{Backend, JobAddress, JobDefinition, Presence, text};
use crate::sys::files;
use crate::sys::program::Call;
use crate::sys::quote::xml;

/// The exit code of `launchctl print` for a service that is not loaded.
const NO_SUCH_SERVICE: i32 = 113;

pub struct Launchd;

impl Backend for Launchd {
    fn install(&self, address: &JobAddress, job: &JobDefinition) -> Result<Vec<Step>> {
        let service = service(address)?;
        let path = plist_path(address);
        Ok(vec![
            Step::run(&["launchctl", "bootout", &service], IfItFails::GoOn),
            Step::Write { path: path.clone(), text: plist(&address.name, job) },
            // A disabled job cannot be loaded. The switch in Login Items is another one, which
            // only the user can change.
            Step::run(&["launchctl", "enable", &service], IfItFails::GoOn),
            // This fails for some seconds after a bootout.
            Step::run(
                &["launchctl", "bootstrap", &domain(address)?, &text(&path)?],
                IfItFails::TryAgain,
            ),
        ])
    }

    fn remove(&self, address: &JobAddress) -> Result<Vec<Step>> {
        Ok(vec![
            Step::run(&["launchctl", "bootout", &service(address)?], IfItFails::GoOn),
            Step::Remove { path: plist_path(address) },
        ])
    }

    fn presence(&self, address: &JobAddress) -> Result<Presence> {
        let has_files = plist_path(address).exists();
        if address.environment.find_program("launchctl").is_none() {
            return Ok(if has_files { Presence::Unknown { has_files } } else { Presence::Missing });
        }
        let answer =
            Call::of(&["launchctl", "print", &service(address)?]).output(address.environment)?;
        Ok(match (answer.status.code(), has_files) {
            (Some(0), true) if is_switched_off(address)? => Presence::Disabled,
            (Some(0), true) if has_failed_to_start(&String::from_utf8_lossy(&answer.stdout)) => {
                Presence::CannotStart
            }
            (Some(0), true) => Presence::Active,
            (Some(0), false) | (Some(NO_SUCH_SERVICE), true) => Presence::Disabled,
            (_, false) => Presence::Missing,
            // Over SSH, with nobody logged in, there is no domain to ask.
            (_, true) => Presence::Unknown { has_files },
        })
    }
}

/// Whether the output of `launchctl print` shows a job that launchd could not start, as happens
/// after its binary is replaced. A job that is running may still show an earlier failure.
fn has_failed_to_start(printed: &str) -> bool {
    let says = |start: &str| printed.lines().any(|line| line.trim_start().starts_with(start));
    let failures = [
        "job state = spawn failed",
        "last exit reason = OS_REASON_CODESIGNING",
        "last exit code = 78",
    ];
    !says("state = running") && failures.into_iter().any(says)
}

/// Whether the job is disabled. Such a job stays loaded until the next login.
fn is_switched_off(address: &JobAddress) -> Result<bool> {
    let list = Call::of(&["launchctl", "print-disabled", &domain(address)?])
        .output(address.environment)?
        .stdout;
    let list = String::from_utf8_lossy(&list);
    Ok(["disabled", "true"]
        .iter()
        .any(|state| list.contains(&format!("\"{}\" => {state}", address.name))))
}

fn service(address: &JobAddress) -> Result<String> {
    Ok(format!("{}/{}", domain(address)?, address.name))
}

fn domain(address: &JobAddress) -> Result<String> {
    let user =
        files::owner(&address.environment.home).context("cannot tell who owns the home folder")?;
    Ok(format!("gui/{user}"))
}

fn plist_path(address: &JobAddress) -> PathBuf {
    address.environment.home.join(format!("Library/LaunchAgents/{}.plist", address.name))
}

/// The agent's definition. It states a `ProcessType`, or launchd would throttle a sweep that has
/// only the few seconds of the app's restart.
pub(super) fn plist(label: &str, job: &JobDefinition) -> String {
    let argument = |word: &String| format!("    <string>{}</string>\n", xml(word));
    let arguments: String = job.words.iter().map(argument).collect();
    let hour = job.at.hour();
    let minute = job.at.minute();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{label}</string>
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>RunAtLoad</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StartCalendarInterval</key>
  <dict>
    <key>Hour</key><integer>{hour}</integer>
    <key>Minute</key><integer>{minute}</integer>
  </dict>
</dict>
</plist>
"#
    )
}
