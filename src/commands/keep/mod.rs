//! `keep`: keeps single runs for good, by adding their ids to the whitelist. `list.rs` lists those
//! runs, and `remove.rs` lets them go again.

mod list;
mod remove;

use std::collections::HashMap;

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use jiff::Timestamp;

use super::Invocation;
use super::cleanup_threat;
use super::context::Context;
use super::flags::CoworkArg;
use super::restore::Restored;
use crate::config::edit::{self, Edit};
use crate::config::{self};
use crate::model::run::Source;
use crate::plan::lasting::Lasting;
use crate::plan::policy::{Rules, Settings};
use crate::runs::ids::Found;
use crate::runs::index::Index;
use crate::scan::{Detail, Options};
use crate::sys::exit::Exit;
use crate::sys::lock::Lock;
use crate::trash::choice::{self, Wanted};
use crate::trash::restore::Keep;
use crate::trash::{NotDone, contents};
use crate::ui::words::{self, count};
use crate::ui::{findings, run_words};

#[derive(Args)]
pub struct KeepArgs {
    /// Runs' ids, or the start of each [default: list the runs that are kept so]
    #[arg(value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub ids: Vec<String>,
    /// Undo what keep or restore did, so that the policy applies to these runs again
    #[arg(long, requires = "ids")]
    remove: bool,
    #[command(flatten)]
    cowork: CoworkArg,
}

pub fn run(invocation: &Invocation, args: &KeepArgs) -> Result<Exit> {
    // A sweep that is under way has read the old whitelist.
    let lock = (!args.ids.is_empty()).then(|| invocation.lock()).transpose()?;
    let context = Context::read(invocation)?;
    let rules = context.rules(&args.cowork.settings(), &[])?;
    let mut options = Context::options_for(&rules);
    // A run of Cowork's can be protected whatever the policy is, so listing and removing see those.
    options.with_cowork |= args.remove || args.ids.is_empty();
    let scan = context.scan(&options)?;
    let trash = context.trash();
    let index = Index::read(&context.own(), &scan, &trash, Detail::Evidence);
    match &lock {
        None => list::run(&context, &rules, &index),
        Some(lock) if args.remove => remove::run(&context, lock, &rules, &index, &args.ids),
        Some(lock) => keep(&context, lock, &rules, &index, &args.ids),
    }
}

fn keep(
    context: &Context,
    lock: &Lock,
    rules: &Rules,
    index: &Index,
    typed_ids: &[String],
) -> Result<Exit> {
    let console = context.console;
    let ids = index.ids();
    let mut in_place = Vec::new();
    let mut in_trash = Vec::new();
    let mut failed = Vec::new();
    for typed in typed_ids {
        match ids.find(typed)? {
            // A ghost in place is no reason to leave the whole run in the trash.
            Found { in_place: Some(run), trashed, .. }
                if run.has_content() || trashed.is_none() =>
            {
                in_place.push(run.id.clone())
            }
            Found { trashed: Some(entry), .. } => in_trash.push(entry.run.session_id.clone()),
            Found { listed: Some(_), .. } => {
                failed.push(NotDone::new(typed, "it has been purged, and is gone for good"))
            }
            Found { .. } => failed.push(NotDone::new(
                typed,
                format!("no run has that id; {} lists them", console.command("runs")),
            )),
        }
    }
    findings::warn_of_not_done(console, "cannot keep", &failed);

    // The whitelist comes first, so that a run is protected from the moment that it is back.
    let settings =
        Settings { whitelist: [&in_place[..], &in_trash].concat(), ..Settings::default() };
    if !settings.whitelist.is_empty() {
        let text = edit::apply(context.config()?.bytes.as_deref(), None, &Edit::Set(&settings))?;
        context.save_config(lock, index.scan, &text)?;
    }

    let mut kept_ids = in_place;
    let mut notes = Vec::new();
    let mut needs_mending = false;
    let mut scan_after_restore = None;
    if !in_trash.is_empty() {
        let with_cowork = index.scan.has_cowork
            || index.trash.entries.iter().any(|entry| {
                entry.run.source() == Source::Cowork && in_trash.contains(&entry.run.session_id)
            });
        let trash = contents::read(&context.own());
        let choice = choice::choose(&trash, &Wanted::Ids(in_trash));
        let restored = Restored::bring_back(context, lock, trash, choice, Keep::Yes, Vec::new())?;
        kept_ids.extend(restored.entries().iter().map(|entry| entry.run.session_id.clone()));
        needs_mending = restored.needs_mending();
        notes.extend((!restored.entries().is_empty()).then(|| {
            format!("Restored {}, which had been swept.", count(restored.entries().len(), "run"))
        }));
        notes.extend(restored.notes);
        failed.extend(restored.failed);
        scan_after_restore =
            Some(context.scan(&Options { with_cowork, ..Context::options_for(rules) })?);
    }

    let scan = scan_after_restore.as_ref().unwrap_or(index.scan);
    let by_id: HashMap<_, _> = scan.runs.iter().map(|run| (&run.id, run)).collect();
    let kept: Vec<_> = kept_ids
        .iter()
        .filter_map(|id| Some(Lasting { run: by_id.get(id)?, until: Timestamp::MAX }))
        .collect();
    notes.extend(cleanup_threat::note(context, scan, &kept));

    let file = config::path(&context.folders.claude);
    console.emit(
        |json| {
            json.add("config", words::path(&file));
            json.add("kept", &kept_ids);
            json.add("failed", &failed);
            json.add("notes", &notes);
        },
        |page| {
            page.list(&kept, "run", |page, Lasting { run, .. }| {
                run_words::done(page, "kept", &run.id, Some(run.figures.ran_at), &run.routine)
            });
            if !kept_ids.is_empty() {
                page.say(format_args!(
                    "No sweep takes a run whose id is in the whitelist of {}",
                    file.display()
                ));
            }
            notes.iter().for_each(|note| page.say(note));
        },
    );
    Ok(Exit::Done.or_failed(needs_mending || !failed.is_empty()))
}
