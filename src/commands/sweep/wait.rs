//! `sweep --wait`: watches for the app to quit. It never signals the app.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{SweepArgs, Wait};
use crate::commands::Invocation;
use crate::job::waiter::Waiter;
use crate::scan::app::{self, Sighting, Workers};
use crate::scan::app_watch::Watch;
use crate::scan::folders::Folders;
use crate::sys::exit::Exit;
use crate::sys::files::{self, Stamp};
use crate::sys::lock::Lock;
use crate::sys::program::Hurry;

const POLL_LOCK: Duration = Duration::from_millis(100);
/// How often to look for the app afresh. The watch may be on the wrong thing, such as a pid that
/// was reused.
const FULL_LOOK: SignedDuration = SignedDuration::from_mins(5);
/// How often to make a new attempt, which renews the faults and shows that the job is alive.
const NEW_ATTEMPT: SignedDuration = SignedDuration::from_hours(24);

const ALREADY_WAITING: &str = "Another sweep is already waiting for the app to quit.";
const ASKED_TO_STOP: &str =
    "Stopped waiting: the job was removed or installed anew, or its files were deleted.";
const UPGRADED: &str =
    "Stopped waiting: this program has been upgraded. The job's next start takes over.";

/// How a wait ended.
pub enum Waited {
    TryAgain,
    /// The sweep is over, for the reason in this sentence.
    GiveUp(&'static str),
}

/// The state of a sweep's wait for the app, over all its attempts.
pub struct Waiting<'a> {
    invocation: &'a Invocation<'a>,
    /// When to stop waiting. It goes by the wall clock, which runs on while the machine sleeps.
    deadline: Timestamp,
    /// This sweep's place among the waiting ones, if it waits `forever`.
    waiter: Option<Waiter>,
    /// The stamp of this program's file when the sweep began.
    program_stamp: Option<Stamp>,
    pub workers: Workers,
}

impl<'a> Waiting<'a> {
    pub fn begin(invocation: &'a Invocation, args: &SweepArgs) -> Result<Self> {
        let environment = &invocation.environment;
        let deadline = match args.wait {
            None => Timestamp::MIN,
            Some(Wait::For(duration)) => {
                invocation.now().checked_add(duration).unwrap_or(Timestamp::MAX)
            }
            Some(Wait::Forever) => Timestamp::MAX,
        };
        let program_stamp = files::target_stamp(&environment.program);
        let mut waiter = None;
        if args.wait == Some(Wait::Forever) {
            let program = (files::real_path(&environment.program), program_stamp);
            let identity = (
                program,
                format!("{args:?}"),
                &invocation.desktop_dirs,
                environment.xdg_config_home(),
            );
            waiter
                .insert(Waiter::new(invocation.own(), identity))
                .take_place(&*environment.clock)?;
        }
        Ok(Waiting { invocation, deadline, waiter, program_stamp, workers: Workers::Count })
    }

    pub fn has_time_left(&self) -> bool {
        self.invocation.now() < self.deadline
    }

    /// Takes the lock. A sweep that would wait for the app waits for the lock too.
    pub fn lock(&self) -> Result<Lock> {
        loop {
            let result = self.invocation.lock();
            let is_taken = result.as_ref().is_err_and(|error| Exit::of(error) == Exit::Locked);
            if !is_taken || !self.has_time_left() || self.reason_to_give_up().is_some() {
                return result;
            }
            self.invocation.environment.clock.sleep(POLL_LOCK);
        }
    }

    /// Returns as soon as the app is gone, or when something else calls for a new attempt.
    pub fn for_app(
        &mut self,
        folders: &Folders,
        app: Sighting,
        next_expiry: Option<Timestamp>,
    ) -> Result<Waited> {
        let clock = &*self.invocation.environment.clock;
        if let Some(waiter) = &mut self.waiter
            && !waiter.take_place(clock)?
        {
            return Ok(Waited::GiveUp(ALREADY_WAITING));
        }
        self.invocation.console.flush();
        let started = clock.now();
        let wake_at = next_expiry.unwrap_or(Timestamp::MAX).min(self.deadline);
        let mut last_look = started;
        let mut watch = self.watch(app);
        loop {
            let may_be_gone = watch.may_be_gone(clock);
            if let Some(reason) = self.reason_to_give_up() {
                return Ok(Waited::GiveUp(reason));
            }
            // A clock that was set back counts too, or the waiter would sleep until it had caught
            // up.
            let now = clock.now();
            let has_passed = |span, since| now.duration_since(since).abs() >= span;
            if may_be_gone || has_passed(FULL_LOOK, last_look) {
                last_look = now;
                match app::look_now(folders, self.workers)? {
                    None => return Ok(Waited::TryAgain),
                    Some(app) if !watch.is_of(&app) => watch = self.watch(app),
                    Some(_) => {}
                }
            }
            if now >= wake_at || has_passed(NEW_ATTEMPT, started) {
                return Ok(Waited::TryAgain);
            }
        }
    }

    /// A hurry that begins when the app quits. Without it, a notifier or a scheduler's program that
    /// hangs between two attempts could outlast the few seconds in which the app is closed.
    pub fn hurry(&mut self, folders: &Folders, app: &Sighting) -> Hurry {
        self.note_sighting(app);
        let (folders, workers) = (folders.clone(), self.workers);
        Hurry::when("the app has quit, and the sweep comes first", move || {
            matches!(app::look_now(&folders, workers), Ok(None))
        })
    }

    fn watch(&mut self, app: Sighting) -> Watch {
        self.note_sighting(&app);
        Watch::of(app)
    }

    /// Stops counting the app's sessions as the app, once the app itself has been seen.
    fn note_sighting(&mut self, app: &Sighting) {
        if matches!(app, Sighting::Process { .. } | Sighting::Lock { .. }) {
            self.workers = Workers::Ignored;
        }
    }

    fn reason_to_give_up(&self) -> Option<&'static str> {
        if self.waiter.as_ref()?.is_asked_to_stop() {
            return Some(ASKED_TO_STOP);
        }
        // The old program might not understand a config that was written for the new one.
        let is_replaced =
            files::target_stamp(&self.invocation.environment.program) != self.program_stamp;
        is_replaced.then_some(UPGRADED)
    }
}
