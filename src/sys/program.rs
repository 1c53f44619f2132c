//! The only code that starts other programs: a scheduler's, a notifier, or the job itself.
#![allow(clippy::disallowed_methods)]

use std::fmt;
use std::io::{self, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::environment::Environment;

/// How long a program may take, so that the job never hangs on one.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// How long a program runs before a [`Hurry`] is first tested, and the longest pause between tests.
const SLOW: Duration = Duration::from_millis(200);
/// Windows' `CREATE_NO_WINDOW`.
#[cfg(windows)]
const OWN_HIDDEN_CONSOLE: u32 = 0x0800_0000;

/// A program to run, with all that it is given.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The program, then its arguments. No shell sees them.
    pub words: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    pub input: Vec<u8>,
}

/// A test for whether there is more urgent work than waiting for a slow program. Once it has been
/// true, that program is killed and no other is started.
#[derive(Clone)]
pub struct Hurry {
    /// What has happened if the test is true, for the error message.
    reason: &'static str,
    test: Arc<dyn Fn() -> bool + Send + Sync>,
    has_begun: Arc<AtomicBool>,
}

impl Hurry {
    pub fn when(reason: &'static str, test: impl Fn() -> bool + Send + Sync + 'static) -> Hurry {
        Hurry { reason, test: Arc::new(test), has_begun: Arc::default() }
    }

    fn fail_if_begun(&self) -> Result<()> {
        ensure!(!self.has_begun.load(Ordering::Relaxed), self.reason);
        Ok(())
    }

    fn test(&self) -> Result<()> {
        self.has_begun.fetch_or((self.test)(), Ordering::Relaxed);
        self.fail_if_begun()
    }
}

impl fmt::Debug for Hurry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.reason)
    }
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
        // A new console has the system's code page, whatever `chcp` has set in ours.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, OWN_HIDDEN_CONSOLE);
        let hurry = environment.hurry.as_ref();
        let started =
            hurry.map_or(Ok(()), Hurry::fail_if_begun).and_then(|()| Ok(command.spawn()?));
        let mut child = started.with_context(|| format!("cannot run {name}"))?;

        let stdout = collect(child.stdout.take());
        let stderr = collect(child.stderr.take());
        let (stdin, input) = (child.stdin.take(), self.input.clone());
        let written =
            thread::spawn(move || stdin.map_or(Ok(()), |mut pipe| pipe.write_all(&input)));
        // A pipe can outlive its program, in a process that the program has started.
        let is_done = || {
            let are_pipes_closed =
                stdout.is_finished() && stderr.is_finished() && written.is_finished();
            Ok(child.try_wait()?.is_some() && are_pipes_closed)
        };
        if let Err(error) = wait_until(is_done, hurry) {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(error.context(format!("{name} did not finish")));
        }

        let status = child.wait()?;
        // A program that has failed says why better than a broken pipe does.
        if status.success() {
            result_of(written).with_context(|| format!("cannot write to {name}"))?;
        }
        let bytes = |reader| result_of(reader).with_context(|| format!("cannot read from {name}"));
        Ok(Output { status, stdout: bytes(stdout)?, stderr: bytes(stderr)? })
    }

    /// The program's stdout, if it succeeded.
    pub fn check(&self, output: Output) -> Result<Vec<u8>> {
        let message = decode(&output.stderr);
        ensure!(
            output.status.success(),
            "{} failed ({}): {}",
            self.words.join(" "),
            output.status,
            message.trim()
        );
        Ok(output.stdout)
    }

    /// Runs the program, and returns its stdout if it succeeds.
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

/// The text of a program's message.
#[cfg(not(windows))]
fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The text of a program's message, which is in the console's code page.
#[cfg(windows)]
fn decode(bytes: &[u8]) -> String {
    use winsafe::co::{CP, MBC};
    let units = winsafe::MultiByteToWideChar(CP::OEMCP, MBC::default(), bytes);
    String::from_utf16_lossy(&units.unwrap_or_default())
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<io::Result<Vec<u8>>> {
    thread::spawn(|| {
        let mut bytes = Vec::new();
        pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes)).map(|_| bytes)
    })
}

fn result_of<T>(work: JoinHandle<io::Result<T>>) -> Result<T> {
    Ok(work.join().map_err(|_| anyhow!("a thread panicked"))??)
}

/// Polls `is_done`. Fails at the time limit, or as soon as there is a hurry.
fn wait_until(mut is_done: impl FnMut() -> io::Result<bool>, hurry: Option<&Hurry>) -> Result<()> {
    let started = Instant::now();
    while !is_done()? {
        let waited = started.elapsed();
        if waited >= TIME_LIMIT {
            bail!("timed out");
        }
        if waited >= SLOW {
            hurry.map_or(Ok(()), Hurry::test)?;
        }
        thread::sleep((waited / 10).clamp(Duration::from_millis(1), SLOW));
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::sys::environment::Os;

    #[test]
    fn a_pipe_that_stays_open_is_not_taken_for_complete_and_a_hurry_starts_no_more_programs() {
        let mut environment = Environment::fake(Os::CURRENT, "/h".as_ref(), &[("PATH", "/bin")]);
        environment.hurry = Some(Hurry::when("it is urgent", || true));
        let error = |script| {
            format!("{:#}", Call::of(&["sh", "-c", script]).run(&environment).unwrap_err())
        };
        assert_eq!(error("echo half a crontab; /bin/sleep 5 &"), "sh did not finish: it is urgent");
        assert_eq!(error("true"), "cannot run sh: it is urgent");
    }
}
