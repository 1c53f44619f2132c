//! `keep`: keeps single runs for good, by adding their ids to the whitelist.

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::Invocation;
use super::context::Context;
use super::flags::CoworkArg;
use crate::config::edit::{self, Edit};
use crate::config::{self};
use crate::plan::policy::Settings;
use crate::runs::ids::Found;
use crate::runs::index::Index;
use crate::scan::Detail;
use crate::scan::cleanup::settings::Layers;
use crate::sys::exit::Exit;
use crate::sys::user_files;
use crate::trash::{NotDone, contents};
use crate::ui::json::Lazy;
use crate::ui::{findings, notes, run_words, words};

#[derive(Args)]
pub struct KeepArgs {
    /// Runs' ids, or the start of each
    #[arg(value_name = "ID", required = true, value_parser = NonEmptyStringValueParser::new())]
    ids: Vec<String>,
    #[command(flatten)]
    cowork: CoworkArg,
}

pub fn run(invocation: &Invocation, args: &KeepArgs) -> Result<Exit> {
    // A sweep that is under way has read the old whitelist.
    let _lock = invocation.lock()?;
    let context = Context::read(invocation)?;
    let console = context.console;
    let scan = context.scan_for(&context.rules(&args.cowork.settings(), &[])?)?;
    let trash = contents::read(&context.own());
    let index = Index::read(&context.own(), &scan, &trash, Detail::Evidence);
    let ids = index.ids();

    let mut kept = Vec::new();
    let mut failed = Vec::new();
    for typed in &args.ids {
        match ids.find(typed)? {
            Found { in_place: Some(run), .. } => kept.push(run),
            Found { trashed: Some(_), .. } => failed.push(NotDone::new(
                typed,
                "it is in the trash; restore brings it back, and keeps it",
            )),
            _ => failed.push(NotDone::new(
                typed,
                format!("no run in place has that id; {} lists them", console.command("runs")),
            )),
        }
    }

    let file = config::path(&invocation.claude_dir);
    if !kept.is_empty() {
        let settings = Settings {
            whitelist: kept.iter().map(|run| run.id.clone()).collect(),
            ..Settings::default()
        };
        let text = edit::apply(context.config()?.bytes.as_deref(), None, &Edit::Set(&settings))?;
        user_files::replace(&file, |file| file.write_all(text.as_bytes()))?;
    }
    let layers = Layers::read_with_projects(&context.folders, &scan);
    let cleanup = notes::cleanup_of(console, &layers, kept.iter().copied(), &[]);

    findings::warn_of_not_done(console, "cannot keep", &failed);
    console.emit(
        |json| {
            json.add("config", words::path(&file));
            json.add("kept", Lazy(kept.iter().map(|run| &run.id)));
            json.add("failed", &failed);
            json.add("notes", cleanup.as_slice());
        },
        |page| {
            page.list(&kept, "run", |page, run| {
                run_words::done(page, "kept", &run.id, Some(run.figures.ran_at), &run.routine)
            });
            if !kept.is_empty() {
                page.say(format_args!(
                    "No sweep takes a run whose id is in the whitelist of {}",
                    file.display()
                ));
            }
            cleanup.iter().for_each(|note| page.say(note));
        },
    );
    Ok(Exit::Done.or_failed(!failed.is_empty()))
}
