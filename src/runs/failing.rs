//! Routines that keep failing, or hang. That is the routine's trouble, and no fault of ours.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::KnownRun;
use crate::model::evidence::Meaning;
use crate::model::run::{Outcome, Run, Source};
use crate::plan::policy::Rules;
use crate::scan::Scan;
use crate::scan::desktop::tasks::TaskState;

const STREAK: usize = 3;
const HUNG_AFTER: SignedDuration = SignedDuration::from_hours(24);
/// A run that was written to this recently may simply not have ended yet.
const MAY_BE_GOING: SignedDuration = SignedDuration::from_mins(15);
/// With no run in place and no task list that has it, a routine this quiet has been deleted.
const FORGOTTEN_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Debug)]
pub struct Failing {
    pub routine: String,
    pub source: Source,
    /// The streak's first failure, or the hung run's last message.
    pub since: Timestamp,
    pub runs: usize,
    pub is_hung: bool,
}

#[derive(Default)]
struct Endings {
    last_finished: Option<Timestamp>,
    failed: Vec<Timestamp>,
    hung: Vec<Timestamp>,
    has_run_in_place: bool,
}

impl Endings {
    fn add(&mut self, outcome: Outcome, at: Timestamp) {
        match outcome {
            Outcome::Finished => self.last_finished = self.last_finished.max(Some(at)),
            Outcome::Failed | Outcome::CutOff => self.failed.push(at),
        }
    }

    fn add_in_place(&mut self, run: &Run, now: Timestamp) {
        self.has_run_in_place = true;
        let quiet_for = now.duration_since(run.last_message);
        match (run.figures.outcome, run.shows(Meaning::Live)) {
            (Outcome::CutOff, true) if quiet_for >= HUNG_AFTER => self.hung.push(run.last_message),
            (Outcome::CutOff, true) => {}
            (Outcome::CutOff, false) if quiet_for < MAY_BE_GOING => {}
            (outcome, _) => self.add(outcome, run.figures.ran_at),
        }
    }
}

pub fn failing(scan: &Scan, past: &[KnownRun], rules: &Rules, now: Timestamp) -> Vec<Failing> {
    let mut routines: BTreeMap<(&str, Source), Endings> = BTreeMap::new();
    for run in scan.runs.iter().filter(|run| run.has_content() && run.figures.ran_at <= now) {
        routines.entry((&run.routine, run.source)).or_default().add_in_place(run, now);
    }
    for run in past.iter().filter(|run| run.figures.ran_at <= now) {
        routines
            .entry((&run.routine, run.source))
            .or_default()
            .add(run.figures.outcome, run.figures.ran_at);
    }
    let asked_for = routines.into_iter().filter(|((name, _), _)| rules.asks_for(name));
    let judge = |((name, source), mut endings): ((&str, Source), Endings)| {
        endings.failed.retain(|&at| Some(at) > endings.last_finished);
        let is_hung = endings.failed.len() < STREAK;
        let times = if is_hung { &endings.hung } else { &endings.failed };
        let is_in_use = match scan.task_state(name, source) {
            TaskState::Paused | TaskState::Finished => false,
            TaskState::Active => true,
            TaskState::Unknown => {
                endings.has_run_in_place
                    || now.duration_since(*times.iter().max()?) < FORGOTTEN_AFTER
            }
        };
        let since = *times.iter().min()?;
        is_in_use.then(|| Failing {
            routine: name.to_owned(),
            source,
            since,
            runs: times.len(),
            is_hung,
        })
    };
    asked_for.filter_map(judge).collect()
}
