//! `trash`.

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use super::tidy;
use crate::exit::Exit;
use crate::report::{self, words};
use crate::state::trash;

pub fn run(context: &Context, empty: bool, yes: bool) -> Result<Exit> {
    let console = context.console;
    let own = context.folders()?.own();
    if yes && own.trash().exists() {
        return empty_it(context);
    }
    let trash = trash::read(&own);
    let more =
        if empty { json!({ "dry_run": !yes, "purged": [], "failed": [] }) } else { json!({}) };
    console.document(&report::trash::document(&trash, more));
    if !console.json {
        report::trash::list(console, &trash);
    }
    let contents = report::trash::contents(&trash);
    if trash.restorable().next().is_none() {
        console.say(if trash.problems.is_empty() {
            "The trash is empty."
        } else {
            "Nothing in the trash can be read."
        });
    } else if empty {
        console.say(format_args!(
            "This was a dry run. Emptying the trash deletes {contents} for good."
        ));
        console.suggest("To empty it", &context.command("trash --empty --yes", &[]));
    } else {
        console.say(format_args!("{contents} can be restored."));
        console.suggest("To undo the latest sweep", &context.command("restore --last", &[]));
    }
    report::sweep::problems(console, &trash.problems);
    Ok(Exit::Done.or_failed(!trash.problems.is_empty()))
}

fn empty_it(context: &Context) -> Result<Exit> {
    let (console, lock) = (context.console, context.lock()?);
    let mut trash = trash::read(&context.own());
    let purged = tidy::purge(context, &lock, &mut trash, |_| true);

    let more = json!({ "dry_run": false, "purged": purged.ids, "failed": purged.failed });
    console.document(&report::trash::document(&trash, more));
    report::sweep::setbacks(console, "failed", &purged.failed);
    report::sweep::problems(console, &trash.problems);
    let runs = words::count(purged.ids.len(), "run");
    console.say(format_args!("Deleted {runs} for good, freeing {}.", words::size(purged.bytes)));
    let half_moved = trash.entries.iter().filter(|entry| entry.stage.is_half_moved()).count();
    if half_moved > 0 {
        let runs = words::count(half_moved, "half-moved run");
        console
            .say(format_args!("Spared {runs}, which the next sweep --yes or restore puts back."));
    }
    Ok(Exit::Done.or_failed(!purged.failed.is_empty() || !trash.problems.is_empty()))
}
