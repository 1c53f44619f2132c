//! Notices at once when what gave the app away is gone, at next to no cost. Listing processes is
//! too dear to do several times a second, so the system is asked to wake us instead.

use std::time::{Duration, Instant};

use waitpid_any::WaitHandle;

use super::app::{self, Sighting};
use crate::sys::clock::Clock;
use crate::sys::{files, processes};

const WAIT_FOR_PROCESS: Duration = Duration::from_secs(1);
const POLL_FILE: Duration = Duration::from_millis(250);
/// Where a process has to be polled, the pause is at least this many times as long as the look.
const PAUSE_FACTOR: u32 = 2000;

pub struct Watch {
    app: Sighting,
    process: Option<WaitHandle>,
}

impl Watch {
    pub fn of(app: Sighting) -> Watch {
        let process = app.pid().and_then(|pid| WaitHandle::open(pid.try_into().ok()?).ok());
        Watch { app, process }
    }

    /// Waits for a short while. Returns whether it is worth looking for the app again.
    pub fn may_be_gone(&mut self, clock: &dyn Clock) -> bool {
        match (&mut self.process, self.app.pid()) {
            (Some(process), _) => {
                if matches!(process.wait_timeout(WAIT_FOR_PROCESS), Ok(None)) {
                    return self.file_is_gone();
                }
                // Should a look still find it, the next round must not return at once again.
                self.process = None;
                true
            }
            (None, Some(pid)) => {
                let started = Instant::now();
                let is_running =
                    processes::start_times(&[pid]).is_ok_and(|running| running.contains_key(&pid));
                clock.sleep(if is_running {
                    POLL_FILE.max(started.elapsed() * PAUSE_FACTOR)
                } else {
                    POLL_FILE / 10
                });
                !is_running || self.file_is_gone()
            }
            (None, None) => {
                clock.sleep(POLL_FILE);
                self.file_is_gone()
            }
        }
    }

    pub fn is_of(&self, app: &Sighting) -> bool {
        self.app == *app
    }

    fn file_is_gone(&self) -> bool {
        match &self.app {
            Sighting::Process { .. } => false,
            // Windows' lockfile can be released and stay.
            Sighting::Lock { pid: None, file } => !app::is_held_open(file),
            Sighting::Lock { file, .. } | Sighting::Worker { file, .. } => files::is_absent(file),
            Sighting::Wrote { .. } => true,
        }
    }
}
