//! `trash`: lists what can be restored, or deletes it for good.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use crate::model::figures::Outcome;
use crate::model::run::Source;
use crate::sys::exit::Exit;
use crate::trash::contents::{self, Entry, Trash};
use crate::trash::purge::{self, Purge, Purged};
use crate::ui::findings::{self, Findings};
use crate::ui::json::Lazy;
use crate::ui::page::Page;
use crate::ui::table::Column::{Left, Name, Prose, Right};
use crate::ui::table::Table;
use crate::ui::words::{self, count, runs_and_size};
use crate::ui::{notes, run_words};

#[derive(Args)]
pub struct TrashArgs {
    /// Delete everything in the trash for good (a preview unless --yes)
    #[arg(long)]
    empty: bool,
    /// Really empty it
    #[arg(long, requires = "empty")]
    pub yes: bool,
}

pub fn run(invocation: &Invocation, args: &TrashArgs) -> Result<Exit> {
    // With no trash there is nothing to empty, and taking the lock would create our folder.
    let lock =
        (args.yes && invocation.own().trash().exists()).then(|| invocation.lock()).transpose()?;
    let context = Context::read(invocation)?;
    let console = context.console;
    let mut trash = contents::read(&context.own());
    let mut purged = Purged::default();
    if let Some(lock) = &lock {
        purged = console.with_progress("Purging", |progress| {
            purge::purge(&context.locked_trash(lock), &mut trash, Purge::Everything, progress)
        });
    }

    let mut findings = Findings::of_problems(trash.problems.iter().cloned());
    findings.notes.extend(notes::strays(&contents::strays(&context.own())));
    findings.notes.extend(notes::history_not_written(&purged));
    findings::warn_of_not_done(console, "failed", &purged.failed);
    findings.warn_of_problems(console);
    console.emit(
        |json| {
            json.add("runs", Lazy(trash.restorable().map(row_json)));
            findings.add_to_json(json, console);
            if args.empty {
                json.add("dry_run", !args.yes);
                json.add("purged", &purged.ids);
                json.add("failed", &purged.failed);
            }
        },
        |page| {
            if args.yes {
                show_emptied(page, &trash, &purged)
            } else {
                show_contents(page, &trash, args.empty)
            }
            findings.show(page);
        },
    );
    Ok(findings.exit_of_reading().or_failed(!purged.failed.is_empty()))
}

#[derive(Serialize)]
struct RowJson<'a> {
    session_id: &'a str,
    routine: &'a str,
    source: Source,
    ran_at: Option<String>,
    outcome: Option<Outcome>,
    bytes: u64,
    deleted_at: String,
    expires_at: Option<String>,
    archived: bool,
}

fn row_json(entry: &Entry) -> RowJson<'_> {
    RowJson {
        session_id: &entry.run.session_id,
        routine: &entry.run.routine,
        source: entry.run.source(),
        ran_at: entry.ran_at().map(words::instant),
        outcome: entry.run.outcome,
        bytes: entry.run.bytes,
        deleted_at: words::instant(entry.sweep.deleted_at),
        expires_at: entry.expires_at().map(words::instant),
        archived: entry.is_archived(),
    }
}

fn show_contents(page: &mut Page, trash: &Trash, would_empty: bool) {
    let console = page.console;
    let entries: Vec<_> = trash.restorable().collect();
    if entries.is_empty() {
        return page.say(if trash.problems.is_empty() {
            "The trash is empty."
        } else {
            "Nothing in the trash can be read."
        });
    }
    let is_alike = |a: &&Entry, b: &&Entry| {
        (a.sweep.number, &a.run.routine, a.run.source(), a.stage)
            == (b.sweep.number, &b.run.routine, b.run.source(), b.stage)
    };
    let groups: Vec<_> = entries.chunk_by(is_alike).collect();
    if console.is_brief() {
        show_groups(page, &groups)
    } else {
        groups.iter().for_each(|group| show_runs(page, group))
    }
    page.blank();

    let all = runs_in(&entries);
    if would_empty {
        page.say(format_args!("This was a dry run. Emptying the trash deletes {all} for good."));
        if let Some(last) = entries.iter().filter_map(|entry| entry.expires_at()).max() {
            page.say(format_args!(
                "Left alone, the last of them would stay until {}.",
                console.minute(last)
            ));
        }
        page.suggest("To empty it", &console.command("trash --empty --yes"));
    } else {
        page.say(format_args!(
            "{all} can be restored. The runs command finds one by its date or text."
        ));
        page.suggest("To undo the latest sweep", &console.command("restore --last"));
    }
}

/// A first screen has one row for each routine of each sweep.
fn show_groups(page: &mut Page, groups: &[&[&Entry]]) {
    let console = page.console;
    let row = |group: &&[&Entry]| {
        vec![
            console.minute(group[0].sweep.deleted_at),
            words::routine(&group[0].run.routine, group[0].run.source()),
            runs_in(group),
            run_words::fate(console, group[0]),
        ]
    };
    Table::new("row", &[Left("SWEPT"), Name("ROUTINE"), Left("RUNS"), Left("STAYS")]).show(
        page,
        groups,
        |shown| shown.iter().map(row).collect(),
    );
}

/// Lists the runs that one sweep took of one routine.
fn show_runs(page: &mut Page, group: &[&Entry]) {
    let console = page.console;
    let first = group[0];
    page.heading(format_args!(
        "Swept {}: {} of {}, {}",
        console.minute(first.sweep.deleted_at),
        runs_in(group),
        words::routine(&first.run.routine, first.run.source()),
        run_words::fate(console, first)
    ));
    let row = |(entry, said): (&&Entry, String)| {
        // 0.2.0 recorded neither when a run ran nor how it ended.
        let outcome = entry.run.ran_at.map(|_| run_words::outcome(entry.run.outcome, false));
        vec![
            run_words::id(console, &entry.run.session_id).to_owned(),
            entry.ran_at().map(|time| console.minute(time)).unwrap_or_default(),
            words::size(entry.run.bytes),
            outcome.unwrap_or_default().to_owned(),
            said,
        ]
    };
    Table::new("run", &[Left(""), Left(""), Right(""), Left(""), Prose("")]).indented(4).show(
        page,
        group,
        |shown| {
            shown
                .iter()
                .zip(run_words::summaries(shown, |entry| entry.transcript_path()))
                .map(row)
                .collect()
        },
    );
}

fn runs_in(entries: &[&Entry]) -> String {
    runs_and_size(entries.iter().map(|entry| entry.run.bytes))
}

/// Says what was deleted. `trash` is what is left.
fn show_emptied(page: &mut Page, trash: &Trash, purged: &Purged) {
    if purged.ids.is_empty() && trash.entries.is_empty() && trash.problems.is_empty() {
        return page.say("The trash is empty.");
    }
    let runs = count(purged.ids.len(), "run");
    page.say(format_args!("Deleted {runs} for good, freeing {}.", words::size(purged.bytes)));
    let half_moved = trash.entries.iter().filter(|entry| entry.stage.is_half_moved()).count();
    if half_moved > 0 {
        let runs = count(half_moved, "half-moved run");
        page.say(format_args!("Spared {runs}, which the next sweep --yes or restore puts back."));
    }
}
