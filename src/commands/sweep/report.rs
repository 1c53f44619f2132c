//! What `sweep --yes` prints. The sentences suit a log, and `screen.rs` has what a terminal gets
//! besides.

use std::path::Path;

use super::attempt::Attempt;
use super::tally::Tally;
use super::{SweepArgs, Wait};
use crate::commands::Invocation;
use crate::job::last_sweep::SweepResult;
use crate::plan::Plan;
use crate::trash::move_in::SweptRun;
use crate::trash::tidy::Tidied;
use crate::ui::console::Console;
use crate::ui::findings::{self, Findings};
use crate::ui::json::Json;
use crate::ui::page::Page;
use crate::ui::words::{self, HOW_TO_QUIT, count, number, runs_and_size};
use crate::ui::{faults, notes, plan_json, plan_text};

/// Prints runs as soon as they are swept, so that a log has them even if the sweep is killed. A
/// terminal gets a table at the end instead.
pub fn announcer<'a>(
    console: &'a Console,
    plan: &'a Plan,
    claude_dir: &'a Path,
) -> impl FnMut(&[SweptRun]) {
    let mut has_begun = false;
    move |runs| {
        if runs.is_empty() || console.is_terminal() {
            return;
        }
        console.print(|page| {
            if !std::mem::replace(&mut has_begun, true) {
                page.say(format_args!(
                    "Sweeping {}: {}",
                    claude_dir.display(),
                    plan_text::due(plan)
                ));
            }
            runs.iter().for_each(|swept| page.row(format_args!("deleted {}", swept.run.id)));
        });
        console.flush();
    }
}

/// Prints an attempt. A refusal, a timeout and an idle night each leave one line in a log.
pub fn attempt(invocation: &Invocation, args: &SweepArgs, attempt: &Attempt, tally: &Tally) {
    let console = invocation.console;
    let Attempt { swept, findings, .. } = attempt;
    findings::warn_of_not_done(console, "failed", attempt.tidied.failures().chain(&swept.failed));
    findings::warn_of_not_done(console, "skipped", &swept.skipped);
    findings.warn_of_problems(console);
    findings.other_faults().iter().for_each(|fault| console.warn(faults::sentence(console, fault)));

    let mut asides = tidying(&attempt.tidied);
    asides.extend(findings.job_faults_in_a_line(console));
    let gist = gist(console, args, attempt);
    let line = in_one_line(&gist, &asides);

    let text = |page: &mut Page| {
        if console.is_terminal() {
            super::screen::show_swept(page, attempt);
        } else {
            log_swept(page, attempt);
        }
        match attempt.ending {
            SweepResult::Idle if console.is_terminal() => {
                page.say(&line);
                findings.show_notes(page);
            }
            SweepResult::Idle => page.say(in_one_line(&line, &findings.notes)),
            SweepResult::Swept if console.is_terminal() => {
                asides.iter().for_each(|aside| page.say(aside));
                findings.show_notes(page);
                if swept.can_be_undone() {
                    page.suggest("To undo", &console.command("restore --last"));
                }
            }
            SweepResult::Swept => {
                findings.show_notes(page);
                let undo = format!("To undo: {}", console.command("restore --last"));
                page.say(in_one_line(&line, swept.can_be_undone().then_some(undo).as_slice()));
            }
            SweepResult::Waiting if args.wait == Some(Wait::Forever) || console.is_terminal() => {
                page.say(&line)
            }
            SweepResult::Refused => {}
            SweepResult::Waiting | SweepResult::Failed | SweepResult::Locked => {
                asides.iter().for_each(|aside| page.say(aside))
            }
        }
    };
    if attempt.ending == SweepResult::Waiting {
        return console.print(text);
    }
    console.emit(
        |json| {
            attempt.error.iter().for_each(|error| json.add("error", format!("{error:#}")));
            add_to_json(json, invocation, attempt.plan.as_ref(), findings, tally);
        },
        text,
    );
    match attempt.ending {
        SweepResult::Refused => console.warn(line),
        SweepResult::Failed => console.warn(gist),
        _ => {}
    }
}

fn in_one_line(first: &str, more: &[String]) -> String {
    more.iter().fold(first.to_owned(), |line, sentence| line + " " + sentence)
}

/// Prints the end of a sweep that makes no further attempt.
pub fn early_end(invocation: &Invocation, why: &str, tally: &Tally) {
    let mut findings = Findings::default();
    findings.notes.push(why.to_owned());
    invocation
        .console
        .emit(|json| add_to_json(json, invocation, None, &findings, tally), |page| page.say(why));
}

fn add_to_json(
    json: &mut Json,
    invocation: &Invocation,
    plan: Option<&Plan>,
    findings: &Findings,
    tally: &Tally,
) {
    json.add("claude_dir", words::path(&invocation.claude_dir));
    tally.add_to_json(json);
    plan_json::add(json, plan);
    findings.add_to_json(json, invocation.console);
}

/// A log names each worktree. A sweep that was cut short also says how far it got.
fn log_swept(page: &mut Page, attempt: &Attempt) {
    for worktree in attempt.swept.worktrees() {
        page.row(format_args!(
            "worktree left in place: {} (if it still exists)",
            worktree.display()
        ));
    }
    if attempt.ending != SweepResult::Swept && !attempt.swept.runs.is_empty() {
        page.say(summary(page.console, attempt));
    }
}

/// How the attempt ended, in a sentence or two.
pub fn gist(console: &Console, args: &SweepArgs, attempt: &Attempt) -> String {
    if let Some(error) = &attempt.error {
        return format!("error: {error:#}");
    }
    let Some(app) = attempt.swept.stopped_by.as_ref().map(words::sighting) else {
        return match attempt.due() {
            0 => format!("Nothing to sweep; {} protected.", count(protected(attempt), "run")),
            _ => summary(console, attempt),
        };
    };
    if attempt.ending == SweepResult::Waiting {
        let runs = count(attempt.still_due(), "run");
        return format!(
            "Waiting to sweep {runs} until the Claude desktop app quits ({app}). {HOW_TO_QUIT}"
        );
    }
    let due = count(attempt.due(), "run");
    let refusal = match attempt.swept.runs.len() {
        0 => format!("refusing to sweep {due}"),
        done => format!("refusing to go on after {} of {due}", number(done)),
    };
    match args.wait {
        Some(_) => {
            format!("{refusal}: the Claude desktop app is still running ({app}). {HOW_TO_QUIT}")
        }
        None => format!(
            "{refusal}: the Claude desktop app is running ({app}). {HOW_TO_QUIT} Or add --wait 8h."
        ),
    }
}

fn protected(attempt: &Attempt) -> usize {
    attempt.plan.as_ref().map_or(0, |plan| plan.kept().count())
}

/// What was swept, and where that is now.
pub(super) fn summary(console: &Console, attempt: &Attempt) -> String {
    let swept = &attempt.swept;
    let sizes = || swept.runs.iter().map(|swept| swept.run.bytes);
    let kept = number(protected(attempt));
    let mut text = format!("Swept {} and left {kept} protected", runs_and_size(sizes()));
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
    let now = console.now();
    for (place, is_archive) in [("trash", false), ("archive", true)] {
        let runs = swept
            .runs
            .iter()
            .filter(|swept| swept.expires_at > now && swept.is_archived == is_archive);
        let expiries = runs.clone().map(|swept| swept.expires_at);
        if let Some(first) = expiries.clone().min() {
            let or_later = if expiries.max() > Some(first) { " or later" } else { "" };
            let size = words::size(runs.map(|swept| swept.run.bytes).sum());
            text +=
                &format!(" {size} stays in the {place} until {}{or_later}.", console.minute(first));
        }
    }
    text
}

/// What was done to the trash, in sentences. Often there are none.
fn tidying(tidied: &Tidied) -> Vec<String> {
    let mut sentences = Vec::from_iter(notes::put_back(&tidied.recovered));
    if !tidied.purged.ids.is_empty() {
        let runs = count(tidied.purged.ids.len(), "expired run");
        sentences.push(format!(
            "Purged {runs} from the trash, freeing {}.",
            words::size(tidied.purged.bytes)
        ));
    }
    sentences
}
