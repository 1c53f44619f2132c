//! Which runs a listing is about.

use jiff::civil::{Date, Weekday};
use jiff::{Span, ZonedDateTime};

use super::KnownRun;
use crate::sys::clock::SECONDS_A_DAY;

#[derive(Clone, Copy, Debug)]
pub enum Day {
    Date(Date),
    /// 0 is today.
    Ago(i32),
    /// The latest such day, which may be today.
    Weekday(Weekday),
}

#[derive(Clone, Copy, Debug)]
pub enum Since {
    Day(Day),
    DaysAgo(f64),
}

#[derive(Default)]
pub struct Filter<'a> {
    pub routines: Vec<String>,
    pub on: Option<Day>,
    pub since: Option<Since>,
    pub only_failed: bool,
    /// A text that the model or a person said, in any case. `search.rs` looks for it.
    pub text: Option<&'a str>,
    /// Whether only the newest of each routine's runs counts, of those that pass all else.
    pub only_latest: bool,
}

impl Filter<'_> {
    pub fn is_empty(&self) -> bool {
        let Filter { routines, on, since, only_failed, text, only_latest } = self;
        let has_time = on.is_some() || since.is_some();
        routines.is_empty() && !has_time && !only_failed && text.is_none() && !only_latest
    }

    /// Whether a run passes all that can be told without its text, or the other runs.
    pub fn accepts(&self, run: &KnownRun, now: &ZonedDateTime) -> bool {
        let ago = |days: i32| now.date().saturating_sub(Span::new().days(days));
        let date = |day| match day {
            Day::Date(date) => date,
            Day::Ago(days) => ago(days),
            Day::Weekday(weekday) => ago(now.date().weekday().since(weekday).into()),
        };
        let ran_on = || now.time_zone().to_datetime(run.figures.ran_at).date();
        let is_since = |since| match since {
            Since::Day(day) => ran_on() >= date(day),
            Since::DaysAgo(days) => {
                now.timestamp().duration_since(run.figures.ran_at).as_secs_f64()
                    <= days * SECONDS_A_DAY
            }
        };
        (self.routines.is_empty() || self.routines.iter().any(|name| name == run.routine()))
            && (!self.only_failed || run.failed())
            && self.on.is_none_or(|day| ran_on() == date(day))
            && self.since.is_none_or(is_since)
    }
}
