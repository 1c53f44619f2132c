//! Keeps a wrong clock from emptying the trash.
//!
//! A clock that is far ahead would expire every run at once. So after a jump of over 30 days,
//! nothing is purged by the new time until that time has held for most of a day.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::contents::Trash;
use super::purge::Purge;
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::sys::own_dir::{self, OwnDir};

const JUMP: SignedDuration = SignedDuration::from_hours(30 * 24);
const PROBATION: SignedDuration = SignedDuration::from_hours(20);

/// The guard's state, which is stored in `clock.json`.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct ClockGuard {
    /// When a sweep last reached its purge.
    seen_at: Option<Timestamp>,
    /// When a sweep first saw a jump that has not held for long enough yet.
    doubted_at: Option<Timestamp>,
}

impl ClockGuard {
    /// Reads the state. If it cannot be read, the time of the latest sweep in the trash is used.
    pub fn read(own: &OwnDir) -> ClockGuard {
        match own_dir::read(&own.clock()) {
            Ok(Some(guard)) => guard,
            Ok(None) => ClockGuard::of_older_release(own).unwrap_or_default(),
            Err(_) => ClockGuard::default(),
        }
    }

    /// Releases up to 0.3.0 kept this state in `last-sweep.json`.
    fn of_older_release(own: &OwnDir) -> Option<ClockGuard> {
        #[derive(Deserialize)]
        struct LastSweep {
            at: Timestamp,
            clock_doubted_at: Option<Timestamp>,
        }
        let last: LastSweep = own_dir::read(&own.last_sweep()).ok()??;
        Some(ClockGuard { seen_at: Some(last.at), doubted_at: last.clock_doubted_at })
    }

    /// Gives the state its own file, if it has none. This must come before `last-sweep.json` is
    /// rewritten, or the time of a sweep that failed would be read as the state.
    pub fn migrate(_held: &Lock, own: &OwnDir) -> Result<()> {
        if files::is_absent(&own.clock()) { ClockGuard::read(own).write(own) } else { Ok(()) }
    }

    pub(super) fn write(self, own: &OwnDir) -> Result<()> {
        own_dir::write(&own.clock(), self)
    }

    /// Decides what a sweep may purge at this time. Also returns the state after that sweep.
    pub fn judge(self, trash: &Trash, now: Timestamp) -> (Purge, ClockGuard) {
        // If the jump lies ahead of now, the clock has been set back since, and the doubt is over.
        let earlier_doubt = self.doubted_at.filter(|&doubted_at| doubted_at <= now);
        // With no state, the latest sweep in the trash gives the time. It is listed first, and need
        // not have the highest time, as the clock may have been wrong before.
        let last_known = self.seen_at.or(trash.entries.first().map(|entry| entry.sweep.deleted_at));
        let has_jumped = last_known.is_some_and(|time| now.duration_since(time) > JUMP);

        let (purge, doubted_at) = match earlier_doubt {
            // For someone who sweeps once a month, every sweep looks like a jump. The clock has not
            // gone back since the sweep before, so that sweep's time can be trusted.
            Some(earlier) if has_jumped => (Purge::ExpiredBy(earlier), Some(now)),
            None if has_jumped => (Purge::OnlyBegun, Some(now)),
            Some(earlier) if now.duration_since(earlier) < PROBATION => {
                (Purge::OnlyBegun, Some(earlier))
            }
            _ => (Purge::Expired, None),
        };
        (purge, ClockGuard { seen_at: Some(now), doubted_at })
    }

    pub fn doubts_the_clock(self) -> bool {
        self.doubted_at.is_some()
    }
}
