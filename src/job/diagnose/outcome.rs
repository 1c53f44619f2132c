//! How an attempt to sweep ended, and what follows from that.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::Finding;
use crate::job::last_sweep::{MOVING, Progress, SweepResult};
use crate::plan::Plan;
use crate::scan::app::Sighting;
use crate::sys::exit::Exit;
use crate::trash::NotDone;
use crate::trash::move_in::Swept;
use crate::trash::tidy::Tidied;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfAppRuns {
    Refuse,
    Wait,
}

/// Everything that one attempt found and did.
pub struct Attempt<'a> {
    pub tidied: &'a Tidied,
    pub plan: &'a Plan<'a>,
    pub swept: &'a Swept<'a>,
    pub findings: &'a [Finding],
}

#[derive(Debug)]
pub enum Ending {
    Idle,
    Swept,
    Refused(Sighting),
    Waiting(Sighting),
}

/// The first thing that went wrong.
#[derive(Debug)]
pub enum Failure {
    Moving(NotDone),
    Tidying(NotDone),
    Finding(Finding),
}

pub struct SweepOutcome {
    pub ending: Ending,
    pub failure: Option<Failure>,
    next_expiry: Option<Timestamp>,
}

#[derive(Debug)]
pub enum NextStep {
    Exit(Exit),
    /// For the app to quit, or for a run in the trash to expire.
    Wait {
        app: Sighting,
        next_expiry: Option<Timestamp>,
    },
}

impl Attempt<'_> {
    pub fn outcome(&self, if_app_runs: IfAppRuns) -> SweepOutcome {
        let ending = match (self.swept.stopped_by.clone(), if_app_runs) {
            (Some(app), IfAppRuns::Wait) => Ending::Waiting(app),
            (Some(app), IfAppRuns::Refuse) => Ending::Refused(app),
            (None, _) if self.plan.due().next().is_none() => Ending::Idle,
            (None, _) => Ending::Swept,
        };
        let moving = self.swept.failed.first().cloned().map(Failure::Moving);
        let tidying = self.tidied.failures().next().cloned().map(Failure::Tidying);
        let fault = self.findings.iter().find(|finding| finding.is_fault());
        SweepOutcome {
            ending,
            failure: moving.or(tidying).or(fault.cloned().map(Failure::Finding)),
            next_expiry: self.tidied.next_expiry.into_iter().chain(self.swept.first_expiry()).min(),
        }
    }
}

impl SweepOutcome {
    pub fn result(&self) -> SweepResult {
        match self.ending {
            _ if self.failure.is_some() => SweepResult::Failed,
            Ending::Idle => SweepResult::Idle,
            Ending::Swept => SweepResult::Swept,
            Ending::Refused(_) => SweepResult::Refused,
            Ending::Waiting(_) => SweepResult::Waiting,
        }
    }

    pub fn progress(&self) -> Progress {
        match self.ending {
            Ending::Idle => Progress::NothingDue,
            Ending::Swept => Progress::Finished,
            Ending::Refused(_) | Ending::Waiting(_) => Progress::PutOff,
        }
    }

    /// What kind of thing went wrong, if anything did.
    pub fn subject(&self) -> Option<String> {
        match self.failure.as_ref()? {
            Failure::Moving(_) => Some(MOVING.to_owned()),
            Failure::Tidying(_) => Some("tidying".to_owned()),
            Failure::Finding(finding) => finding.subject(),
        }
    }

    /// A sweep that could not record how it went has failed, as `status` would not know.
    pub fn next_step(self, tally: &Tally, was_recorded: bool) -> NextStep {
        match self.ending {
            Ending::Waiting(app) => NextStep::Wait { app, next_expiry: self.next_expiry },
            Ending::Refused(_) => NextStep::Exit(Exit::AppRunning),
            Ending::Idle | Ending::Swept => {
                let has_failed =
                    self.failure.is_some() || !tally.failed.is_empty() || !was_recorded;
                NextStep::Exit(Exit::Done.or_failed(has_failed))
            }
        }
    }
}

/// For an attempt that an error cut short.
pub fn result_of_error(error: &anyhow::Error) -> SweepResult {
    if Exit::of(error) == Exit::Locked { SweepResult::Locked } else { SweepResult::Failed }
}

/// What all the attempts of one command have done.
#[derive(Default)]
pub struct Tally {
    pub refused: bool,
    pub swept: Vec<String>,
    pub skipped: Vec<NotDone>,
    pub failed: Vec<NotDone>,
    pub purged: Vec<String>,
    pub worktrees: BTreeSet<PathBuf>,
}

impl Tally {
    pub fn add_tidied(&mut self, tidied: &Tidied) {
        self.failed.extend(tidied.failures().cloned());
        self.purged.extend_from_slice(&tidied.purged.ids);
    }

    pub fn add_swept(&mut self, swept: &Swept) {
        let runs = || swept.runs.iter().map(|swept| swept.run);
        self.refused = swept.stopped_by.is_some();
        // What an earlier attempt left may have gone now.
        if !self.failed.is_empty() || !self.skipped.is_empty() {
            let gone: HashSet<_> = runs().map(|run| &run.id).collect();
            self.failed.retain(|run| !gone.contains(&run.session_id));
            self.skipped.retain(|run| !gone.contains(&run.session_id));
        }
        self.swept.extend(runs().map(|run| run.id.clone()));
        self.purged.extend_from_slice(&swept.purged.ids);
        self.skipped.extend_from_slice(&swept.skipped);
        self.failed.extend_from_slice(&swept.failed);
        self.worktrees.extend(runs().flat_map(|run| run.worktrees.iter().cloned()));
    }
}
