//! Which findings are worth a desktop notification now.

use jiff::{SignedDuration, Timestamp};

use super::diagnose::Finding;
use super::diagnose::finding::FAILING;
use super::health::JobTrouble;
use super::notified::Notified;

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Each with its subject. Also forgets in `notified` what may be said again.
pub fn due<'a>(
    findings: &'a [Finding],
    notified: &mut Notified,
    now: Timestamp,
) -> Vec<(String, &'a Finding)> {
    notified.sent.retain(|subject, sent| {
        let current = findings.iter().find(|finding| finding.subject().as_ref() == Some(subject));
        match current {
            // A streak is named once. One that began since the last was seen is a new one.
            Some(Finding::Failing(failing)) => {
                let is_same_streak = failing.since <= *sent;
                *sent = now;
                is_same_streak
            }
            _ if subject.starts_with(FAILING) => true,
            _ => *sent <= now && now.duration_since(*sent) < WEEK,
        }
    });
    let mut due: Vec<(String, &Finding)> = Vec::new();
    for finding in findings {
        // That the job is saying this shows that its silence has ended.
        let Some(subject) = finding
            .subject()
            .filter(|_| !matches!(finding, Finding::Job(_, JobTrouble::Silent { .. })))
        else {
            continue;
        };
        if !notified.sent.contains_key(&subject) && !due.iter().any(|(other, _)| *other == subject)
        {
            due.push((subject, finding));
        }
    }
    due
}
