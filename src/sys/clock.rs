//! The clock. It is passed in wherever the time is needed, so that a test can simulate months.
#![allow(clippy::disallowed_methods)]

use std::fmt::Debug;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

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
