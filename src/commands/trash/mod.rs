//! `trash`: lists what can be restored, or deletes it for good.

mod text;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use super::flags::trashed::TrashedArgs;
use crate::model::figures::Outcome;
use crate::model::run::Source;
use crate::sys::exit::Exit;
use crate::sys::lock::Lock;
use crate::trash::contents::{self, Entry, Trash};
use crate::trash::purge::{self, Purge, Purged};
use crate::ui::findings::{self, Findings};
use crate::ui::json::Lazy;
use crate::ui::{notes, words};

#[derive(Args)]
pub struct TrashArgs {
    #[command(flatten)]
    runs: TrashedArgs,
    /// Delete the runs for good, except those in the archive (a preview unless --yes)
    #[arg(long)]
    empty: bool,
    /// Delete those in the archive too, whose undo time is over 30 days
    #[arg(long, requires = "empty")]
    include_archived: bool,
    /// Really delete them
    #[arg(long, requires = "empty")]
    pub yes: bool,
}

impl TrashArgs {
    fn purge(&self) -> Purge {
        if self.include_archived { Purge::Everything } else { Purge::AllButArchive }
    }
}

pub fn run(invocation: &Invocation, args: &TrashArgs) -> Result<Exit> {
    // With no trash there is nothing to empty, and taking the lock would create our folder.
    let lock =
        (args.yes && invocation.own().trash().exists()).then(|| invocation.lock()).transpose()?;
    let context = Context::read(invocation)?;
    let console = context.console;
    let mut trash = read(&context, args, lock.as_ref())?;
    let mut findings = Findings::of_problems(trash.problems.iter().cloned());
    findings.warn_of_problems(console);

    let mut failed = Vec::new();
    if !args.runs.is_empty() {
        let choice = args.runs.choose(&context, &trash, &mut failed)?;
        trash.entries.retain(|entry| choice.includes(entry));
    }
    let mut purged = Purged::default();
    if let Some(lock) = &lock {
        purged = console.with_progress("Purging", |progress| {
            purge::purge(&context.locked_trash(lock), &mut trash, args.purge(), progress)
        });
    }
    failed.append(&mut purged.failed);

    findings.notes.extend(notes::strays(&contents::strays(&context.own())));
    findings.notes.extend(notes::history_not_written(&purged));
    findings::warn_of_not_done(console, "failed", &failed);
    console.emit(
        |json| {
            json.add("runs", Lazy(trash.restorable().map(row_json)));
            findings.add_to_json(json, console);
            if args.empty {
                json.add("dry_run", !args.yes);
                json.add("purged", &purged.ids);
                json.add("failed", &failed);
            }
        },
        |page| {
            if args.yes {
                text::emptied(page, &trash, &purged, args)
            } else {
                text::contents(page, &trash, args)
            }
            findings.show(page);
        },
    );
    Ok(findings.exit_of_reading().or_failed(!failed.is_empty()))
}

/// Reads the trash. Before a purge, what the config puts into the archive is written down.
fn read(context: &Context, args: &TrashArgs, lock: Option<&Lock>) -> Result<Trash> {
    if !args.empty {
        return Ok(context.trash());
    }
    let mut trash = contents::read(&context.own());
    let mut extend = || {
        let archive = context.archive_rules(context.config()?);
        match lock {
            // On a full disk, emptying must still work. The runs are spared all the same.
            Some(lock) => archive.record(&context.locked_trash(lock), &mut trash).map(drop),
            None => archive.apply(&mut trash),
        }
    };
    if let Err(error) = extend()
        && !args.include_archived
    {
        return Err(Exit::Usage.because(format!(
            "{error:#}. Without the config, nothing tells which runs are archived; mend it, or \
             add --include-archived to delete those too"
        )));
    }
    Ok(trash)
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
