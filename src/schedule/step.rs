//! The changes that install or remove a job, as values that can be shown before they are made.
#![allow(clippy::disallowed_methods)]

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

use crate::environment::Environment;

pub enum Step {
    Write {
        path: PathBuf,
        text: String,
    },
    WriteUtf16 {
        path: PathBuf,
        text: String,
    },
    Remove {
        path: PathBuf,
    },
    Run {
        words: Vec<String>,
        may_fail: bool,
    },
    /// Only `own_lines` are ever shown, as a crontab can hold secrets.
    Crontab {
        table: Vec<u8>,
        own_lines: String,
    },
}

impl Step {
    pub fn run(words: &[&str]) -> Step {
        Step::Run { words: words.iter().map(|&word| word.to_owned()).collect(), may_fail: false }
    }

    /// For stopping what may not be running.
    pub fn attempt(words: &[&str]) -> Step {
        Step::Run { words: words.iter().map(|&word| word.to_owned()).collect(), may_fail: true }
    }

    pub fn apply(&self, environment: &Environment) -> Result<()> {
        match self {
            Step::Write { path, text } => write(path, text.as_bytes()),
            Step::WriteUtf16 { path, text } => {
                let units = [0xfeff].into_iter().chain(text.encode_utf16());
                write(path, &units.flat_map(u16::to_le_bytes).collect::<Vec<_>>())
            }
            Step::Remove { path } => match fs::remove_file(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                result => result.with_context(|| format!("cannot remove {}", path.display())),
            },
            Step::Run { words, may_fail } => {
                let words: Vec<_> = words.iter().map(String::as_str).collect();
                let result =
                    call(environment, &words, b"").and_then(|output| check(&words, output));
                if *may_fail { Ok(()) } else { result.map(drop) }
            }
            Step::Crontab { table, .. } => {
                let words = ["crontab", "-"];
                check(&words, call(environment, &words, table)?).map(drop)
            }
        }
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(path.is_file() || !path.exists(), "{} is not a regular file", path.display());
    let written =
        fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Runs a program from `PATH`, with its messages in English so that they can be recognised.
pub fn call(environment: &Environment, words: &[&str], input: &[u8]) -> Result<Output> {
    let name = words[0];
    let program =
        environment.find_program(name).with_context(|| format!("{name} is not in PATH"))?;
    let mut command = Command::new(program);
    command.args(&words[1..]).env("LC_ALL", "C");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input));
    let output = child.wait_with_output()?;
    // A program that has failed says why better than a broken pipe does.
    if output.status.success() {
        written.with_context(|| format!("cannot write to {name}"))?;
    }
    Ok(output)
}

/// The program's stdout, if it succeeded.
pub fn check(words: &[&str], output: Output) -> Result<Vec<u8>> {
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{} failed ({}): {}",
        words.join(" "),
        output.status,
        message.trim()
    );
    Ok(output.stdout)
}
