//! `trash`.

use anyhow::Result;

use super::context::Context;
use crate::job::diagnose::{self, Finding};
use crate::scan::closing;
use crate::scan::folders::Folders;
use crate::sys::exit::Exit;
use crate::trash::contents::{self, Trash};
use crate::trash::purge::{self, Purge, Purged};
use crate::ui;

pub fn run(context: &Context, empty: bool, yes: bool) -> Result<Exit> {
    let console = context.console;
    let folders = context.folders()?;
    if yes {
        return empty_it(context, &folders);
    }
    let trash = contents::read(&folders.own());
    let findings = findings(&trash, &folders);
    if empty {
        ui::trash::would_empty(console, &trash, closing::summary, &findings);
    } else {
        ui::trash::show(console, &trash, closing::summary, &findings);
    }
    Ok(diagnose::exit_of_reading(&findings))
}

fn empty_it(context: &Context, folders: &Folders) -> Result<Exit> {
    let mut trash = Trash::default();
    let mut purged = Purged::default();
    // Taking the lock would create our folder.
    if folders.own().trash().exists() {
        let lock = context.lock()?;
        trash = contents::read(&folders.own());
        purged = context.console.with_progress("Purging", |progress| {
            purge::purge(&lock, &mut trash, Purge::Everything, folders, progress)
        });
    }
    let mut findings = findings(&trash, folders);
    findings.extend(purged.history_error.clone().map(Finding::HistoryNotWritten));
    ui::trash::emptied(context.console, &trash, &purged, &findings);
    Ok(diagnose::exit_of_reading(&findings).or_failed(!purged.failed.is_empty()))
}

fn findings(trash: &Trash, folders: &Folders) -> Vec<Finding> {
    let mut findings = Finding::of_problems(&trash.problems);
    findings.extend(diagnose::strays(contents::strays(&folders.own())));
    findings
}
