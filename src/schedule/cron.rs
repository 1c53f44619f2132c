//! Two lines in the user's crontab. The rest of it is handled as bytes, and never changed.

use anyhow::{Context, Result};

use super::step::{self, Step};
use super::{Backend, Job, Slot};
use crate::environment::Environment;
use crate::quote;

pub struct Cron;

impl Backend for Cron {
    fn install(&self, slot: &Slot, job: &Job) -> Result<Vec<Step>> {
        let variable =
            job.xdg_config_home.iter().map(|dir| format!("XDG_CONFIG_HOME={}", word(dir)));
        let command =
            variable.chain(job.words.iter().map(|text| word(text))).collect::<Vec<_>>().join(" ");
        let minute = job.at.minute();
        let hour = job.at.hour();
        let marker = marker(slot);
        replace_lines(
            slot,
            format!("{minute} {hour} * * * {command}{marker}\n@reboot {command}{marker}\n"),
        )
    }

    fn remove(&self, slot: &Slot) -> Result<Vec<Step>> {
        replace_lines(slot, String::new())
    }

    fn is_installed(&self, slot: &Slot) -> Result<Option<bool>> {
        let is_active = |line: &[u8]| is_ours(slot, line) && !line.trim_ascii().starts_with(b"#");
        let has_job = |table: Vec<u8>| lines(&table).any(is_active);
        slot.environment
            .find_program("crontab")
            .map(|_| read(slot.environment).map(has_job))
            .transpose()
    }
}

/// Active lines that run a sweeper and that no `schedule install` wrote.
pub fn hand_written_lines(environment: &Environment) -> Vec<String> {
    let table = read(environment).unwrap_or_default();
    let is_hand_written = |line: &&str| {
        !line.starts_with('#')
            && line.contains("routine-sweeper")
            && !line.contains(" # routine-sweeper-")
    };
    String::from_utf8_lossy(&table)
        .lines()
        .map(str::trim)
        .filter(is_hand_written)
        .map(Into::into)
        .collect()
}

/// cron turns a bare `%` into a newline. Its variants disagree about `\\`, so each backslash gets
/// a pair of quotes after it, which keeps it from touching another or a `%`.
fn word(text: &str) -> String {
    text.split_inclusive('\\').map(quote::posix).collect::<String>().replace('%', r"\%")
}

fn marker(slot: &Slot) -> String {
    format!(" # {}", slot.name)
}

fn is_ours(slot: &Slot, line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(marker(slot).as_bytes())
}

fn lines(table: &[u8]) -> impl Iterator<Item = &[u8]> {
    table.split_inclusive(|&byte| byte == b'\n')
}

fn replace_lines(slot: &Slot, own_lines: String) -> Result<Vec<Step>> {
    let old = read(slot.environment)?;
    let mut table: Vec<u8> =
        lines(&old).filter(|line| !is_ours(slot, line)).flatten().copied().collect();
    // Before a last line that lacks its newline, so that it need not be given one.
    let end = memchr::memrchr(b'\n', &table).map_or(0, |newline| newline + 1);
    table.splice(end..end, own_lines.bytes());
    Ok(vec![Step::Crontab { table, own_lines }])
}

/// Only cron's own word that there is no crontab counts as an empty one.
fn read(environment: &Environment) -> Result<Vec<u8>> {
    let words = ["crontab", "-l"];
    let output = step::call(environment, &words, b"")?;
    let message = String::from_utf8_lossy(&output.stderr);
    let by_busybox = message.contains("can't open") && message.contains("No such file");
    if output.stdout.is_empty() && (message.contains("no crontab for") || by_busybox) {
        return Ok(Vec::new());
    }
    step::check(&words, output).context("cannot read your crontab, so it is left as it is")
}
