//! What `sweep --yes` did, in lines that suit a log.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::fold::more;
use super::plan::candidates;
use super::words::{self, HOW_TO_QUIT, count, runs_and_size, sighting};
use crate::evidence::Problem;
use crate::execute::Setback;
use crate::execute::purge::Purged;
use crate::execute::sweep::{Deleted, Swept};
use crate::live::app::Sighting;
use crate::plan::Plan;

const FOLDED_IDS: usize = 10;

/// What was done to the trash before a sweep.
pub struct Tidied {
    pub recovered: usize,
    pub unrecovered: Vec<Setback>,
    pub purged: Purged,
    pub problems: Vec<Problem>,
    pub next_expiry: Option<jiff::Timestamp>,
    /// A number that no sweep in the trash has.
    pub next_number: u64,
}

impl Tidied {
    pub fn failures(&self) -> impl Iterator<Item = &Setback> {
        self.unrecovered.iter().chain(&self.purged.failed)
    }

    /// Sentences to add to a line; often none.
    pub fn news(&self) -> Vec<String> {
        let mut news = Vec::from_iter(recovery(self.recovered));
        if !self.purged.ids.is_empty() {
            let (runs, size) =
                (count(self.purged.ids.len(), "expired run"), words::size(self.purged.bytes));
            news.push(format!("Purged {runs} from the trash, freeing {size}."));
        }
        news
    }
}

pub fn recovery(runs: usize) -> Option<String> {
    (runs > 0).then(|| {
        format!("Put back {} that an interruption had left half-moved.", count(runs, "run"))
    })
}

/// The fields that `--yes` adds to the JSON. With `--wait` they add up over every attempt.
#[derive(Default, Serialize)]
pub struct Totals {
    pub dry_run: bool,
    pub refused: bool,
    pub deleted: Vec<String>,
    pub skipped: Vec<Setback>,
    pub failed: Vec<Setback>,
    pub purged: Vec<String>,
    pub worktrees: BTreeSet<String>,
}

impl Totals {
    pub fn add_tidied(&mut self, tidied: &Tidied) {
        self.failed.extend(tidied.failures().cloned());
        self.purged.extend_from_slice(&tidied.purged.ids);
    }

    pub fn add_swept(&mut self, swept: &Swept) {
        self.refused = swept.stopped_by.is_some();
        self.deleted.extend(swept.deleted.iter().map(|(run, _)| run.id.clone()));
        self.skipped.extend_from_slice(&swept.skipped);
        self.failed.extend_from_slice(&swept.failed);
        self.worktrees.extend(worktrees(swept));
    }
}

fn worktrees(swept: &Swept) -> BTreeSet<String> {
    swept.deleted.iter().flat_map(|(run, _)| &run.worktrees).map(|it| words::path(it)).collect()
}

pub fn setbacks<'a>(
    console: &Console,
    verb: &str,
    setbacks: impl IntoIterator<Item = &'a Setback>,
) {
    for Setback { session_id, reason } in setbacks {
        console.warn(format_args!("{verb} {session_id}: {reason}"));
    }
}

pub fn problems(console: &Console, problems: &[Problem]) {
    problems.iter().for_each(|it| console.warn(format_args!("warning: {}", words::problem(it))));
}

/// Announces runs as they are swept. `before` is how many have been announced already.
pub fn deleted(console: &Console, plan: &Plan, claude_dir: &Path, before: usize, runs: &[Deleted]) {
    if before == 0 && !runs.is_empty() {
        console.say(format_args!("Sweeping {}: {}", claude_dir.display(), candidates(plan)));
    }
    for (run, _) in runs.iter().take(console.fold(FOLDED_IDS).saturating_sub(before)) {
        console.row(format_args!("deleted {}", run.id));
    }
    console.flush();
}

/// A log ends with a dated line; a terminal must not wrap the command.
pub fn closing(console: &Console, summary: &str, undo: Option<&str>) {
    match undo {
        Some(undo) if console.is_terminal() => {
            console.say(summary);
            console.suggest("To undo", undo);
        }
        Some(undo) => console.say(format_args!("{summary} To undo: {undo}")),
        None => console.say(summary),
    }
}

pub fn details(console: &Console, swept: &Swept) {
    more(console, swept.deleted.len().saturating_sub(console.fold(FOLDED_IDS)), "run");
    setbacks(console, "skipped", &swept.skipped);
    setbacks(console, "failed", &swept.failed);
    for worktree in worktrees(swept) {
        console.row(format_args!("worktree left in place: {worktree}"));
    }
}

/// `gone` is what of this sweep was deleted for good at once.
pub fn summary(plan: &Plan, swept: &Swept, gone: &Purged) -> String {
    let runs = || swept.deleted.iter().map(|(run, _)| run.bytes);
    let mut text =
        format!("Swept {}, kept {}", runs_and_size(runs()), words::number(plan.kept().count()));
    for (setbacks, verb) in [(&swept.skipped, "skipped"), (&swept.failed, "failed on")] {
        if !setbacks.is_empty() {
            text += &format!(", {verb} {}", words::number(setbacks.len()));
        }
    }
    text += ".";
    if !gone.ids.is_empty() {
        text += &format!(
            " Deleted {} for good, freeing {} now.",
            count(gone.ids.len(), "run"),
            words::size(gone.bytes)
        );
    }
    let now = jiff::Timestamp::now();
    let expiries = swept.deleted.iter().map(|&(_, expires_at)| expires_at);
    if let Some(first) = expiries.filter(|&expires_at| expires_at > now).min() {
        let later = words::size(runs().sum::<u64>().saturating_sub(gone.bytes));
        text += &format!(
            " {later} stays in the trash until {}, and is freed by the next sweep after that.",
            words::minute(first)
        );
    }
    text
}

pub fn idle(plan: &Plan) -> String {
    format!("Nothing to sweep; {} protected.", count(plan.kept().count(), "run"))
}

pub fn refusal(plan: &Plan, swept: &Swept, app: &Sighting, waited: bool) -> String {
    let planned = plan.candidates().count();
    let what = match swept.deleted.len() {
        0 => format!("refusing to sweep {}", count(planned, "run")),
        done => {
            format!("refusing to go on after {} of {}", words::number(done), count(planned, "run"))
        }
    };
    let (state, next) = match waited {
        true => ("is still running, or has only just quit", ""),
        false => ("is running", " Or add --wait 8h."),
    };
    format!("{what}: the Claude desktop app {state} ({}). {HOW_TO_QUIT}{next}", sighting(app))
}

pub fn waiting(plan: &Plan, swept: &Swept, app: &Sighting) -> String {
    format!(
        "Waiting to sweep {} until the Claude desktop app quits ({}). {HOW_TO_QUIT}",
        count(plan.candidates().count() - swept.deleted.len(), "run"),
        sighting(app)
    )
}
