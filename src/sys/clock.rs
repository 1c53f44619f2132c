//! The clock. It is passed in wherever the time is needed, so that a test can simulate months.
#![allow(clippy::disallowed_methods)]

use std::fmt::Debug;
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// The length of a day in an age. Ages take no notice of summer time.
pub const SECONDS_A_DAY: f64 = 86_400.0;

pub trait Clock: Debug + Send + Sync {
    fn now(&self) -> Timestamp;
    fn zone(&self) -> TimeZone;
    fn sleep(&self, duration: Duration);
}

#[derive(Debug)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn zone(&self) -> TimeZone {
        TimeZone::system()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// The time so many days later, or the end of time if that is out of range.
pub fn days_after(time: Timestamp, days: f64) -> Timestamp {
    let span = SignedDuration::try_from_secs_f64(days * SECONDS_A_DAY).ok();
    span.and_then(|span| time.checked_add(span).ok()).unwrap_or(Timestamp::MAX)
}
