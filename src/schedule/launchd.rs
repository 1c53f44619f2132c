//! A launchd agent. launchd runs a calendar job that it slept through when the Mac wakes.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::step::Step;
use super::{Backend, Job, Slot, text, xml};
use crate::files;

pub struct Launchd;

impl Backend for Launchd {
    fn install(&self, slot: &Slot, job: &Job) -> Result<Vec<Step>> {
        let domain = domain(slot)?;
        let path = plist_path(slot);
        Ok(vec![
            Step::attempt(&["launchctl", "bootout", &format!("{domain}/{}", slot.name)]),
            Step::Write { path: path.clone(), text: plist(&slot.name, job) },
            Step::run(&["launchctl", "bootstrap", &domain, &text(&path)?]),
        ])
    }

    fn remove(&self, slot: &Slot) -> Result<Vec<Step>> {
        Ok(vec![
            Step::attempt(&["launchctl", "bootout", &format!("{}/{}", domain(slot)?, slot.name)]),
            Step::Remove { path: plist_path(slot) },
        ])
    }

    fn is_installed(&self, slot: &Slot) -> Result<Option<bool>> {
        Ok(Some(plist_path(slot).exists()))
    }
}

fn domain(slot: &Slot) -> Result<String> {
    let user =
        files::owner(&slot.environment.home).context("cannot tell who owns the home folder")?;
    Ok(format!("gui/{user}"))
}

fn plist_path(slot: &Slot) -> PathBuf {
    slot.environment.home.join(format!("Library/LaunchAgents/{}.plist", slot.name))
}

pub(super) fn plist(label: &str, job: &Job) -> String {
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
