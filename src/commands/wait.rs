//! `sweep --wait`: watches for the app to quit. It never signals the app.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::cli::{SweepArgs, Wait};
use super::context::Context;
use crate::job::diagnose::Finding;
use crate::job::diagnose::outcome::IfAppRuns;
use crate::job::waiter::Waiter;
use crate::model::run::Stamp;
use crate::scan::app::{self, Sighting, Workers};
use crate::scan::app_watch::Watch;
use crate::scan::folders::Folders;
use crate::sys::exit::Exit;
use crate::sys::files;
use crate::sys::lock::Lock;

const POLL_LOCK: Duration = Duration::from_millis(100);
/// In case the watch is on the wrong thing: a reused pid, or a worker that the app has outlived.
const FULL_LOOK: SignedDuration = SignedDuration::from_mins(5);
/// A new attempt keeps the verdict, the findings and the job's sign of life fresh.
const NEW_ATTEMPT: SignedDuration = SignedDuration::from_hours(24);

pub enum Waited {
    TryAgain,
    GiveUp(Finding),
}

pub struct Waiting<'a> {
    context: &'a Context<'a>,
    /// By the wall clock, which unlike `Instant` runs on while the machine sleeps.
    deadline: Timestamp,
    /// Only for `forever`.
    waiter: Option<Waiter>,
    program_stamp: Option<Stamp>,
    pub workers: Workers,
}

impl<'a> Waiting<'a> {
    pub fn begin(context: &'a Context, args: &SweepArgs) -> Result<Self> {
        let environment = &context.environment;
        let deadline = match args.wait {
            None => Timestamp::MIN,
            Some(Wait::For(duration)) => {
                context.now().checked_add(duration).unwrap_or(Timestamp::MAX)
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
                &context.desktop_dirs,
                environment.xdg_config_home(),
            );
            waiter.insert(Waiter::new(context.own(), identity)).take_place(&*environment.clock)?;
        }
        Ok(Waiting { context, deadline, waiter, program_stamp, workers: Workers::Count })
    }

    pub fn if_app_runs(&self) -> IfAppRuns {
        if self.context.now() < self.deadline { IfAppRuns::Wait } else { IfAppRuns::Refuse }
    }

    /// Whoever waits for the app also waits for another sweep.
    pub fn lock(&self) -> Result<Lock> {
        loop {
            let result = self.context.lock();
            let is_taken = result.as_ref().is_err_and(|error| Exit::of(error) == Exit::Locked);
            if !is_taken
                || self.if_app_runs() == IfAppRuns::Refuse
                || self.reason_to_give_up().is_some()
            {
                return result;
            }
            self.context.environment.clock.sleep(POLL_LOCK);
        }
    }

    /// Returns as soon as the app is gone, or when something else calls for a new attempt.
    pub fn for_app(
        &mut self,
        folders: &Folders,
        app: Sighting,
        next_expiry: Option<Timestamp>,
    ) -> Result<Waited> {
        let clock = &*self.context.environment.clock;
        if let Some(waiter) = &mut self.waiter
            && !waiter.take_place(clock)?
        {
            return Ok(Waited::GiveUp(Finding::AlreadyWaiting));
        }
        self.context.console.flush();
        let started = clock.now();
        let wake_at = next_expiry.unwrap_or(Timestamp::MAX).min(self.deadline);
        let mut last_look = started;
        let mut watch = self.watch(app);
        loop {
            let may_be_gone = watch.may_be_gone(clock);
            if let Some(reason) = self.reason_to_give_up() {
                return Ok(Waited::GiveUp(reason));
            }
            // Either way, so that a clock that is set back does not put the waiter to sleep.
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

    fn watch(&mut self, app: Sighting) -> Watch {
        if matches!(app, Sighting::Process { .. } | Sighting::Lock { .. }) {
            self.workers = Workers::Ignored;
        }
        Watch::of(app)
    }

    fn reason_to_give_up(&self) -> Option<Finding> {
        if self.waiter.as_ref()?.is_asked_to_stop() {
            return Some(Finding::AskedToStop);
        }
        // The old program might not understand a config that was written for the new one.
        let is_replaced =
            files::target_stamp(&self.context.environment.program) != self.program_stamp;
        is_replaced.then_some(Finding::Upgraded)
    }
}
