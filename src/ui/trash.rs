//! The trash.

use serde::Serialize;

use super::console::Console;
use super::findings::{self, FindingsJson};
use super::fold::{self, folded};
use super::run_line::{self, SummaryOf};
use super::words::{self, Lazy, count, runs_and_size};
use crate::job::diagnose::Finding;
use crate::model::run::{Outcome, Source};
use crate::trash::NotDone;
use crate::trash::contents::{Entry, Stage, Trash};
use crate::trash::purge::Purged;

#[derive(Serialize)]
struct Row<'a> {
    session_id: &'a str,
    routine: &'a str,
    source: Source,
    ran_at: Option<String>,
    outcome: Option<Outcome>,
    bytes: u64,
    deleted_at: String,
    expires_at: Option<String>,
}

fn row(entry: &Entry) -> Row<'_> {
    Row {
        session_id: &entry.run.session_id,
        routine: &entry.run.routine,
        source: entry.run.source(),
        ran_at: entry.ran_at().map(words::instant),
        outcome: entry.run.outcome,
        bytes: entry.run.bytes,
        deleted_at: words::instant(entry.sweep.deleted_at),
        expires_at: entry.expires_at().map(words::instant),
    }
}

/// The fields that `--empty` adds.
#[derive(Serialize)]
struct Emptying<'a> {
    dry_run: bool,
    purged: &'a [String],
    failed: &'a [NotDone],
}

fn document(console: &Console, trash: &Trash, findings: &[Finding], emptying: Option<Emptying>) {
    #[derive(Serialize)]
    struct Document<'a, Rows> {
        runs: Rows,
        #[serde(flatten)]
        findings: FindingsJson,
        #[serde(flatten)]
        emptying: Option<Emptying<'a>>,
    }
    console.document(&Document {
        runs: Lazy(trash.restorable().map(row)),
        findings: FindingsJson::of(console, findings),
        emptying,
    });
}

pub fn contents(trash: &Trash) -> String {
    runs_and_size(trash.restorable().map(|entry| entry.run.bytes))
}

pub fn fate(console: &Console, entry: &Entry) -> String {
    match entry.stage {
        Stage::Trashed => format!("until {}", console.minute(entry.run.expires_at)),
        Stage::Held => "held, with no expiry".to_owned(),
        Stage::Sweeping | Stage::Restoring => "half-moved, to be put back".to_owned(),
        Stage::Purging => "being purged".to_owned(),
    }
}

fn list(console: &Console, trash: &Trash, summary_of: SummaryOf) {
    let entries: Vec<_> = trash.restorable().collect();
    let sweeps: Vec<_> = entries.chunk_by(|a, b| a.sweep.number == b.sweep.number).collect();
    folded(console, &sweeps, 3, "sweep", |entries| {
        let all = runs_and_size(entries.iter().map(|entry| entry.run.bytes));
        console
            .heading(format_args!("Swept {}: {all}", console.minute(entries[0].sweep.deleted_at)));
        let is_alike = |a: &&Entry, b: &&Entry| {
            (&a.run.routine, a.run.source(), a.stage) == (&b.run.routine, b.run.source(), b.stage)
        };
        let groups: Vec<_> = entries.chunk_by(is_alike).collect();
        folded(console, &groups, 5, "routine", |entries| {
            list_one_routine(console, entries, summary_of)
        });
        console.blank();
    });
}

fn list_one_routine(console: &Console, entries: &[&Entry], summary_of: SummaryOf) {
    let first = entries[0];
    console.clipped_row(format_args!(
        "  {}, {}",
        words::routine(&first.run.routine, first.run.source()),
        fate(console, first)
    ));
    let shown = fold::shown(console, entries, 3);
    let summaries = run_line::summaries(shown, |entry| entry.transcript_path(), summary_of);
    for (entry, summary) in shown.iter().zip(summaries) {
        let time = entry.ran_at().map(|time| console.minute(time)).unwrap_or_default();
        // 0.2.0 did not record how a run ended.
        let outcome = if entry.run.ran_at.is_some() {
            run_line::outcome(entry.run.outcome, false)
        } else {
            ""
        };
        let id = run_line::id(console, &entry.run.session_id);
        console.clipped_row(format_args!(
            "    {id}  {time}  {:>8}  {outcome:7}  {summary}",
            words::size(entry.run.bytes)
        ));
    }
    fold::more(console, entries.len() - shown.len(), "run");
}

pub fn show(console: &Console, trash: &Trash, summary_of: SummaryOf, findings: &[Finding]) {
    document(console, trash, findings, None);
    list_or_say_empty(console, trash, summary_of, findings, || {
        console.say(format_args!(
            "{} can be restored. The runs command finds one by its date or text.",
            contents(trash)
        ));
        console.suggest("To undo the latest sweep", &console.command("restore --last"));
    });
}

pub fn would_empty(console: &Console, trash: &Trash, summary_of: SummaryOf, findings: &[Finding]) {
    document(console, trash, findings, Some(Emptying { dry_run: true, purged: &[], failed: &[] }));
    list_or_say_empty(console, trash, summary_of, findings, || {
        console.say(format_args!(
            "This was a dry run. Emptying the trash deletes {} for good.",
            contents(trash)
        ));
        if let Some(last) = trash.entries.iter().filter_map(Entry::expires_at).max() {
            console.say(format_args!(
                "Left alone, the last of them would stay until {}.",
                console.minute(last)
            ));
        }
        console.suggest("To empty it", &console.command("trash --empty --yes"));
    });
}

fn list_or_say_empty(
    console: &Console,
    trash: &Trash,
    summary_of: SummaryOf,
    findings: &[Finding],
    closing: impl FnOnce(),
) {
    if trash.restorable().next().is_none() {
        console.say(if trash.problems.is_empty() {
            "The trash is empty."
        } else {
            "Nothing in the trash can be read."
        });
    } else if !console.json {
        list(console, trash, summary_of);
        closing();
    }
    findings::all_notes_and_problems(console, findings);
}

/// `trash` is what is left.
pub fn emptied(console: &Console, trash: &Trash, purged: &Purged, findings: &[Finding]) {
    document(
        console,
        trash,
        findings,
        Some(Emptying { dry_run: false, purged: &purged.ids, failed: &purged.failed }),
    );
    findings::not_done(console, "failed", &purged.failed);
    findings::all_notes_and_problems(console, findings);
    if purged.ids.is_empty() && trash.entries.is_empty() && trash.problems.is_empty() {
        return console.say("The trash is empty.");
    }
    let runs = count(purged.ids.len(), "run");
    console.say(format_args!("Deleted {runs} for good, freeing {}.", words::size(purged.bytes)));
    let half_moved = trash.entries.iter().filter(|entry| entry.stage.is_half_moved()).count();
    if half_moved > 0 {
        let runs = count(half_moved, "half-moved run");
        console
            .say(format_args!("Spared {runs}, which the next sweep --yes or restore puts back."));
    }
}
