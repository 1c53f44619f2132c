//! `restore`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::context::Context;
use crate::cli::RestoreArgs;
use crate::diagnose::{self, Finding};
use crate::execute::NotDone;
use crate::execute::purge::{self, Purge};
use crate::execute::restore::{self, Returned};
use crate::exit::Exit;
use crate::folders::Folders;
use crate::plan::restore::{EMPTY_TRASH, choose};
use crate::report;
use crate::retention::expiry;
use crate::retention::settings::Layers;
use crate::run::FileKind;
use crate::state::trash;

const NOT_IN_TRASH: &str = "it is not in the trash; routine-sweeper trash lists what is";

pub fn run(context: &Context, args: &RestoreArgs) -> Result<Exit> {
    let console = context.console;
    let folders = context.folders()?;
    if !folders.own().trash().exists() {
        bail!(EMPTY_TRASH);
    }
    let lock = context.lock()?;
    let mut trash = trash::read(&folders.own());
    let mut findings = Finding::of_problems(&trash.problems);
    report::findings::problems(console, &findings);
    let choice = choose(&trash, &args.wanted());
    let is_chosen = |entry: &mut _| choice.as_ref().is_ok_and(|choice| choice.includes(entry));
    let chosen = trash.entries.extract_if(.., is_chosen).collect();

    // Even if nothing could be chosen, finish what an interruption left.
    let recovered = restore::recover(&lock, &mut trash, &folders);
    let returned = console
        .with_progress("Restoring", |progress| restore::restore(&lock, chosen, &folders, progress));
    let purged = console.with_progress("Purging", |progress| {
        purge::purge(&lock, &mut trash, Purge::Nothing, &folders, progress)
    });
    report::sweep::recovery(&recovered).inspect(|sentence| console.say(sentence));

    let mut returned = returned?;
    returned.failed.extend(recovered.failed.into_iter().chain(purged.failed));
    let choice = choice
        .inspect_err(|_| report::findings::not_done(console, "cannot restore", &returned.failed))?;
    returned.failed.extend(choice.unknown.iter().map(|typed| NotDone::new(typed, NOT_IN_TRASH)));
    findings.extend(client_cleanup(&folders, &returned));
    findings.extend(diagnose::restore::findings(&returned));
    report::restore::show(console, &returned, &findings);
    Ok(diagnose::restore::exit(&returned, &findings))
}

/// Restored transcripts keep their mtimes, so the client may delete them as soon as it starts.
fn client_cleanup(folders: &Folders, returned: &Returned) -> Option<Finding> {
    let layers = Layers::read(folders, &BTreeSet::new(), None);
    let files = returned.entries.iter().flat_map(|(entry, _)| &entry.run.files);
    let transcripts = files.filter(|file| file.kind == FileKind::Transcript);
    let paths = transcripts.map(|file| file.place(&folders.claude));
    let due = expiry::count_expiring(paths, &layers, folders.now());
    diagnose::plan::client_cleanup(0, due, layers.period().days)
}
