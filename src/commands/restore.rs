//! `restore`: brings swept runs back. It works with a bad config too.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};

use super::Invocation;
use super::context::Context;
use super::flags::trashed::TrashedArgs;
use crate::model::run::FileKind;
use crate::scan::cleanup::expiry::{self, WARNING_DAYS};
use crate::scan::cleanup::settings::Layers;
use crate::sys::exit::Exit;
use crate::sys::lock::Lock;
use crate::trash::NotDone;
use crate::trash::choice::{self, Choice, EMPTY_TRASH, Wanted};
use crate::trash::contents::{self, Entry, Trash};
use crate::trash::purge::{self, Purge};
use crate::trash::restore::{self, App, Keep, RecordWaits, Returned};
use crate::ui::console::Console;
use crate::ui::findings::{self, Findings};
use crate::ui::json::{Json, Lazy};
use crate::ui::page::Page;
use crate::ui::words::{self, count};
use crate::ui::{notes, run_words};

#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true).args(["ids", "routine", "last"]))]
pub struct RestoreArgs {
    #[command(flatten)]
    runs: TrashedArgs,
    /// Every run of the latest sweep
    #[arg(long)]
    pub last: bool,
    /// Do not protect them from later sweeps
    #[arg(long)]
    pub no_keep: bool,
    /// Only list what would come back
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(invocation: &Invocation, args: &RestoreArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    ensure!(context.own().trash().exists(), EMPTY_TRASH);
    let lock = (!args.dry_run).then(|| invocation.lock()).transpose()?;
    let trash = contents::read(&context.own());
    let findings = Findings::of_problems(trash.problems.iter().cloned());
    findings.warn_of_problems(context.console);

    let mut failed = Vec::new();
    let choice = if args.last {
        choice::choose(&trash, &Wanted::LatestSweep)
    } else {
        args.runs.choose(&context, &trash, &mut failed)
    };
    let has_failed = match lock {
        None => preview(&context, &trash, &choice?, failed),
        Some(lock) => {
            let keep = if args.no_keep { Keep::No } else { Keep::Yes };
            let restored = Restored::bring_back(&context, &lock, trash, choice, keep, failed)?;
            restored.show(context.console, keep);
            restored.needs_mending()
        }
    };
    Ok(findings.exit_of_reading().or_failed(has_failed))
}

/// Prints what would come back. Returns whether anything would fail.
fn preview(context: &Context, trash: &Trash, choice: &Choice, mut failed: Vec<NotDone>) -> bool {
    let mut free = Vec::new();
    for entry in trash.entries.iter().filter(|entry| choice.includes(entry)) {
        match restore::check_way_back(entry, &context.folders) {
            Ok(()) => free.push(entry),
            Err(conflict) => failed.push(NotDone::new(&entry.run.session_id, conflict)),
        }
    }
    let entries = distinct(free.into_iter());
    findings::warn_of_not_done(context.console, "cannot restore", &failed);
    context.console.emit(
        |json| add_to_json(json, true, &entries, &failed, &[]),
        |page| {
            list(page, "would restore", &entries);
            page.say(format_args!(
                "This was a dry run. Without --dry-run, {} would come back. Later sweeps leave \
                 restored runs alone, unless you add --no-keep.",
                count(entries.len(), "run")
            ));
        },
    );
    !failed.is_empty()
}

/// What a restore did, and what there is to say about it.
pub struct Restored {
    returned: Returned,
    pub failed: Vec<NotDone>,
    pub notes: Vec<String>,
}

impl Restored {
    /// Restores the chosen runs. `failed` are those that could not even be found.
    pub fn bring_back(
        context: &Context,
        lock: &Lock,
        mut trash: Trash,
        choice: Result<Choice>,
        keep: Keep,
        mut failed: Vec<NotDone>,
    ) -> Result<Restored> {
        let console = context.console;
        let locked = context.locked_trash(lock);
        let is_chosen = |entry: &mut _| choice.as_ref().is_ok_and(|choice| choice.includes(entry));
        let chosen = trash.entries.extract_if(.., is_chosen).collect();

        // What an interruption has left is finished even if nothing could be chosen.
        let recovered = restore::recover(&locked, &mut trash);
        let returned = console.with_progress("Restoring", |progress| {
            restore::restore(&locked, chosen, keep, progress)
        });
        let purged = console.with_progress("Purging", |progress| {
            purge::purge(&locked, &mut trash, Purge::OnlyBegun, progress)
        });
        console.print(|page| notes::put_back(&recovered).iter().for_each(|note| page.say(note)));
        let returned = returned?;
        failed.splice(
            ..0,
            returned.failed.iter().cloned().chain(recovered.failed).chain(purged.failed),
        );
        findings::warn_of_not_done(console, "cannot restore", &failed);
        choice?;

        let mut notes = outlast_cleanup(context, &returned, keep);
        notes.extend(notes::strays(&contents::strays(&context.own())));
        notes.extend(about_records(&returned));
        Ok(Restored { returned, failed, notes })
    }

    pub fn entries(&self) -> Vec<&Entry> {
        distinct(self.returned.entries.iter().map(|(entry, _)| entry))
    }

    pub fn needs_mending(&self) -> bool {
        !self.failed.is_empty() || self.returned.has_record_that_needs_mending()
    }

    fn show(&self, console: &Console, keep: Keep) {
        let entries = self.entries();
        console.emit(
            |json| add_to_json(json, false, &entries, &self.failed, &self.notes),
            |page| {
                list(page, "restored", &entries);
                show_summary(page, &entries, keep);
                self.notes.iter().for_each(|note| page.say(note));
            },
        );
    }
}

/// Gives a restored transcript a new date if, with its old one, Claude Code's own cleanup would
/// soon delete it. Returns the notes about that.
fn outlast_cleanup(context: &Context, returned: &Returned, keep: Keep) -> Vec<String> {
    let folders = &context.folders;
    let layers = Layers::read(folders, None).with_projects(folders, &BTreeSet::new());
    let files = returned.entries.iter().flat_map(|(entry, _)| &entry.run.files);
    let transcripts = files.filter(|file| file.kind == FileKind::Transcript);
    let paths: Vec<_> = transcripts.map(|file| file.place(&folders.claude)).collect();

    let mut due = expiry::due_soon(&paths, &layers, folders.now());
    let mut notes = Vec::new();
    // A managed period is an organisation's rule, and not ours to get around.
    if keep == Keep::Yes && !layers.is_managed() && !due.is_empty() {
        notes.push(match restore::renew(&due, folders.now()) {
            Ok(()) => format!(
                "{} got today's date as the modification time, or Claude Code's own {}-day \
                 cleanup would have deleted {} within {WARNING_DAYS} days.",
                count(due.len(), "restored transcript"),
                layers.period().days,
                if due.len() == 1 { "it" } else { "them" },
            ),
            Err(error) => {
                format!("A restored transcript keeps its old modification time: {error:#}.")
            }
        });
        due = expiry::due_soon(&due, &layers, folders.now());
    }
    notes.extend(notes::cleanup(context.console, &layers, 0, due.len()));
    notes
}

/// Says when the runs return to the app's list, and why any record has stayed in the trash.
fn about_records(returned: &Returned) -> Vec<String> {
    let mut notes = Vec::new();
    if returned.app == App::MayBeRunning {
        notes.push(
            "The desktop app is running, and will list these runs after its next launch."
                .to_owned(),
        );
    }
    for (waits, why, remedy) in [
        (
            RecordWaits::ForAppToQuit,
            "the running app has written its own, without the transcript",
            "Quit the app",
        ),
        (
            RecordWaits::ForUnreadableFile,
            "a file that cannot be read is in its place",
            "Move that away",
        ),
        (RecordWaits::ForDataDir, "the app's data dir is missing", "Bring it back"),
    ] {
        let runs = returned.entries.iter().filter(|(_, its)| *its == waits).count();
        if runs > 0 {
            let runs = count(runs, "run");
            notes.push(format!(
                "The record of {runs} stays in the trash: {why}. {remedy}, then restore again."
            ));
        }
    }
    notes
}

/// Each run once, though it may be in the trash twice.
fn distinct<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a Entry> {
    let mut seen = BTreeSet::new();
    entries.filter(|entry| seen.insert(&entry.run.session_id)).collect()
}

fn add_to_json(
    json: &mut Json,
    is_preview: bool,
    entries: &[&Entry],
    failed: &[NotDone],
    notes: &[String],
) {
    json.add("dry_run", is_preview);
    json.add("restored", Lazy(entries.iter().map(|entry| &entry.run.session_id)));
    json.add("failed", failed);
    json.add("notes", notes);
}

/// Lists the runs. Of many, a first screen has only the number for each routine.
fn list(page: &mut Page, verb: &str, entries: &[&Entry]) {
    if page.console.is_brief() && entries.len() >= notes::MANY_RESTORED {
        let mut by_routine = BTreeMap::new();
        for Entry { run, .. } in entries {
            *by_routine.entry(words::routine(&run.routine, run.source())).or_insert(0) += 1;
        }
        return page.list(&Vec::from_iter(by_routine), "routine", |page, (routine, runs)| {
            page.clipped_row(format_args!("{verb} {} of {routine}", count(*runs, "run")))
        });
    }
    page.list(entries, "run", |page, Entry { run, .. }| {
        run_words::done(page, verb, &run.session_id, run.ran_at, &run.routine)
    });
}

fn show_summary(page: &mut Page, entries: &[&Entry], keep: Keep) {
    let Some(first) = entries.first() else { return };
    let mut runs = count(entries.len(), "run");
    if entries.iter().all(|entry| entry.sweep.deleted_at == first.sweep.deleted_at) {
        runs += &format!(", swept on {}", page.console.minute(first.sweep.deleted_at));
    }
    if keep == Keep::No {
        page.say(format_args!(
            "Restored {runs}. The next sweep goes by your policy, and may take them again."
        ));
        if entries.iter().any(|entry| entry.is_archived()) {
            page.say("They have left the archive, so that policy also sets their undo time anew.");
        }
        return;
    }
    if entries.len() < notes::MANY_RESTORED {
        return page.say(format_args!(
            "Restored {runs}. Sweeps leave a restored run alone until you let it go with keep \
             --remove ID."
        ));
    }
    page.say(format_args!(
        "Restored {runs}. Sweeps now leave them alone. To sweep them after all, add \
         --include-restored to a sweep, which also takes every run that you restored before. For \
         single runs there is keep --remove ID, and restore --no-keep protects none."
    ));
}
