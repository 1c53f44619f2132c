//! `trash`.

use anyhow::Result;

use super::context::Context;
use crate::diagnose::{self, Finding};
use crate::execute::purge::{self, Purge, Purged};
use crate::exit::Exit;
use crate::folders::Folders;
use crate::report;
use crate::scan::closing;
use crate::state::trash::{self, Trash};

pub fn run(context: &Context, empty: bool, yes: bool) -> Result<Exit> {
    let console = context.console;
    let folders = context.folders()?;
    if yes {
        return empty_it(context, &folders);
    }
    let trash = trash::read(&folders.own());
    let findings = findings(&trash, &folders);
    if empty {
        report::trash::would_empty(console, &trash, closing::summary, &findings);
    } else {
        report::trash::show(console, &trash, closing::summary, &findings);
    }
    Ok(diagnose::exit_of_reading(&findings))
}

fn empty_it(context: &Context, folders: &Folders) -> Result<Exit> {
    let mut trash = Trash::default();
    let mut purged = Purged::default();
    // Taking the lock would create our folder.
    if folders.own().trash().exists() {
        let lock = context.lock()?;
        trash = trash::read(&folders.own());
        purged = context.console.with_progress("Purging", |progress| {
            purge::purge(&lock, &mut trash, Purge::Everything, folders, progress)
        });
    }
    let mut findings = findings(&trash, folders);
    findings.extend(purged.history_error.clone().map(Finding::HistoryNotWritten));
    report::trash::emptied(context.console, &trash, &purged, &findings);
    Ok(diagnose::exit_of_reading(&findings).or_failed(!purged.failed.is_empty()))
}

fn findings(trash: &Trash, folders: &Folders) -> Vec<Finding> {
    let mut findings = Finding::of_problems(&trash.problems);
    findings.extend(diagnose::strays(trash::strays(&folders.own())));
    findings
}
