//! Which runs a listing is about.

use jiff::civil::Date;
use jiff::{Span, ZonedDateTime};

use super::KnownRun;
use crate::scan::closing;
use crate::sys::clock::SECONDS_A_DAY;

#[derive(Clone, Copy, Debug)]
pub enum Day {
    Date(Date),
    /// 0 is today.
    Ago(i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Since {
    Day(Day),
    DaysAgo(f64),
}

#[derive(Default)]
pub struct Filter<'a> {
    pub routines: &'a [String],
    pub on: Option<Day>,
    pub since: Option<Since>,
    pub only_failed: bool,
    /// Text that the closing answer has, in any case.
    pub text: Option<&'a str>,
}

impl Filter<'_> {
    pub fn accepts(&self, run: &KnownRun, now: &ZonedDateTime) -> bool {
        let date = |day| match day {
            Day::Date(date) => date,
            Day::Ago(days) => now.date().saturating_sub(Span::new().days(days)),
        };
        let ran_on = || now.time_zone().to_datetime(run.figures.ran_at).date();
        let is_since = |since| match since {
            Since::Day(day) => ran_on() >= date(day),
            Since::DaysAgo(days) => {
                now.timestamp().duration_since(run.figures.ran_at).as_secs_f64()
                    <= days * SECONDS_A_DAY
            }
        };
        let says = |text: &str| {
            let answer = run.transcript_path().as_deref().and_then(closing::closing_answer);
            answer.is_some_and(|answer| answer.to_lowercase().contains(&text.to_lowercase()))
        };
        (self.routines.is_empty() || self.routines.iter().any(|name| name == run.routine()))
            && (!self.only_failed || run.failed())
            && self.on.is_none_or(|day| ran_on() == date(day))
            && self.since.is_none_or(is_since)
            && self.text.is_none_or(says)
    }
}
