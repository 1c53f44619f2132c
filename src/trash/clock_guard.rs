//! A clock that is wrongly far ahead would expire the whole trash at once. So after a jump, nothing
//! is purged by the new time until that has held for most of a day.

use jiff::{SignedDuration, Timestamp};

use super::contents::Trash;
use crate::job::last_sweep::LastSweep;

const JUMP: SignedDuration = SignedDuration::from_hours(30 * 24);
const PROBATION: SignedDuration = SignedDuration::from_hours(20);

#[derive(Clone, Copy)]
pub struct Doubt {
    /// When a sweep first saw the jump.
    pub since: Timestamp,
    /// An earlier jump, whose time has held. Whoever sweeps once a month jumps every time.
    pub trusted: Option<Timestamp>,
}

pub fn doubt(last: Option<&LastSweep>, trash: &Trash, now: Timestamp) -> Option<Doubt> {
    let earlier = last.and_then(|last| last.clock_doubted_at).filter(|&since| since <= now);
    let mut sweeps = trash.entries.iter().map(|entry| entry.sweep.deleted_at);
    // The latest by order and not by time, which an earlier jump may have put in the future.
    let latest_recorded = last.map(|last| last.at).or(sweeps.next())?;
    if now.duration_since(latest_recorded) > JUMP {
        return Some(Doubt { since: now, trusted: earlier });
    }
    let since = earlier.filter(|&since| now.duration_since(since) < PROBATION)?;
    Some(Doubt { since, trusted: None })
}
