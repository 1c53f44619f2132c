//! The only code that starts other programs: a scheduler's, a notifier, or the job itself.
#![allow(clippy::disallowed_methods)]

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::environment::Environment;

/// A job must not hang on a program that never answers.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The program, then its arguments. No shell sees them.
    pub words: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    pub input: Vec<u8>,
}

impl Call {
    pub fn of(words: &[&str]) -> Call {
        Call { words: words.iter().map(|&word| word.to_owned()).collect(), ..Call::default() }
    }

    /// Runs a program from `PATH`, with its messages in English so that they can be recognised.
    pub fn output(&self, environment: &Environment) -> Result<Output> {
        let name = &self.words[0];
        let program =
            environment.find_program(name).with_context(|| format!("{name} is not in PATH"))?;
        let mut command = Command::new(program);
        command.args(&self.words[1..]).env("LC_ALL", "C").envs(self.variables.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
        let stdout = collect(child.stdout.take());
        let stderr = collect(child.stderr.take());
        let (stdin, input) = (child.stdin.take(), self.input.clone());
        let written =
            in_background(move || stdin.map_or(Ok(()), |mut pipe| pipe.write_all(&input)));
        let deadline = Instant::now() + PATIENCE;
        let unfinished = || format!("{name} did not finish");
        let status = wait_patiently(&mut child).with_context(unfinished)?;
        // A program that has failed says why better than a broken pipe does.
        if status.success() {
            result_by(deadline, written).with_context(|| format!("cannot write to {name}"))?;
        }
        let bytes = |reader| result_by(deadline, reader).with_context(unfinished);
        Ok(Output { status, stdout: bytes(stdout)?, stderr: bytes(stderr)? })
    }

    /// The program's stdout, if it succeeded.
    pub fn check(&self, output: Output) -> Result<Vec<u8>> {
        let message = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{} failed ({}): {}",
            self.words.join(" "),
            output.status,
            message.trim()
        );
        Ok(output.stdout)
    }

    pub fn run(&self, environment: &Environment) -> Result<Vec<u8>> {
        self.check(self.output(environment)?)
    }

    /// Starts a program by its full path, with as few variables as cron would give it, and leaves
    /// it running.
    pub fn start(&self, environment: &Environment) -> Result<()> {
        let inherited =
            ["PATH", "TZ"].into_iter().filter_map(|name| Some((name, environment.var(name)?)));
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&environment.home);
        command
            .env_clear()
            .envs(inherited)
            .env("HOME", &environment.home)
            .envs(self.variables.clone());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Out of reach of Ctrl-C in the terminal that installed it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(drop).with_context(|| format!("cannot start {}", self.words[0]))
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<Vec<u8>>> {
    in_background(|| {
        let mut bytes = Vec::new();
        pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes)).map(|_| bytes)
    })
}

fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(work())));
    receiver
}

/// A pipe can outlive its program, in a process that the program has started.
fn result_by<T>(deadline: Instant, work: Receiver<io::Result<T>>) -> io::Result<T> {
    work.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        .unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
}

fn wait_patiently(child: &mut Child) -> io::Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(Duration::from_millis(1).max(started.elapsed() / 10));
    }
    child.kill()?;
    child.wait()?;
    Err(io::ErrorKind::TimedOut.into())
}

#[cfg(test)]
#[test]
fn a_pipe_that_stays_open_is_not_waited_for_and_not_taken_for_complete() {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(b"half a crontab").unwrap();
    let result = result_by(Instant::now(), collect(Some(reader)));
    assert_eq!(result.unwrap_err().kind(), io::ErrorKind::TimedOut);
}
