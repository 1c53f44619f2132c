//! The rules that keep a number of each routine's runs. Each counts by itself, whatever else keeps
//! a run, so that no rule can take a run away from another.

use std::cmp::Reverse;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use super::names::NotedNames;
use super::policy::Policy;
use super::{Bucket, Reason};
use crate::model::figures::Outcome;
use crate::model::run::Run;
use crate::sys::clock::SECONDS_A_DAY;

/// The reasons that the counts give to each of a routine's runs, which come newest first.
pub fn reasons(
    runs: &[&Run],
    policy: &Policy,
    noted: &NotedNames,
    now: &ZonedDateTime,
) -> Vec<Vec<Reason>> {
    let mut reasons = vec![Vec::new(); runs.len()];
    let newest = runs.iter().filter(|run| run.has_content()).map(|run| run.last_message).max();
    // A ghost must not take the place of a run with something to read, and a run with a wrong
    // date must not take that of the real newest. A fork is no firing at all.
    let is_counted = |run: &Run| {
        run.has_content()
            && run.figures.fork_of.is_none()
            && run.last_message <= now.timestamp()
            && !has_outlived_its_task(run, newest, policy, noted, now.timestamp())
    };
    let mut counted: Vec<usize> =
        (0..runs.len()).filter(|&index| is_counted(runs[index])).collect();

    for &index in counted.iter().take(policy.keep) {
        reasons[index].push(Reason::Newest { keep: policy.keep });
    }
    for &index in counted.iter().filter(|&&index| runs[index].failed()).take(policy.keep_failed) {
        reasons[index].push(Reason::Failed { keep: policy.keep_failed });
    }

    // A late reply makes a run the newest. For the other rules, it counts when the routine ran.
    counted.sort_by_key(|&index| Reverse(runs[index].figures.ran_at));
    let has_finished = |index: &&usize| runs[**index].figures.outcome == Outcome::Finished;
    if policy.keep > 0
        && let Some(&index) = counted.iter().find(has_finished)
        && !matches!(reasons[index][..], [Reason::Newest { .. }, ..])
    {
        reasons[index].push(Reason::LastGood);
    }

    let day_of = |index: usize| now.time_zone().to_datetime(runs[index].figures.ran_at).date();
    for period in Period::ALL {
        let by_period = counted.chunk_by(|&a, &b| period.is_same(day_of(a), day_of(b)));
        for of_one_period in by_period.take(period.how_many(policy)) {
            let &index = of_one_period.iter().find(has_finished).unwrap_or(&of_one_period[0]);
            reasons[index].push(period.reason(day_of(index)));
        }
    }
    share_with_forks(runs, &mut reasons);
    reasons
}

/// Gives each fork the reasons of its parent, as the two are one firing.
fn share_with_forks(runs: &[&Run], reasons: &mut [Vec<Reason>]) {
    for (index, run) in runs.iter().enumerate() {
        let Some(parent) = run.figures.fork_of.as_deref() else { continue };
        if let Some(parent) = runs.iter().position(|run| run.id == parent) {
            reasons[index] = reasons[parent].clone();
        }
    }
}

/// Whether a run has lost the counts because its task is over. Its routine's `newest` run must be
/// old enough, and so must the last time when the task was seen in use. An update of the app can
/// wipe the list of tasks, which looks as if they had all been deleted.
fn has_outlived_its_task(
    run: &Run,
    newest: Option<Timestamp>,
    policy: &Policy,
    noted: &NotedNames,
    now: Timestamp,
) -> bool {
    let is_long_ago = |time: Timestamp| {
        now.duration_since(time).as_secs_f64() >= policy.finished_tasks_days * SECONDS_A_DAY
    };
    let task = run.task.as_ref().unwrap_or(&run.routine);
    run.is_task_finished
        && newest.is_some_and(is_long_ago)
        && noted.listed_at(run.source, task).is_none_or(is_long_ago)
}

/// A span of the calendar, of which a rule keeps one run.
#[derive(Clone, Copy)]
pub enum Period {
    Day,
    Week,
    Month,
}

impl Period {
    pub const ALL: [Period; 3] = [Period::Day, Period::Week, Period::Month];

    /// For how many of these periods the policy keeps a run.
    pub fn how_many(self, policy: &Policy) -> usize {
        match self {
            Period::Day => policy.keep_daily,
            Period::Week => policy.keep_weekly,
            Period::Month => policy.keep_monthly,
        }
    }

    pub fn days(self) -> f64 {
        match self {
            Period::Day => 1.0,
            Period::Week => 7.0,
            Period::Month => 31.0,
        }
    }

    /// When the period in which `now` lies is over.
    pub fn end(self, now: &ZonedDateTime) -> Timestamp {
        let next = now.date().series(1.day()).find(|&day| !self.is_same(day, now.date()));
        let midnight = next.and_then(|day| now.time_zone().to_timestamp(day.into()).ok());
        midnight.unwrap_or(Timestamp::MAX)
    }

    pub fn bucket(self) -> Bucket {
        self.reason(Date::MIN).bucket()
    }

    fn is_same(self, a: Date, b: Date) -> bool {
        let week = |day: Date| (day.iso_week_date().year(), day.iso_week_date().week());
        match self {
            Period::Day => a == b,
            Period::Week => week(a) == week(b),
            Period::Month => a.first_of_month() == b.first_of_month(),
        }
    }

    fn reason(self, day: Date) -> Reason {
        match self {
            Period::Day => Reason::Daily { day },
            Period::Week => Reason::Weekly { day },
            Period::Month => Reason::Monthly { day },
        }
    }
}
