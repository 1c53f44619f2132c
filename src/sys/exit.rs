//! Exit codes, and errors that carry one.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done = 0,
    /// Not everything could be done.
    Failed = 1,
    Usage = 2,
    AppRunning = 3,
    Locked = 4,
}

impl Exit {
    /// Returns the code that an error carries, or `Failed` if it carries none.
    pub fn of(error: &anyhow::Error) -> Exit {
        error.downcast_ref::<Stop>().map_or(Exit::Failed, |stop| stop.exit)
    }

    /// Makes an error that ends the program with this code.
    pub fn because(self, cause: impl fmt::Display) -> anyhow::Error {
        Stop { exit: self, message: format!("{cause:#}") }.into()
    }

    /// Turns `Done` into `Failed` if `failed` is true. Any other code stays.
    pub fn or_failed(self, failed: bool) -> Exit {
        if failed && self == Exit::Done { Exit::Failed } else { self }
    }
}

#[derive(Debug)]
struct Stop {
    exit: Exit,
    message: String,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Stop {}
