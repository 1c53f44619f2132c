//! Routines that keep failing, or hang. That is the routine's trouble, and no fault of ours.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::index::Index;
use super::{KnownRun, Location};
use crate::model::evidence::Meaning;
use crate::model::figures::{Figures, Outcome};
use crate::model::run::{Run, Source};
use crate::plan::policy::Rules;
use crate::scan::desktop::tasks::TaskState;

/// So many failures in a row make a routine failing.
const STREAK: usize = 3;
/// An open run that has had no answer for this long is hung.
const HUNG_AFTER: SignedDuration = SignedDuration::from_hours(24);
/// A run that was written to this recently may simply not have ended yet.
const MAY_BE_GOING: SignedDuration = SignedDuration::from_mins(15);
/// With no run in place and no task list that has it, a routine this quiet has been deleted.
const FORGOTTEN_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A routine that is failing or hung.
#[derive(Clone, Debug)]
pub struct Failing {
    pub routine: String,
    pub source: Source,
    /// The streak's first failure, or the hung run's last message.
    pub since: Timestamp,
    /// How many runs have failed in a row, or are hung.
    pub runs: usize,
    pub is_hung: bool,
    /// The keyword of the latest failure's error. It has no words of a transcript, so it can go
    /// into a log or a notification.
    pub error: Option<Box<str>>,
    /// Whether the latest failure has no error, and only lacks a closing answer.
    pub is_cut_off: bool,
}

/// Finds the routines that are failing or hung, among those that the rules ask for. Swept runs
/// count too, since a streak may have begun with one.
pub fn find(index: &Index, rules: &Rules, now: Timestamp) -> Vec<Failing> {
    let mut routines: BTreeMap<(&str, Source), Endings> = BTreeMap::new();
    for run in &index.runs {
        // Unless Cowork's runs in place were read, its swept ones would pass for its newest.
        let is_known_in_full = run.source() == Source::Code || index.scan.has_cowork;
        if is_known_in_full && run.figures.ran_at <= now && rules.asks_for(run.routine()) {
            routines.entry((run.routine(), run.source())).or_default().add(run, now);
        }
    }

    let mut failing = Vec::new();
    for ((routine, source), endings) in routines {
        let streak = endings.streak_of_failures();
        let is_hung = streak.len() < STREAK;
        let times = if is_hung { &endings.hung } else { &streak };
        let (Some(&since), Some(&latest)) = (times.iter().min(), times.iter().max()) else {
            continue;
        };
        // Nobody needs to hear of a routine that no longer runs.
        let is_in_use = match index.scan.task_state(routine, source) {
            TaskState::Active => true,
            TaskState::Paused | TaskState::Finished => false,
            TaskState::Unknown => {
                endings.has_run_in_place || now.duration_since(latest) < FORGOTTEN_AFTER
            }
        };
        let latest_failure = endings.latest_failure.filter(|_| !is_hung);
        if is_in_use {
            failing.push(Failing {
                routine: routine.to_owned(),
                source,
                since,
                runs: times.len(),
                is_hung,
                error: latest_failure.and_then(|figures| figures.error.clone()),
                is_cut_off: latest_failure
                    .is_some_and(|figures| figures.outcome == Outcome::CutOff),
            });
        }
    }
    failing
}

/// When one routine's runs ended, by how they ended.
#[derive(Default)]
struct Endings<'a> {
    last_finished: Option<Timestamp>,
    failed: Vec<Timestamp>,
    latest_failure: Option<&'a Figures>,
    /// The time of the last message of each hung run.
    hung: Vec<Timestamp>,
    has_run_in_place: bool,
}

impl<'a> Endings<'a> {
    fn add(&mut self, run: &'a KnownRun, now: Timestamp) {
        self.has_run_in_place |= run.is_in_place();
        let ran_at = run.figures.ran_at;
        match (run.figures.outcome, &run.place) {
            _ if run.is_fork() => {}
            (Outcome::Finished, _) => self.last_finished = self.last_finished.max(Some(ran_at)),
            // That a person stopped a run says nothing about the routine's health.
            _ if run.figures.is_interrupted => {}
            (Outcome::CutOff, Location::InPlace(run)) => self.add_unanswered(run, now),
            (Outcome::CutOff | Outcome::Failed, _) => self.add_failure(&run.figures),
        }
    }

    fn add_failure(&mut self, figures: &'a Figures) {
        self.failed.push(figures.ran_at);
        if self.latest_failure.is_none_or(|latest| latest.ran_at < figures.ran_at) {
            self.latest_failure = Some(figures);
        }
    }

    /// Adds a run in place that has no closing answer. It may be hung, dead, or still at work.
    fn add_unanswered(&mut self, run: &'a Run, now: Timestamp) {
        let quiet_for = now.duration_since(run.last_message);
        if run.shows(Meaning::Live) {
            if quiet_for >= HUNG_AFTER {
                self.hung.push(run.last_message);
            }
        } else if quiet_for >= MAY_BE_GOING {
            self.add_failure(&run.figures);
        }
    }

    /// The times of the failures that no finished run has followed.
    fn streak_of_failures(&self) -> Vec<Timestamp> {
        let is_after_last_finished =
            |&at: &Timestamp| self.last_finished.is_none_or(|last| at > last);
        self.failed.iter().copied().filter(is_after_last_finished).collect()
    }
}
