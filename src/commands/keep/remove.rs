//! `keep --remove`: undoes what `keep` or `restore` did to protect a run.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::commands::context::Context;
use crate::config::edit::{self, Edit, Unset};
use crate::config::{self};
use crate::model::layout;
use crate::plan::policy::Rules;
use crate::runs::ids::{self, Found};
use crate::runs::index::Index;
use crate::sys::exit::Exit;
use crate::sys::lock::Lock;
use crate::trash::{NotDone, restored};
use crate::ui::{findings, run_words, words};

pub fn run(
    context: &Context,
    lock: &Lock,
    rules: &Rules,
    index: &Index,
    typed_ids: &[String],
) -> Result<Exit> {
    let console = context.console;
    let ids = index.ids();
    let whitelist = &rules.config.whitelist;
    let mut restored = restored::read(&context.own())?;
    let restored_before = restored.len();

    let mut entries = BTreeSet::new();
    let mut removed = Vec::new();
    let mut failed = Vec::new();
    for typed in typed_ids {
        let own_ids: Vec<String> = match ids.find(typed)? {
            Found { in_place: Some(run), .. } => run.ids().map(str::to_owned).collect(),
            Found { trashed: Some(entry), .. } => entry.run.ids().map(str::to_owned).collect(),
            Found { listed: Some(run), .. } => vec![run.id().to_owned()],
            Found { .. } => Vec::from_iter(id_of_vanished_run(typed, whitelist, &restored)?),
        };
        let whitelisted: Vec<_> =
            whitelist.iter().filter(|entry| own_ids.contains(entry)).cloned().collect();
        let were_restored = own_ids.iter().filter(|id| restored.remove(*id)).count();
        if whitelisted.is_empty() && were_restored == 0 {
            failed.push(NotDone::new(
                typed,
                format!(
                    "neither keep nor restore protects it; {} lists those that they do",
                    console.command("keep")
                ),
            ));
        } else {
            entries.extend(whitelisted);
            removed.push(own_ids[0].clone());
        }
    }

    if !entries.is_empty() {
        let unset = Unset { settings: Vec::new(), whitelist: Vec::from_iter(entries) };
        let text = edit::apply(context.config()?.bytes.as_deref(), None, &Edit::Unset(&unset))?;
        context.save_config(lock, index.scan, &text)?;
    }
    if restored.len() != restored_before {
        restored::write(&context.locked_trash(lock), &context.own(), restored)?;
    }

    findings::warn_of_not_done(console, "cannot let go of", &failed);
    console.emit(
        |json| {
            json.add("config", words::path(&config::path(&context.folders.claude)));
            json.add("removed", &removed);
            json.add("failed", &failed);
        },
        |page| {
            page.list(&removed, "run", |page, id| {
                page.row(format_args!("let go of {}", run_words::id(console, id)))
            });
            if !removed.is_empty() {
                page.say("The next sweep goes by your policy.");
            }
        },
    );
    Ok(Exit::Done.or_failed(!failed.is_empty()))
}

/// Finds the id of a run that has gone without a trace, as after Claude Code's own cleanup. In the
/// whitelist only a whole UUID counts, so that a routine's name is never removed by its start.
fn id_of_vanished_run(
    typed: &str,
    whitelist: &[String],
    restored: &BTreeSet<String>,
) -> Result<Option<String>> {
    let ids = whitelist.iter().filter(|entry| layout::is_uuid(entry)).chain(restored);
    let fitting: BTreeSet<_> = ids.filter(|id| id.starts_with(typed)).collect();
    match Vec::from_iter(fitting)[..] {
        [first, second, ..] if first != typed => Err(ids::ambiguous(typed, first, second)),
        [id, ..] => Ok(Some(id.clone())),
        [] => Ok(None),
    }
}
