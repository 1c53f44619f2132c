//! `sweep --wait`: watches for the app to quit. It never signals the app.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::context::{Context, look_for_app};
use crate::cli::Wait;
use crate::execute::lock::{Lock, Waiter};
use crate::exit::Exit;
use crate::scan::app::Sighting;
use crate::scan::{Folders, processes};

/// Long enough to sit out a restart for an update.
const STAYS_CLOSED: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_secs(1);
/// Listing every process costs a hundred times as much as checking on one. While the pid that was
/// seen lives, it is done only this often, in case the pid has been reused.
const FULL_LOOK: Duration = Duration::from_secs(120);
/// The same, where the app showed no pid to check on.
const FULL_LOOK_WITHOUT_PID: Duration = Duration::from_secs(3);
/// Other sweeps may add to the trash meanwhile.
const TIDY: Duration = Duration::from_secs(3600);

pub enum Waited {
    AppQuit,
    TimedOut,
    AskedToStop,
    TimeToTidy,
}

pub struct Waiting {
    /// By the wall clock, which unlike `Instant` runs on while the machine sleeps.
    deadline: Timestamp,
    waiter: Option<Waiter>,
}

impl Waiting {
    pub fn new(wait: Option<Wait>, waiter: Option<Waiter>) -> Self {
        let deadline = match wait {
            None => Timestamp::MIN,
            Some(Wait::For(duration)) => {
                Timestamp::now().checked_add(duration).unwrap_or(Timestamp::MAX)
            }
            Some(Wait::Forever) => Timestamp::MAX,
        };
        Waiting { deadline, waiter }
    }

    /// Whoever waits for the app also waits for another sweep.
    pub fn lock(&self, context: &Context) -> Result<Lock> {
        loop {
            match context.lock() {
                Err(error) if Exit::of(&error) == Exit::Locked && self.interruption().is_none() => {
                    sleep(POLL)
                }
                result => return result,
            }
        }
    }

    /// Keeps `app` up to date with the latest sighting.
    pub fn for_app_to_quit(
        &self,
        folders: &Folders,
        app: &mut Sighting,
        next_expiry: Option<Timestamp>,
    ) -> Result<Waited> {
        let started = Instant::now();
        let mut last_full_look = started;
        let mut closed_since: Option<Instant> = None;
        loop {
            sleep(if closed_since.is_some() { POLL / 4 } else { POLL });
            if let Some(interruption) = self.interruption() {
                return Ok(interruption);
            }
            let seems_to_run = match app.pid() {
                Some(pid) if !processes::start_times(&[pid])?.is_empty() => {
                    last_full_look.elapsed() < FULL_LOOK
                }
                Some(_) if matches!(app, Sighting::Process { .. }) => false,
                _ => last_full_look.elapsed() < FULL_LOOK_WITHOUT_PID,
            };
            if closed_since.is_some() || !seems_to_run {
                last_full_look = Instant::now();
                match look_for_app(folders)? {
                    Some(seen) => (*app, closed_since) = (seen, None),
                    None if closed_since.get_or_insert(last_full_look).elapsed()
                        >= STAYS_CLOSED =>
                    {
                        return Ok(Waited::AppQuit);
                    }
                    None => {}
                }
            }
            let has_expired = next_expiry.is_some_and(|expiry| expiry <= Timestamp::now());
            if closed_since.is_none() && (has_expired || started.elapsed() >= TIDY) {
                return Ok(Waited::TimeToTidy);
            }
        }
    }

    fn interruption(&self) -> Option<Waited> {
        if self.waiter.as_ref().is_some_and(Waiter::is_asked_to_stop) {
            return Some(Waited::AskedToStop);
        }
        (Timestamp::now() >= self.deadline).then_some(Waited::TimedOut)
    }
}
