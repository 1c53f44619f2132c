//! Two lines in the user's crontab. The rest of it is handled as bytes, and never changed.

use std::path::Path;

use anyhow::{Context, Result};

use super::step::Step;
use super::{Backend, JobAddress, JobDefinition, Presence};
use crate::sys::environment::Environment;
use crate::sys::program::Call;
use crate::sys::quote;

pub struct Cron;

impl Backend for Cron {
    fn install(&self, address: &JobAddress, job: &JobDefinition) -> Result<Vec<Step>> {
        let variable =
            job.xdg_config_home.iter().map(|dir| format!("XDG_CONFIG_HOME={}", word(dir)));
        let command =
            variable.chain(job.words.iter().map(|text| word(text))).collect::<Vec<_>>().join(" ");
        let minute = job.at.minute();
        let hour = job.at.hour();
        let marker = marker(address);
        let own_lines =
            format!("{minute} {hour} * * * {command}{marker}\n@reboot {command}{marker}\n");
        let variables =
            job.xdg_config_home.iter().map(|dir| ("XDG_CONFIG_HOME", dir.clone())).collect();
        let start = Step::Start(Call { words: job.words.clone(), variables, input: Vec::new() });
        Ok(vec![replace_lines(address, own_lines)?, start])
    }

    fn remove(&self, address: &JobAddress) -> Result<Vec<Step>> {
        Ok(vec![replace_lines(address, String::new())?])
    }

    fn presence(&self, address: &JobAddress) -> Result<Presence> {
        if address.environment.find_program("crontab").is_none() {
            return Ok(Presence::Unknown { has_files: false });
        }
        let table = read(address.environment)?;
        let own_lines: Vec<_> =
            lines(&table).filter(|line| is_ours(address, line)).map(<[u8]>::trim_ascii).collect();
        let is_nightly = |line: &&[u8]| !line.starts_with(b"#") && !line.starts_with(b"@reboot");
        Ok(if own_lines.iter().any(is_nightly) {
            Presence::Active
        } else if own_lines.is_empty() {
            Presence::Missing
        } else {
            Presence::Disabled
        })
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

/// Whether a line of the user's own sweeps this folder daily, and waits as the job does.
pub fn has_own_job(environment: &Environment, claude_dir: &Path) -> bool {
    let is_for_folder = |line: &String| {
        if line.contains("--claude-dir") || line.contains("CLAUDE_CONFIG_DIR") {
            let mut words = line.split([' ', '=', '"', '\'']);
            words.any(|word| Path::new(word) == claude_dir)
        } else {
            claude_dir == environment.default_claude_dir()
        }
    };
    hand_written_lines(environment).iter().any(|line| is_daily_waiter(line) && is_for_folder(line))
}

fn is_daily_waiter(line: &str) -> bool {
    let words: Vec<_> = line.split([' ', '\t', '=']).filter(|word| !word.is_empty()).collect();
    matches!(words[..], ["@daily" | "@hourly", ..] | [_, _, "*", "*", "*", ..])
        && words.windows(2).any(|pair| pair == ["--wait", "forever"])
        && !words.contains(&"--routine")
}

/// Quotes a word for a crontab. cron turns a bare `%` into a newline, and its variants disagree
/// about `\\`. So each backslash gets a pair of quotes after it, to part it from another or a `%`.
fn word(text: &str) -> String {
    text.split_inclusive('\\').map(quote::posix).collect::<String>().replace('%', r"\%")
}

fn marker(address: &JobAddress) -> String {
    format!(" # {}", address.name)
}

fn is_ours(address: &JobAddress, line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(marker(address).as_bytes())
}

fn lines(table: &[u8]) -> impl Iterator<Item = &[u8]> {
    table.split_inclusive(|&byte| byte == b'\n')
}

fn replace_lines(address: &JobAddress, own_lines: String) -> Result<Step> {
    let old = read(address.environment)?;
    let mut table: Vec<u8> =
        lines(&old).filter(|line| !is_ours(address, line)).flatten().copied().collect();
    // Before a last line that lacks its newline, so that it need not be given one.
    let end = memchr::memrchr(b'\n', &table).map_or(0, |newline| newline + 1);
    table.splice(end..end, own_lines.bytes());
    Ok(Step::Crontab { table, own_lines })
}

/// Reads the user's crontab. It counts as empty only if cron says that there is none.
fn read(environment: &Environment) -> Result<Vec<u8>> {
    let call = Call::of(&["crontab", "-l"]);
    let output = call.output(environment)?;
    let message = String::from_utf8_lossy(&output.stderr);
    let by_busybox = message.contains("can't open") && message.contains("No such file");
    if output.stdout.is_empty() && (message.contains("no crontab for") || by_busybox) {
        return Ok(Vec::new());
    }
    call.check(output).context("cannot read your crontab, so it is left as it is")
}
