//! Parses the values that flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::{Span, SpanRelativeTo};

use crate::commands::sweep::Wait;
use crate::job::installed::Scheduler;
use crate::job::scheduler;
use crate::plan::setting::{parse_amount, parse_days};
use crate::runs::filter::{Day, Since};

/// From here on a bare number is more likely `2027` or `20270131` than so many days.
const FIRST_YEAR: u64 = 2000;

type Parsed<T> = Result<T, &'static str>;

pub fn count(text: &str) -> Parsed<usize> {
    text.trim().parse().map_err(|_| "expected a whole number, 0 or more")
}

pub fn minutes(text: &str) -> Parsed<f64> {
    parse_amount(text).ok_or("expected a number of minutes, 0 or more")
}

pub fn days(text: &str) -> Parsed<f64> {
    parse_days(text).ok_or("expected an age of 0 or more, like 7, 0.5, 12h, 7d, 2w or 1y")
}

pub fn day(text: &str) -> Parsed<Day> {
    let text = text.trim().to_lowercase();
    let parsed = |format| BrokenDownTime::parse(format, &text).ok();
    let weekday = || parsed("%A").or_else(|| parsed("%a"))?.weekday().map(Day::Weekday);
    match &*text {
        "today" => Ok(Day::Ago(0)),
        "yesterday" => Ok(Day::Ago(1)),
        date => Date::strptime("%F", date)
            .ok()
            .map(Day::Date)
            .or_else(weekday)
            .ok_or("expected a date like 2027-01-31, or a day like yesterday or tuesday"),
    }
}

pub fn since(text: &str) -> Parsed<Since> {
    let may_be_a_date = text.trim().parse().is_ok_and(|number: u64| number >= FIRST_YEAR);
    let age = parse_days(text).filter(|_| !may_be_a_date).map(Since::DaysAgo);
    day(text)
        .ok()
        .map(Since::Day)
        .or(age)
        .ok_or("expected a date like 2027-01-31, or an age like 12h, 7d, 2w or 1y")
}

/// An empty one is most likely a variable that a script has not set.
pub fn whitelist_entry(text: &str) -> Parsed<String> {
    if text.trim().is_empty() {
        Err("it is empty; to keep every run, write '*'")
    } else {
        Ok(text.to_owned())
    }
}

pub fn cleanup_period(text: &str) -> Parsed<u32> {
    let is_whole = |days: &f64| days.fract() == 0.0 && (1.0..=f64::from(u32::MAX)).contains(days);
    let days = parse_days(text).filter(is_whole).map(|days| days as u32);
    days.ok_or(
        "expected whole days, 1 or more, like 90, 12w or 1y (0 does not mean forever; 10y is ten \
         years)",
    )
}

pub fn wait(text: &str) -> Parsed<Wait> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Wait::Forever);
    }
    let duration = || {
        let span: Span = text.parse().ok()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    duration().map(Wait::For).ok_or("expected a duration like 90s, 30m or 8h, or forever")
}

pub fn time_of_day(text: &str) -> Parsed<Time> {
    let time = || {
        let (hour, minute) = text.split_once(':').filter(|(_, minute)| minute.len() == 2)?;
        Time::new(hour.parse().ok()?, minute.parse().ok()?, 0, 0).ok()
    };
    time().ok_or("expected a time on the 24-hour clock, like 03:05")
}

pub fn scheduler() -> impl TypedValueParser<Value = Scheduler> {
    PossibleValuesParser::new(scheduler::ALL.map(Scheduler::name)).try_map(|name| {
        scheduler::ALL
            .into_iter()
            .find(|scheduler| scheduler.name() == name)
            .ok_or("no such scheduler")
    })
}
