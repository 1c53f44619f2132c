//! What `sweep --yes` did, in lines that suit a log.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::words::{self, HOW_TO_QUIT, count, runs_and_size, sighting};
use super::{findings, fold, plan, plan_json, run_line};
use crate::commands::cli::Wait;
use crate::job::diagnose::outcome::{Attempt, Ending, Failure, SweepOutcome, Tally};
use crate::job::diagnose::{Finding, Weight};
use crate::plan::Plan;
use crate::trash::NotDone;
use crate::trash::move_in::SweptRun;
use crate::trash::restore::Recovered;
use crate::trash::tidy::Tidied;

const FOLDED_IDS: usize = 10;

/// Prints runs as they are swept.
pub fn announcer<'a>(
    console: &'a Console,
    plan: &'a Plan,
    claude_dir: &'a Path,
) -> impl FnMut(&[SweptRun]) {
    let mut announced = 0;
    move |runs| {
        if announced == 0 && !runs.is_empty() {
            console.say(format_args!("Sweeping {}: {}", claude_dir.display(), plan::due(plan)));
        }
        for swept in runs.iter().take(console.fold(FOLDED_IDS).saturating_sub(announced)) {
            run_line::done(
                console,
                "deleted",
                &swept.run.id,
                Some(swept.run.figures.ran_at),
                &swept.run.routine,
            );
        }
        announced += runs.len();
        console.flush();
    }
}

pub struct SweepReport<'a> {
    pub console: &'a Console,
    pub attempt: &'a Attempt<'a>,
    pub outcome: &'a SweepOutcome,
    pub wait: Option<Wait>,
}

impl SweepReport<'_> {
    /// What `status` will say of this attempt.
    pub fn message(&self) -> String {
        match &self.outcome.failure {
            None => self.gist(),
            Some(Failure::Moving(run) | Failure::Tidying(run)) => {
                format!("{}: {}", run.session_id, run.reason)
            }
            Some(Failure::Finding(finding)) => findings::sentence(self.console, finding),
        }
    }

    /// A refusal, a timeout and an idle night each leave one line in a log.
    pub fn show(&self, health_faults: &[Finding]) {
        let console = self.console;
        self.show_details();
        let mut asides = tidying(self.attempt.tidied);
        asides.extend(findings::faults_in_a_line(console, health_faults));
        for fault in findings::sentences(console, self.attempt.findings, Weight::Fault) {
            console.warn(fault);
        }
        let notes = findings::sentences(console, self.attempt.findings, Weight::Note);
        let line = [&[self.gist()], &asides[..]].concat().join(" ");
        match self.outcome.ending {
            Ending::Idle => console.say([&[line], &notes[..]].concat().join(" ")),
            Ending::Swept => {
                notes.iter().for_each(|note| console.say(note));
                self.show_closing(&line);
            }
            Ending::Refused(_) => console.warn(line),
            Ending::Waiting(_) if self.wait == Some(Wait::Forever) || console.is_terminal() => {
                console.say(line)
            }
            Ending::Waiting(_) => asides.iter().for_each(|sentence| console.say(sentence)),
        }
    }

    fn show_details(&self) {
        let console = self.console;
        let swept = self.attempt.swept;
        fold::more(console, swept.runs.len().saturating_sub(console.fold(FOLDED_IDS)), "run");
        findings::not_done(console, "skipped", &swept.skipped);
        findings::not_done(console, "failed", &swept.failed);
        let worktrees: BTreeSet<_> =
            swept.runs.iter().flat_map(|swept| &swept.run.worktrees).collect();
        for worktree in worktrees {
            console.row(format_args!(
                "worktree left in place: {} (if it still exists)",
                worktree.display()
            ));
        }
        findings::problems(console, self.attempt.findings);
        if swept.stopped_by.is_some() && !swept.runs.is_empty() {
            console.say(self.summary());
        }
    }

    /// A log ends with a dated line; a terminal must not wrap the command.
    fn show_closing(&self, line: &str) {
        let console = self.console;
        let swept = self.attempt.swept;
        let undo = console.command("restore --last");
        if swept.runs.len() == swept.purged.ids.len() {
            console.say(line);
        } else if console.is_terminal() {
            console.say(line);
            console.suggest("To undo", &undo);
        } else {
            console.say(format_args!("{line} To undo: {undo}"));
        }
    }

    fn gist(&self) -> String {
        let plan = self.attempt.plan;
        let due = plan.due().count();
        let done = self.attempt.swept.runs.len();
        match &self.outcome.ending {
            Ending::Idle => {
                format!("Nothing to sweep; {} protected.", count(plan.kept().count(), "run"))
            }
            Ending::Swept => self.summary(),
            Ending::Waiting(app) => format!(
                "Waiting to sweep {} until the Claude desktop app quits ({}). {HOW_TO_QUIT}",
                count(due - done, "run"),
                sighting(app)
            ),
            Ending::Refused(app) => {
                let what = match done {
                    0 => format!("refusing to sweep {}", count(due, "run")),
                    _ => format!(
                        "refusing to go on after {} of {}",
                        words::number(done),
                        count(due, "run")
                    ),
                };
                let state = if self.wait.is_some() { "is still running" } else { "is running" };
                let hint = if self.wait.is_some() { "" } else { " Or add --wait 8h." };
                format!(
                    "{what}: the Claude desktop app {state} ({}). {HOW_TO_QUIT}{hint}",
                    sighting(app)
                )
            }
        }
    }

    fn summary(&self) -> String {
        let swept = self.attempt.swept;
        let sizes = || swept.runs.iter().map(|swept| swept.run.bytes);
        let kept = words::number(self.attempt.plan.kept().count());
        let mut text = format!("Swept {}, kept {kept}", runs_and_size(sizes()));
        for (runs, verb) in [(&swept.skipped, "skipped"), (&swept.failed, "failed on")] {
            if !runs.is_empty() {
                text += &format!(", {verb} {}", words::number(runs.len()));
            }
        }
        text += ".";
        let purged = &swept.purged;
        if !purged.ids.is_empty() {
            text += &format!(
                " Deleted {} for good, freeing {} now.",
                count(purged.ids.len(), "run"),
                words::size(purged.bytes)
            );
        }
        let now = self.console.now();
        let expiries = swept.runs.iter().map(|swept| swept.expires_at);
        if let Some(first) = expiries.clone().filter(|&expiry| expiry > now).min() {
            let or_later = if expiries.max() > Some(first) { " or later" } else { "" };
            text += &format!(
                " {} stays in the trash until {}{or_later}, and is freed by the next sweep after \
                 that.",
                words::size(sizes().sum::<u64>().saturating_sub(purged.bytes)),
                self.console.minute(first)
            );
        }
        text
    }
}

/// What was done to the trash, in sentences. Often there are none.
fn tidying(tidied: &Tidied) -> Vec<String> {
    let mut sentences = Vec::from_iter(recovery(&tidied.recovered));
    if !tidied.purged.ids.is_empty() {
        let runs = count(tidied.purged.ids.len(), "expired run");
        sentences.push(format!(
            "Purged {runs} from the trash, freeing {}.",
            words::size(tidied.purged.bytes)
        ));
    }
    sentences
}

pub fn recovery(recovered: &Recovered) -> Option<String> {
    let runs = count(recovered.runs, "run");
    (recovered.runs > 0)
        .then(|| format!("Put back {runs} that an interruption had left half-moved."))
}

/// The fields that `--yes` adds to the plan's.
#[derive(Serialize)]
struct TallyJson<'a> {
    dry_run: bool,
    refused: bool,
    deleted: &'a [String],
    skipped: &'a [NotDone],
    failed: &'a [NotDone],
    purged: &'a [String],
    worktrees: Vec<String>,
}

pub fn document(
    console: &Console,
    claude_dir: &Path,
    plan: &Plan,
    findings: &[Finding],
    tally: &Tally,
) {
    let more = TallyJson {
        dry_run: false,
        refused: tally.refused,
        deleted: &tally.swept,
        skipped: &tally.skipped,
        failed: &tally.failed,
        purged: &tally.purged,
        worktrees: tally.worktrees.iter().map(|path| words::path(path)).collect(),
    };
    console.document(&plan_json::document(console, claude_dir, plan, findings, more));
}

/// For a sweep that ends with no plan.
pub fn ended_early(console: &Console, claude_dir: &Path, why: Finding, tally: &Tally) {
    console.say(findings::sentence(console, &why));
    document(
        console,
        claude_dir,
        &Plan {
            routines: Vec::new(),
            left_alone: Vec::new(),
            unmatched: Vec::new(),
            now: console.now(),
        },
        &[why],
        tally,
    );
}
