//! `sweep --wait`: watches for the app to quit. It never signals the app.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::context::Context;
use crate::cli::Wait;
use crate::diagnose::outcome::Tally;
use crate::execute::lock::{Lock, Waiter};
use crate::execute::tidy;
use crate::exit::Exit;
use crate::files;
use crate::folders::Folders;
use crate::live::app::{self, Sighting};
use crate::live::processes;
use crate::report;
use crate::run::Stamp;

/// Long enough to sit out a restart for an update.
const STAYS_CLOSED: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_secs(1);
/// Listing every process costs a hundred times as much as checking on one. While the app's trace
/// stays the same, it is done only this often, in case the pid has been reused.
const FULL_LOOK: Duration = Duration::from_secs(120);
/// Other sweeps may add to the trash meanwhile.
const TIDY: Duration = Duration::from_secs(3600);

pub enum Waited {
    AppQuit,
    TimedOut,
    AskedToStop,
    TimeToTidy,
}

pub struct Waiting<'a> {
    context: &'a Context<'a>,
    /// By the wall clock, which unlike `Instant` runs on while the machine sleeps.
    deadline: Timestamp,
    waiter: Option<Waiter>,
}

impl<'a> Waiting<'a> {
    pub fn new(context: &'a Context, wait: Option<Wait>, waiter: Option<Waiter>) -> Self {
        let deadline = match wait {
            None => Timestamp::MIN,
            Some(Wait::For(duration)) => {
                context.now().checked_add(duration).unwrap_or(Timestamp::MAX)
            }
            Some(Wait::Forever) => Timestamp::MAX,
        };
        Waiting { context, deadline, waiter }
    }

    /// Whoever waits for the app also waits for another sweep.
    pub fn lock(&self) -> Result<Lock> {
        loop {
            match self.context.lock() {
                Err(error) if Exit::of(&error) == Exit::Locked && self.interruption().is_none() => {
                    self.context.environment.clock.sleep(POLL)
                }
                result => return result,
            }
        }
    }

    /// Meanwhile purges what expires.
    pub fn until_app_quits(
        &self,
        folders: &Folders,
        app: &mut Sighting,
        mut next_expiry: Option<Timestamp>,
        tally: &mut Tally,
    ) -> Result<Waited> {
        let console = self.context.console;
        loop {
            console.flush();
            let waited = self.for_app_to_quit(folders, app, next_expiry)?;
            if !matches!(waited, Waited::TimeToTidy) {
                return Ok(waited);
            }
            if let Some(lock) = Lock::take(&folders.own())? {
                let tidied = console
                    .with_progress("Purging", |progress| tidy::tidy(&lock, folders, progress));
                report::findings::not_done(console, "failed", tidied.failures());
                report::sweep::tidying(&tidied).iter().for_each(|sentence| console.say(sentence));
                tally.add_tidied(&tidied);
                next_expiry = tidied.next_expiry;
            }
        }
    }

    /// Keeps `app` up to date with the latest sighting.
    fn for_app_to_quit(
        &self,
        folders: &Folders,
        app: &mut Sighting,
        next_expiry: Option<Timestamp>,
    ) -> Result<Waited> {
        let started = Instant::now();
        let mut last_trace = None;
        let mut last_full_look = started;
        let mut closed_since: Option<Instant> = None;
        loop {
            self.context.environment.clock.sleep(if closed_since.is_some() {
                POLL / 4
            } else {
                POLL
            });
            if let Some(interruption) = self.interruption() {
                return Ok(interruption);
            }
            if last_trace.is_none()
                || last_trace != trace(app)?
                || last_full_look.elapsed() >= FULL_LOOK
            {
                (last_trace, last_full_look) = (None, Instant::now());
                if let Some(seen) = app::look_now(folders)? {
                    (last_trace, closed_since) = (trace(&seen)?, None);
                    *app = seen;
                } else if closed_since.get_or_insert(last_full_look).elapsed() >= STAYS_CLOSED {
                    return Ok(Waited::AppQuit);
                }
            }
            let has_expired = next_expiry.is_some_and(|expiry| expiry <= self.context.now());
            if closed_since.is_none() && (has_expired || started.elapsed() >= TIDY) {
                return Ok(Waited::TimeToTidy);
            }
        }
    }

    fn interruption(&self) -> Option<Waited> {
        if self.waiter.as_ref().is_some_and(Waiter::is_asked_to_stop) {
            return Some(Waited::AskedToStop);
        }
        (self.context.now() >= self.deadline).then_some(Waited::TimedOut)
    }
}

/// What is cheap to check of a sighting: whether its process runs, and the state of its file.
/// `None` if nothing of it is left.
fn trace(app: &Sighting) -> Result<Option<(bool, Option<Stamp>)>> {
    let is_running = !processes::start_times(app.pid().as_slice())?.is_empty();
    let file = match app {
        Sighting::Process { .. } => None,
        Sighting::Lock { file, .. } | Sighting::Worker { file, .. } => files::stamp(file).ok(),
    };
    Ok((is_running || file.is_some()).then_some((is_running, file)))
}
