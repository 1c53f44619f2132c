//! The trash, and what came back out of it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;

use super::console::Console;
use super::fold::folded;
use super::words::{self, Lazy, count, runs_and_size};
use crate::execute::restore::{RecordWaits, Returned};
use crate::state::trash::{Entry, Stage, Trash};

#[derive(Serialize)]
pub struct Row<'a> {
    session_id: &'a str,
    routine: &'a str,
    bytes: u64,
    deleted_at: String,
    expires_at: Option<String>,
}

pub fn row(entry: &Entry) -> Row<'_> {
    Row {
        session_id: &entry.run.session_id,
        routine: &entry.run.routine,
        bytes: entry.run.bytes,
        deleted_at: words::instant(entry.sweep.deleted_at),
        expires_at: entry.expires_at().map(words::instant),
    }
}

/// `more` holds the fields that `--empty` adds.
pub fn document(trash: &Trash, more: impl Serialize) -> impl Serialize {
    #[derive(Serialize)]
    struct Document<Rows, More> {
        runs: Rows,
        problems: Vec<String>,
        #[serde(flatten)]
        more: More,
    }
    let problems = trash.problems.iter().map(words::problem).collect();
    Document { runs: Lazy(trash.restorable().map(row)), problems, more }
}

pub fn contents(trash: &Trash) -> String {
    runs_and_size(trash.restorable().map(|entry| entry.run.bytes))
}

pub fn fate(entry: &Entry) -> String {
    match entry.stage {
        Stage::Trashed => format!("until {}", words::minute(entry.run.expires_at)),
        Stage::Held => "held, with no expiry".to_owned(),
        Stage::Sweeping | Stage::Restoring => "half-moved, to be put back".to_owned(),
        Stage::Purging => "being purged".to_owned(),
    }
}

pub fn list(console: &Console, trash: &Trash) {
    let entries: Vec<_> = trash.restorable().collect();
    let sweeps: Vec<_> = entries.chunk_by(|a, b| a.sweep.number == b.sweep.number).collect();
    folded(console, &sweeps, 7, "sweep", |entries| {
        let all = runs_and_size(entries.iter().map(|entry| entry.run.bytes));
        console
            .heading(format_args!("Swept {}: {all}", words::minute(entries[0].sweep.deleted_at)));
        let routines: Vec<_> = entries.chunk_by(|a, b| a.run.routine == b.run.routine).collect();
        folded(console, &routines, 5, "routine", |entries| {
            console.row(format_args!("  {}", entries[0].run.routine));
            folded(console, entries, 3, "run", |entry| {
                let (id, size) = (&entry.run.session_id, words::size(entry.run.bytes));
                console.row(format_args!("    {id}  {size:>8}  {}", fate(entry)));
            });
        });
        console.blank();
    });
}

pub fn restored(
    console: &Console,
    returned: &Returned,
    app_is_running: bool,
    mut notes: Vec<String>,
) {
    let mut seen = BTreeSet::new();
    let ids = returned.entries.iter().map(|(entry, _)| &entry.run.session_id);
    let ids: Vec<_> = ids.filter(|&id| seen.insert(id)).collect();
    let waiting = |why| returned.entries.iter().filter(|(_, waits)| *waits == why).count();
    if app_is_running {
        notes.push("The desktop app is running, so the rows return at its next launch.".to_owned());
    }
    for (why, cause) in [
        (
            RecordWaits::ForAppToQuit,
            "the running app has written its own, without the transcript. Quit the app",
        ),
        (
            RecordWaits::ForUnreadableFile,
            "a file that cannot be read is in its place. Move that away",
        ),
        (RecordWaits::ForDataDir, "the app's data dir is missing. Bring it back"),
    ] {
        if waiting(why) > 0 {
            let runs = count(waiting(why), "run");
            notes.push(format!(
                "The record of {runs} stays in the trash: {cause}, then restore again."
            ));
        }
    }
    console.document(&json!({ "restored": ids, "failed": returned.failed, "notes": notes }));
    folded(console, &ids, 10, "run", |id| console.row(format_args!("restored {id}")));
    if !ids.is_empty() {
        console.say(format_args!(
            "Restored {}. Sweeps leave restored runs alone unless given --include-restored.",
            count(ids.len(), "run")
        ));
    }
    notes.iter().for_each(|note| console.say(note));
}
