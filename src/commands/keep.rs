//! `keep`.

use anyhow::Result;

use super::checkup;
use super::context::Context;
use super::setup::Setup;
use crate::config::edit::{self, Edit};
use crate::config::{self};
use crate::plan::policy::Settings;
use crate::runs::ids::Ids;
use crate::sys::exit::Exit;
use crate::sys::{files, user_files};
use crate::trash::{NotDone, contents};
use crate::ui;

pub fn run(context: &Context, typed_ids: &[String], flags: &Settings) -> Result<Exit> {
    context.folders()?;
    // A sweep that is under way has read the old whitelist.
    let _lock = context.lock()?;
    let setup = Setup::read(context, flags, &[])?;
    let (scan, _) = setup.scan(context)?;
    let by_id = Ids::new(scan.runs.iter().map(|run| (run.ids(), run)));
    let mut kept = Vec::new();
    let mut failed = Vec::new();
    for typed in typed_ids {
        match by_id.find(typed)? {
            Some(run) => kept.push(run),
            None => failed.push(NotDone::new(typed, why_not_in_place(context, typed))),
        }
    }
    let file = config::path(&context.claude_dir);
    if !kept.is_empty() {
        let settings = Settings {
            whitelist: kept.iter().map(|run| run.id.clone()).collect(),
            ..Settings::default()
        };
        let text = edit::apply(files::read(&file)?.as_deref(), None, &Edit::Set(&settings))?;
        user_files::replace(&file, |file| file.write_all(text.as_bytes()))?;
    }
    let settings = checkup::all_settings(&setup, &scan);
    let cleanup = checkup::client_cleanup(&settings, kept.iter().copied(), &[], context.now());
    ui::policy::kept(context.console, &file, &kept, &failed, cleanup.as_slice());
    Ok(Exit::Done.or_failed(!failed.is_empty()))
}

fn why_not_in_place(context: &Context, typed: &str) -> String {
    if contents::find(&context.own(), typed).is_empty() {
        format!("no run in place has that id; {} lists them", context.console.command("runs"))
    } else {
        "it is in the trash; restore brings it back, and keeps it".to_owned()
    }
}
