//! Whole commands, run in this process so that a test can step between their changes to the disk,
//! or set their clock. A command sees a scratch home and no variables, as in the sandbox of
//! `tests/cli`.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod archive;
mod cleanup_threats;
mod clock_jumps;
mod config_saves;
mod finished_tasks;
#[allow(dead_code)]
#[path = "../../tests/cli/home.rs"]
mod home;
mod interruptions;
#[cfg(target_os = "linux")]
mod months;
#[cfg(target_os = "linux")]
#[path = "../../tests/cli/programs.rs"]
mod programs;
#[cfg(target_os = "linux")]
mod screens;
#[cfg(target_os = "linux")]
mod syncs;

use std::cell::{Cell, RefCell};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use self::home::Home;
use crate::commands::{self, Invocation};
use crate::sys::clock::Clock;
use crate::sys::environment::{Environment, Os};
use crate::sys::exit::Exit;
use crate::ui::console::Console;

type Hook = Box<dyn FnMut() -> io::Result<()>>;

thread_local! {
    static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
    static SYNCED: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
}

/// An error prevents the change.
pub fn before_change() -> io::Result<()> {
    HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook()))
}

pub fn after_sync(path: &Path) {
    SYNCED.with_borrow_mut(|synced| synced.push(path.to_owned()));
}

/// A clock that stands at this time.
#[derive(Debug)]
struct Stopped(Timestamp);

impl Clock for Stopped {
    fn now(&self) -> Timestamp {
        self.0
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep(&self, _: Duration) {
        unreachable!("a command that waits needs a clock that runs")
    }
}

fn environment(home: &Home) -> Environment {
    Environment::fake(Os::CURRENT, &home.path, &[])
}

/// `arguments` are split at spaces. `adjust` can change the console before the command starts.
fn run_in(environment: Environment, arguments: &str, adjust: fn(&Console)) -> (Exit, String) {
    let cli = commands::parse(["routine-sweeper"].into_iter().chain(arguments.split(' '))).unwrap();
    let console = Console::new(&cli.global.output_options(), environment.clock.clone());
    let mut output = tempfile::tempfile().unwrap();
    console.log_to(output.try_clone().unwrap());
    adjust(&console);
    let invocation = Invocation::new(&cli.global, environment, &console).unwrap();
    let exit = crate::finish(&console, commands::run(&invocation, cli.command.as_ref()));
    output.rewind().unwrap();
    (exit, io::read_to_string(output).unwrap())
}

fn run(home: &Home, arguments: &str) -> (Exit, String) {
    run_in(environment(home), arguments, |_| {})
}

/// Runs a command so many days from now, with only stand-ins in `PATH`.
fn days_later(home: &Home, days: i64, arguments: &str) -> (Exit, String) {
    let clock = std::sync::Arc::new(Stopped(
        Timestamp::now() + jiff::SignedDuration::from_hours(24 * days),
    ));
    let bin = home.path.join("bin");
    let environment =
        Environment::fake(Os::CURRENT, &home.path, &[("PATH", bin.to_str().unwrap())]);
    run_in(Environment { clock, ..environment }, arguments, |_| {})
}

/// Each run's id and place, as `a:trash b:gone`, sorted.
fn places(home: &Home) -> String {
    let document: serde_json::Value = serde_json::from_str(&run(home, "runs --json").1).unwrap();
    let place = |run: &serde_json::Value| {
        format!("{}:{}", run["session_id"], run["place"]).replace('"', "")
    };
    let mut places: Vec<_> = document["runs"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    places.join(" ")
}

/// `hook` gets the number of each change, from 0. Also returns how many there were.
fn run_hooked(
    home: &Home,
    arguments: &str,
    mut hook: impl FnMut(usize) -> io::Result<()> + 'static,
) -> (Exit, String, usize) {
    let count = Rc::new(Cell::new(0));
    let counter = count.clone();
    HOOK.set(Some(Box::new(move || hook(counter.replace(counter.get() + 1)))));
    let (exit, output) = run(home, arguments);
    HOOK.set(None);
    (exit, output, count.get())
}
