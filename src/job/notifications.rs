//! Sends desktop notifications, without repeating any too often.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::fault::Fault;
use super::notifier;
use crate::runs::failing::Failing;
use crate::sys::environment::Environment;
use crate::sys::own_dir::{self, OwnDir};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Begins the subject of a failing routine.
const FAILING: &str = "failing";

/// Something that is worth a notification, unless it has had one.
pub struct Notice {
    subject: String,
    /// When the streak of failures began, if it is about one. A streak is named once, and anything
    /// else once a week.
    streak_began: Option<Timestamp>,
    text: String,
}

impl Notice {
    /// A notice of a fault. There is none for a doubt that the job runs, since the job sends it.
    pub fn of_fault(fault: &Fault, text: String) -> Option<Notice> {
        let is_doubt = matches!(fault, Fault::JobSilent { .. } | Fault::JobUnconfirmed { .. });
        (!is_doubt).then(|| Notice { subject: fault.subject(), streak_began: None, text })
    }

    /// A notice that Claude Code's own cleanup is about to take runs that a person chose to keep.
    pub fn of_cleanup(text: String) -> Notice {
        Notice { subject: "cleanup".to_owned(), streak_began: None, text }
    }

    pub fn of_failing(failing: &Failing, text: String) -> Notice {
        let subject = format!("{FAILING} {:?} {}", failing.source, failing.routine);
        Notice { subject, streak_began: Some(failing.since), text }
    }
}

/// The content of `notified.json`.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
struct Notified {
    /// When each subject was last sent. For a streak, it is when the streak was last seen.
    sent: BTreeMap<String, Timestamp>,
}

impl Notified {
    /// Forgets the subjects that may be sent again.
    fn forget_old(&mut self, notices: &[Notice], now: Timestamp) {
        self.sent.retain(|subject, sent| {
            if !subject.starts_with(FAILING) {
                return *sent <= now && now.duration_since(*sent) < WEEK;
            }
            let notice = notices.iter().find(|notice| notice.subject == *subject);
            let Some(began) = notice.and_then(|notice| notice.streak_began) else { return true };
            let is_same_streak = began <= *sent;
            *sent = now;
            is_same_streak
        });
    }
}

/// Shows the notices that are due, and returns what went wrong. One that could not be shown is
/// due again the next time.
pub fn send(
    environment: &Environment,
    claude_dir: &Path,
    notices: &[Notice],
) -> Vec<anyhow::Error> {
    let own = OwnDir::of(claude_dir);
    let now = environment.clock.now();
    // If this cannot be read, the worst that follows is one notification too many.
    let before: Notified = own_dir::read(&own.notified()).ok().flatten().unwrap_or_default();
    let mut notified = before.clone();
    notified.forget_old(notices, now);

    let mut errors = Vec::new();
    for notice in notices {
        if notified.sent.contains_key(&notice.subject) {
            continue;
        }
        match notifier::call(environment, &notice.text).run(environment) {
            Ok(_) => drop(notified.sent.insert(notice.subject.clone(), now)),
            Err(error) => errors.push(error.context("cannot show a notification")),
        }
    }
    // A missing Claude folder is not created for this.
    if notified != before && claude_dir.is_dir() {
        errors.extend(own_dir::write(&own.notified(), &notified).err());
    }
    errors
}
