//! A clock that is wrongly far ahead would expire the whole trash at once. So after a jump, nothing
//! is purged until the new time has held for most of a day.

use jiff::{SignedDuration, Timestamp};

use crate::state::last_sweep::LastSweep;
use crate::state::trash::Trash;

const JUMP: SignedDuration = SignedDuration::from_hours(30 * 24);
const PROBATION: SignedDuration = SignedDuration::from_hours(20);

/// When a sweep first saw the jump, if the clock is still in doubt.
pub fn doubted_since(last: Option<&LastSweep>, trash: &Trash, now: Timestamp) -> Option<Timestamp> {
    if let Some(since) = last.and_then(|last| last.clock_doubted_at).filter(|&since| since <= now) {
        // However much later it is now, or whoever sweeps once a month would never purge.
        return (now.duration_since(since) < PROBATION).then_some(since);
    }
    let mut sweeps = trash.entries.iter().map(|entry| entry.sweep.deleted_at);
    // The latest by order and not by time, which an earlier jump may have put in the future.
    let latest_recorded = last.map(|last| last.at).or(sweeps.next())?;
    (now.duration_since(latest_recorded) > JUMP).then_some(now)
}
