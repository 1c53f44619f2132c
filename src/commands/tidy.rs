//! What every `sweep --yes` does to the trash, whether or not it can sweep.

use jiff::Timestamp;

use super::context::{Context, look_for_app};
use crate::execute::lock::Lock;
use crate::execute::purge::{self, Purged};
use crate::execute::{self, restore};
use crate::folders::Folders;
use crate::report::sweep::{self as report, Tidied, Totals};
use crate::state::trash::{self, Entry, Trash};

/// Puts right what a crash left, and purges what has expired.
pub fn tidy(context: &Context, folders: &Folders, lock: &Lock, totals: &mut Totals) -> Tidied {
    let (now, mut trash) = (Timestamp::now(), trash::read(&folders.own()));
    let app_is_closed = || matches!(look_for_app(folders), Ok(None));
    let (recovered, unrecovered) = restore::recover(lock, &mut trash, folders, &app_is_closed);
    let purged = purge(context, lock, &mut trash, |entry| entry.has_expired(now));
    let tidied = Tidied {
        recovered,
        unrecovered,
        purged,
        next_expiry: trash
            .entries
            .iter()
            .filter_map(Entry::expires_at)
            .filter(|&it| it > now)
            .min(),
        next_number: trash.latest_number.saturating_add(1),
        problems: trash.problems,
    };
    report::setbacks(context.console, "failed", tidied.failures());
    totals.add_tidied(&tidied);
    tidied
}

/// Also removes the folders of sweeps that have no run left.
pub fn purge(
    context: &Context,
    lock: &Lock,
    trash: &mut Trash,
    is_due: impl Fn(&Entry) -> bool,
) -> Purged {
    let purge = |bar: &_| purge::purge(lock, trash, is_due, &context.claude_dir, bar);
    let purged = context.console.with_progress("Purging", purge);
    execute::remove_spent_sweeps(lock, trash);
    purged
}
