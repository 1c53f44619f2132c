//! `restore`.

use std::cell::LazyCell;
use std::collections::HashSet;

use anyhow::{Context as _, Result, bail};

use super::context::{Context, look_for_app};
use super::ids::Ids;
use super::tidy;
use crate::cli::RestoreArgs;
use crate::execute::Setback;
use crate::execute::restore::{self, RecordWaits, Returned};
use crate::exit::Exit;
use crate::folders::Folders;
use crate::report::{self, notes};
use crate::retention::expiry;
use crate::retention::settings::Layers;
use crate::run::FileKind;
use crate::state::trash::{self, Entry, Stage, Trash};

const EMPTY: &str = "there is nothing to restore: the trash is empty";

pub fn run(context: &Context, args: &RestoreArgs) -> Result<Exit> {
    let (console, folders) = (context.console, context.folders()?);
    if !folders.own().trash().exists() {
        bail!(EMPTY);
    }
    let lock = context.lock()?;
    let mut trash = trash::read(&folders.own());
    report::sweep::problems(console, &trash.problems);
    let selection = select(&trash, args);
    let is_chosen = |entry: &mut Entry| {
        let ids = selection.as_ref().map(|(ids, _)| ids);
        entry.stage != Stage::Purging
            && ids.is_ok_and(|ids| entry.run.ids().any(|id| ids.contains(id)))
    };
    let chosen: Vec<_> = trash.entries.extract_if(.., is_chosen).collect();
    let has_records = chosen.iter().flat_map(|it| &it.run.files).any(|file| file.kind.is_record());

    // Whatever was asked for, finish what an interruption left.
    let is_closed = LazyCell::new(|| matches!(look_for_app(&folders), Ok(None)));
    let (recovered, mut failed) = restore::recover(&lock, &mut trash, &folders, &|| *is_closed);
    let restore = |bar: &_| restore::restore(&lock, chosen, &folders, &|| *is_closed, bar);
    let returned = console.with_progress("Restoring", restore);
    failed.extend(tidy::purge(context, &lock, &mut trash, |_| false).failed);
    report::sweep::recovery(recovered).inspect(|news| console.say(news));

    let mut returned = returned?;
    returned.failed.extend(failed);
    report::sweep::setbacks(console, "cannot restore", &returned.failed);
    let (_, unknown) = selection?;
    report::sweep::setbacks(console, "cannot restore", &unknown);
    returned.failed.extend(unknown);
    let warnings = Vec::from_iter(client_cleanup(&folders, &returned));
    report::trash::restored(console, &returned, has_records && !*is_closed, warnings);
    let needs_mending = |it: &(_, _)| !matches!(it.1, RecordWaits::No | RecordWaits::ForAppToQuit);
    let is_incomplete = returned.entries.iter().any(needs_mending);
    Ok(Exit::Done
        .or_failed(!returned.failed.is_empty() || !trash.problems.is_empty() || is_incomplete))
}

/// Restored transcripts keep their mtimes, so the client may delete them as soon as it starts.
fn client_cleanup(folders: &Folders, returned: &Returned) -> Option<String> {
    let layers = Layers::read(folders, &Default::default(), None);
    let files = returned.entries.iter().flat_map(|(entry, _)| &entry.run.files);
    let paths =
        files.filter(|it| it.kind == FileKind::Transcript).map(|it| it.place(&folders.claude));
    let due = expiry::count_expiring(paths, &layers, jiff::Timestamp::now());
    notes::client_cleanup(0, due, layers.period().days)
}

/// Every id of the runs asked for, and the ids asked for that are not in the trash.
fn select(trash: &Trash, args: &RestoreArgs) -> Result<(HashSet<String>, Vec<Setback>)> {
    let (mut chosen, mut unknown) = (Vec::new(), Vec::new());
    if args.last {
        let latest = trash.restorable().next().context(EMPTY)?;
        chosen.extend(trash.restorable().filter(|entry| entry.sweep.number == latest.sweep.number));
    }
    if let Some(name) = &args.routine {
        chosen.extend(trash.restorable().filter(|entry| entry.run.routine == *name));
        if chosen.is_empty() {
            let suggestion =
                notes::did_you_mean(name, trash.restorable().map(|it| &*it.run.routine));
            bail!("no run of \"{name}\" is in the trash.{suggestion}");
        }
    }
    let by_id = Ids::new(trash.restorable().map(|entry| (entry.run.ids(), entry)));
    for typed in &args.ids {
        match by_id.find(typed)? {
            Some(entry) => chosen.push(entry),
            None => unknown.push(Setback::new(
                typed,
                "it is not in the trash; routine-sweeper trash lists what is",
            )),
        }
    }
    Ok((chosen.iter().flat_map(|entry| entry.run.ids()).map(str::to_owned).collect(), unknown))
}
