//! Notices when the app's process or lock is gone. Listing processes costs too much to do several
//! times a second, so where possible the system is asked to report the end of the process.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use waitpid_any::WaitHandle;

use super::app::{self, Sighting};
use crate::sys::clock::Clock;
use crate::sys::{files, processes};

const WAIT_FOR_PROCESS: Duration = Duration::from_secs(1);
const POLL_FILE: Duration = Duration::from_millis(250);
/// Where a process has to be polled, the pause is this many times as long as the look took.
const PAUSE_FACTOR: u32 = 2000;
/// The limit of that pause, so that one slow look cannot make the waiter miss a restart of the app.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// A watch on one sighting of the app.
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
                if is_still_running(process.wait_timeout(WAIT_FOR_PROCESS)) {
                    return self.file_is_gone();
                }
                // This handle would return at once from now on, so a process that is still listed
                // has to be polled.
                self.process = None;
                true
            }
            (None, Some(pid)) => {
                let started = Instant::now();
                let is_running =
                    processes::start_times(&[pid]).is_ok_and(|running| running.contains_key(&pid));
                clock.sleep(if is_running {
                    pause_after(started.elapsed())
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

/// Whether a wait for a process has timed out, or was only interrupted by a signal.
fn is_still_running(waited: io::Result<Option<()>>) -> bool {
    match waited {
        Ok(ended) => ended.is_none(),
        Err(error) => error.kind() == ErrorKind::Interrupted,
    }
}

/// The pause between two polls of a process, given how long the first took.
fn pause_after(look: Duration) -> Duration {
    (look * PAUSE_FACTOR).clamp(POLL_FILE, LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupted_wait_goes_on() {
        assert!(is_still_running(Err(ErrorKind::Interrupted.into())));
        assert!(!is_still_running(Err(ErrorKind::InvalidInput.into())));
        assert!(!is_still_running(Ok(Some(()))));
    }

    #[test]
    fn a_slow_look_makes_no_long_pause() {
        assert_eq!(pause_after(Duration::from_secs(5)), Duration::from_secs(1));
    }
}
