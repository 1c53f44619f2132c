//! `restore`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::cli::RestoreArgs;
use super::context::Context;
use crate::job::diagnose::{self, Finding};
use crate::model::run::FileKind;
use crate::scan::cleanup::expiry;
use crate::scan::cleanup::settings::Layers;
use crate::scan::folders::Folders;
use crate::sys::exit::Exit;
use crate::trash::choice::{Choice, EMPTY_TRASH, choose};
use crate::trash::purge::{self, Purge};
use crate::trash::restore::{self, Keep, Returned};
use crate::trash::{NotDone, contents};
use crate::ui;

pub fn run(context: &Context, args: &RestoreArgs) -> Result<Exit> {
    let console = context.console;
    let folders = context.folders()?;
    if !folders.own().trash().exists() {
        bail!(EMPTY_TRASH);
    }
    if args.dry_run {
        return preview(context, args, &folders);
    }
    let keep = if args.no_keep { Keep::No } else { Keep::Yes };
    let lock = context.lock()?;
    let mut trash = contents::read(&folders.own());
    let mut findings = Finding::of_problems(&trash.problems);
    ui::findings::problems(console, &findings);
    let choice = choose(&trash, &args.wanted());
    let is_chosen = |entry: &mut _| choice.as_ref().is_ok_and(|choice| choice.includes(entry));
    let chosen = trash.entries.extract_if(.., is_chosen).collect();

    // Even if nothing could be chosen, finish what an interruption left.
    let recovered = restore::recover(&lock, &mut trash, &folders);
    let returned = console.with_progress("Restoring", |progress| {
        restore::restore(&lock, chosen, keep, &folders, progress)
    });
    let purged = console.with_progress("Purging", |progress| {
        purge::purge(&lock, &mut trash, Purge::OnlyBegun, &folders, progress)
    });
    ui::sweep::recovery(&recovered).inspect(|sentence| console.say(sentence));

    let mut returned = returned?;
    returned.failed.extend(recovered.failed.into_iter().chain(purged.failed));
    let choice = choice
        .inspect_err(|_| ui::findings::not_done(console, "cannot restore", &returned.failed))?;
    returned.failed.extend(not_in_trash(context, &choice));
    findings.extend(outlast_client_cleanup(&folders, &returned, keep));
    findings.extend(diagnose::strays(contents::strays(&folders.own())));
    findings.extend(diagnose::restore::findings(&returned));
    ui::restore::show(console, &returned, keep, &findings);
    Ok(diagnose::restore::exit(&returned, &findings))
}

fn preview(context: &Context, args: &RestoreArgs, folders: &Folders) -> Result<Exit> {
    let trash = contents::read(&context.own());
    let findings = Finding::of_problems(&trash.problems);
    ui::findings::problems(context.console, &findings);
    let choice = choose(&trash, &args.wanted())?;
    let mut free = Vec::new();
    let mut failed = not_in_trash(context, &choice);
    for entry in trash.entries.iter().filter(|entry| choice.includes(entry)) {
        match restore::check_way_back(entry, folders) {
            Ok(()) => free.push(entry),
            Err(conflict) => failed.push(NotDone::new(&entry.run.session_id, conflict)),
        }
    }
    ui::restore::preview(context.console, &free, &failed);
    Ok(diagnose::exit_of_reading(&findings).or_failed(!failed.is_empty()))
}

fn not_in_trash(context: &Context, choice: &Choice) -> Vec<NotDone> {
    let reason =
        format!("it is not in the trash; {} lists what is", context.console.command("trash"));
    choice.unknown.iter().map(|typed| NotDone::new(typed, &reason)).collect()
}

/// With its old mtime, Claude Code may delete a restored transcript as soon as it starts.
fn outlast_client_cleanup(folders: &Folders, returned: &Returned, keep: Keep) -> Vec<Finding> {
    let layers = Layers::read(folders, None).with_projects(folders, &BTreeSet::new());
    let files = returned.entries.iter().flat_map(|(entry, _)| &entry.run.files);
    let transcripts = files.filter(|file| file.kind == FileKind::Transcript);
    let paths: Vec<_> = transcripts.map(|file| file.place(&folders.claude)).collect();
    let mut due = expiry::due_soon(&paths, &layers, folders.now());
    let mut findings = Vec::new();
    // A managed period is an organisation's rule, and not ours to get around.
    if keep == Keep::Yes && !layers.is_managed() && !due.is_empty() {
        findings.push(match restore::renew(&due, folders.now()) {
            Ok(()) => Finding::Renewed { transcripts: due.len(), days: layers.period().days },
            Err(error) => Finding::NotRenewed(format!("{error:#}")),
        });
        due = expiry::due_soon(&due, &layers, folders.now());
    }
    findings.extend(diagnose::plan::client_cleanup(0, due.len(), layers.period().days));
    findings
}
