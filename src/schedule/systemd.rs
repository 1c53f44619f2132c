//! A systemd user timer and its service.

use std::path::PathBuf;

use anyhow::Result;

use super::step::{self, Step};
use super::{Backend, Job, Slot};
use crate::environment::Environment;

pub struct Systemd;

pub fn is_available(environment: &Environment) -> bool {
    let answer = step::call(environment, &["systemctl", "--user", "show-environment"], b"");
    answer.is_ok_and(|output| output.status.success())
}

impl Backend for Systemd {
    fn install(&self, slot: &Slot, job: &Job) -> Result<Vec<Step>> {
        let (timer, service) = units(slot);
        Ok(vec![
            Step::Write { path: unit_dir(slot).join(service), text: service_text(job) },
            Step::Write { path: unit_dir(slot).join(&timer), text: timer_text(job) },
            Step::run(&["systemctl", "--user", "daemon-reload"]),
            Step::run(&["systemctl", "--user", "enable", "--now", &timer]),
        ])
    }

    fn remove(&self, slot: &Slot) -> Result<Vec<Step>> {
        let (timer, service) = units(slot);
        Ok(vec![
            Step::attempt(&["systemctl", "--user", "disable", "--now", &timer]),
            Step::attempt(&["systemctl", "--user", "stop", &service]),
            Step::Remove { path: unit_dir(slot).join(timer) },
            Step::Remove { path: unit_dir(slot).join(service) },
            Step::attempt(&["systemctl", "--user", "daemon-reload"]),
        ])
    }

    fn is_installed(&self, slot: &Slot) -> Result<Option<bool>> {
        Ok(Some(unit_dir(slot).join(units(slot).0).exists()))
    }
}

fn units(slot: &Slot) -> (String, String) {
    (format!("{}.timer", slot.name), format!("{}.service", slot.name))
}

fn unit_dir(slot: &Slot) -> PathBuf {
    slot.environment.xdg_config_home().join("systemd/user")
}

fn service_text(job: &Job) -> String {
    let mut words: Vec<_> = job.words.iter().map(String::as_str).collect();
    // systemd refuses these in the executable's name, however they are quoted, but not in arguments.
    if words[0].contains(['"', '\'', '\\', '$', '*', '?', '[']) {
        words.splice(..0, ["/bin/sh", "-c", r#"exec "$0" "$@""#]);
    }
    let command: Vec<_> = words.iter().map(|word| quoted(word).replace('$', "$$")).collect();
    let variable =
        job.xdg_config_home.as_ref().map(|dir| quoted(&format!("XDG_CONFIG_HOME={dir}")));
    let variable = variable.map(|variable| format!("Environment={variable}\n")).unwrap_or_default();
    format!(
        "[Unit]\nDescription=Sweep old Claude Code routine runs\n\n\
         [Service]\nType=simple\n{variable}ExecStart={}\n",
        command.join(" ")
    )
}

fn timer_text(job: &Job) -> String {
    format!(
        "[Unit]\nDescription=Sweep old Claude Code routine runs nightly and at login\n\n\
         [Timer]\nOnCalendar=*-*-* {}\nOnStartupSec=1s\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n",
        job.at
    )
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
