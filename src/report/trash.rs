//! The trash.

use serde::Serialize;

use super::console::Console;
use super::findings::{self, FindingsJson};
use super::fold::folded;
use super::words::{self, Lazy, count, runs_and_size};
use crate::diagnose::Finding;
use crate::execute::NotDone;
use crate::execute::purge::Purged;
use crate::state::trash::{Entry, Stage, Trash};

#[derive(Serialize)]
struct Row<'a> {
    session_id: &'a str,
    routine: &'a str,
    bytes: u64,
    deleted_at: String,
    expires_at: Option<String>,
}

fn row(entry: &Entry) -> Row<'_> {
    Row {
        session_id: &entry.run.session_id,
        routine: &entry.run.routine,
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
        findings: FindingsJson::of(findings),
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

fn list(console: &Console, trash: &Trash) {
    let entries: Vec<_> = trash.restorable().collect();
    let sweeps: Vec<_> = entries.chunk_by(|a, b| a.sweep.number == b.sweep.number).collect();
    folded(console, &sweeps, 7, "sweep", |entries| {
        let all = runs_and_size(entries.iter().map(|entry| entry.run.bytes));
        console
            .heading(format_args!("Swept {}: {all}", console.minute(entries[0].sweep.deleted_at)));
        let routines: Vec<_> = entries.chunk_by(|a, b| a.run.routine == b.run.routine).collect();
        folded(console, &routines, 5, "routine", |entries| {
            console.row(format_args!("  {}", entries[0].run.routine));
            folded(console, entries, 3, "run", |entry| {
                let id = &entry.run.session_id;
                let size = words::size(entry.run.bytes);
                console.row(format_args!("    {id}  {size:>8}  {}", fate(console, entry)));
            });
        });
        console.blank();
    });
}

pub fn show(console: &Console, trash: &Trash, findings: &[Finding], undo_command: &str) {
    document(console, trash, findings, None);
    list_or_say_empty(console, trash, findings, || {
        console.say(format_args!("{} can be restored.", contents(trash)));
        console.suggest("To undo the latest sweep", undo_command);
    });
}

pub fn would_empty(console: &Console, trash: &Trash, findings: &[Finding], command: &str) {
    document(console, trash, findings, Some(Emptying { dry_run: true, purged: &[], failed: &[] }));
    list_or_say_empty(console, trash, findings, || {
        console.say(format_args!(
            "This was a dry run. Emptying the trash deletes {} for good.",
            contents(trash)
        ));
        console.suggest("To empty it", command);
    });
}

fn list_or_say_empty(
    console: &Console,
    trash: &Trash,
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
        list(console, trash);
        closing();
    }
    findings::notes(console, findings);
    findings::problems(console, findings);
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
    findings::notes(console, findings);
    findings::problems(console, findings);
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
