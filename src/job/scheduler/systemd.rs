//! A systemd user timer and its service.

use std::path::PathBuf;

use anyhow::Result;

use super::step::{IfItFails, Step};
use super::{Backend, JobAddress, JobDefinition, Presence};
use crate::sys::environment::Environment;
use crate::sys::program::Call;

pub struct Systemd;

pub fn is_available(environment: &Environment) -> bool {
    ask(environment, &["show-environment"]).is_some()
}

impl Backend for Systemd {
    fn install(&self, address: &JobAddress, job: &JobDefinition) -> Result<Vec<Step>> {
        let (timer, service) = units(address);
        let folder = unit_dir(address);
        let systemctl = |words: &[&str]| Step::run(&[&SYSTEMCTL, words].concat(), IfItFails::Stop);
        Ok(vec![
            Step::Write { path: folder.join(&service), text: service_text(job) },
            Step::Write { path: folder.join(&timer), text: timer_text(job) },
            systemctl(&["daemon-reload"]),
            systemctl(&["enable", "--now", &timer]),
            // The service starts at login by itself: a persistent timer skips an `OnStartupSec`
            // that has passed.
            systemctl(&["enable", &service]),
            systemctl(&["restart", &service]),
        ])
    }

    fn remove(&self, address: &JobAddress) -> Result<Vec<Step>> {
        let (timer, service) = units(address);
        let folder = unit_dir(address);
        let systemctl = |words: &[&str]| Step::run(&[&SYSTEMCTL, words].concat(), IfItFails::GoOn);
        Ok(vec![
            systemctl(&["disable", "--now", &timer]),
            systemctl(&["stop", &service]),
            systemctl(&["disable", &service]),
            // The manager would keep the time of the last run, and a service that has failed.
            systemctl(&["clean", "--what=state", &timer]),
            systemctl(&["reset-failed", &service]),
            // With no manager to answer, nothing has removed these links.
            Step::Remove { path: folder.join("timers.target.wants").join(&timer) },
            Step::Remove { path: folder.join("default.target.wants").join(&service) },
            Step::Remove { path: folder.join(timer) },
            Step::Remove { path: folder.join(service) },
            systemctl(&["daemon-reload"]),
        ])
    }

    fn presence(&self, address: &JobAddress) -> Result<Presence> {
        let (timer, service) = units(address);
        let folder = unit_dir(address);
        let has_files = [&timer, &service].map(|unit| folder.join(unit).is_file());
        if has_files == [false, false] {
            return Ok(Presence::Missing);
        }
        let state =
            ask(address.environment, &["show", "--property=ActiveState,UnitFileState", &timer])
                .unwrap_or_default();
        let says = |line| state.lines().any(|said| said == line);
        Ok(if has_files.contains(&false) {
            Presence::Disabled
        } else if state.is_empty() {
            Presence::Unknown { has_files: true }
        } else if says("ActiveState=active") && says("UnitFileState=enabled") {
            Presence::Active
        } else {
            Presence::Disabled
        })
    }
}

const UNITS: &str = "systemd/user";
const SYSTEMCTL: [&str; 2] = ["systemctl", "--user"];

/// The output of this `systemctl --user` command, or `None` if no manager answers.
fn ask(environment: &Environment, words: &[&str]) -> Option<String> {
    String::from_utf8(Call::of(&[&SYSTEMCTL, words].concat()).run(environment).ok()?).ok()
}

fn units(address: &JobAddress) -> (String, String) {
    (format!("{}.timer", address.name), format!("{}.service", address.name))
}

/// The folder of the user's units. The manager's `XDG_CONFIG_HOME` need not be the shell's.
fn unit_dir(address: &JobAddress) -> PathBuf {
    let unit_path = ask(address.environment, &["show", "--property=UnitPath", "--value"]);
    if let Some(config_home) = unit_path.as_deref().and_then(managers_config_home) {
        return config_home.join(UNITS);
    }
    let usual = address.environment.home.join(".config").join(UNITS);
    let (timer, _) = units(address);
    if usual.join(timer).is_file() {
        usual
    } else {
        address.environment.xdg_config_home().join(UNITS)
    }
}

/// Reads the manager's config home from its search path for units.
/// That begins with `<config home>/systemd/user.control`, in double quotes if need be.
pub(super) fn managers_config_home(unit_path: &str) -> Option<PathBuf> {
    let (first, _) = unit_path.split_once("/systemd/user.control")?;
    let Some(quoted) = first.strip_prefix('"') else { return Some(first.into()) };
    let between_backslashes: Vec<_> =
        quoted.split(r"\\").map(|piece| piece.replace('\\', "")).collect();
    Some(between_backslashes.join("\\").into())
}

fn service_text(job: &JobDefinition) -> String {
    let mut words: Vec<_> = job.words.iter().map(String::as_str).collect();
    // systemd refuses these in the executable's name, however quoted, but not in arguments.
    if words[0].contains(['"', '\'', '\\', '$', '*', '?', '[']) {
        words.splice(..0, ["/bin/sh", "-c", r#"exec "$0" "$@""#]);
    }
    let command: Vec<_> = words.iter().map(|word| quoted(word).replace('$', "$$")).collect();
    let variable =
        job.xdg_config_home.as_ref().map(|dir| quoted(&format!("XDG_CONFIG_HOME={dir}")));
    let variable = variable.map(|variable| format!("Environment={variable}\n")).unwrap_or_default();
    format!(
        "[Unit]\nDescription=Sweep old Claude Code routine runs\n\n\
         [Service]\nType=simple\n{variable}ExecStart={}\n\n\
         [Install]\nWantedBy=default.target\n",
        command.join(" ")
    )
}

fn timer_text(job: &JobDefinition) -> String {
    format!(
        "[Unit]\nDescription=Sweep old Claude Code routine runs nightly\n\n\
         [Timer]\nOnCalendar=*-*-* {}\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n",
        job.at
    )
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
