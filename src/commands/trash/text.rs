//! `trash` as text.

use super::TrashArgs;
use crate::trash::contents::{Entry, Trash};
use crate::trash::purge::Purged;
use crate::ui::page::Page;
use crate::ui::run_words;
use crate::ui::table::Column::{Left, Name, Prose, Right};
use crate::ui::table::Table;
use crate::ui::words::{self, count, number, runs_and_size};

/// Lists what is there, and with `--empty` says what would go.
pub fn contents(page: &mut Page, trash: &Trash, args: &TrashArgs) {
    let console = page.console;
    let entries: Vec<_> = trash.restorable().collect();
    if entries.is_empty() {
        return say_empty(page, trash, args);
    }
    let is_alike = |a: &&Entry, b: &&Entry| {
        (a.sweep.number, &a.run.routine, a.run.source(), a.stage)
            == (b.sweep.number, &b.run.routine, b.run.source(), b.stage)
    };
    let groups: Vec<_> = entries.chunk_by(is_alike).collect();
    if console.is_brief() && args.runs.ids.is_empty() {
        show_groups(page, &groups)
    } else {
        groups.iter().for_each(|group| show_runs(page, group))
    }
    page.blank();

    if args.empty {
        return preview_emptying(page, &entries, args);
    }
    let (archived, trashed): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.is_archived());
    let places = [(trashed, "the trash"), (archived, "the archive")]
        .into_iter()
        .filter(|(entries, _)| !entries.is_empty());
    let places: Vec<_> =
        places.map(|(entries, place)| format!("{} in {place}", runs_in(&entries))).collect();
    page.say(format_args!(
        "{} can be restored. The runs command finds one by its date or text.",
        places.join(" and ")
    ));
    page.suggest("To undo the latest of these sweeps", &console.command("restore --last"));
}

fn say_empty(page: &mut Page, trash: &Trash, args: &TrashArgs) {
    if !trash.problems.is_empty() {
        page.say("Nothing in the trash can be read.");
    } else if args.runs.is_empty() {
        page.say("The trash is empty.");
    }
}

fn preview_emptying(page: &mut Page, entries: &[&Entry], args: &TrashArgs) {
    let console = page.console;
    let taken: Vec<_> =
        entries.iter().copied().filter(|entry| args.purge().takes(entry, console.now())).collect();
    let archived: Vec<_> = taken.iter().copied().filter(|entry| entry.is_archived()).collect();
    let of_archive = if archived.is_empty() {
        String::new()
    } else {
        format!(", including {} in the archive", runs_in(&archived))
    };
    page.say(format_args!(
        "This was a dry run. Emptying the trash deletes {} for good{of_archive}.",
        runs_in(&taken)
    ));
    if let Some(last) = taken.iter().filter_map(|entry| entry.expires_at()).max() {
        page.say(format_args!(
            "Left alone, the last of them would stay until {}.",
            console.minute(last)
        ));
    }
    say_archive_is_spared(page, entries.iter().copied(), args);
    if !taken.is_empty() {
        let empty = if args.include_archived {
            "trash --empty --include-archived --yes"
        } else {
            "trash --empty --yes"
        };
        page.suggest("To empty it", &console.command_with(empty, &args.runs.to_arguments()));
    }
}

fn say_archive_is_spared<'a>(
    page: &mut Page,
    entries: impl Iterator<Item = &'a Entry>,
    args: &TrashArgs,
) {
    let archived: Vec<_> = entries.filter(|entry| entry.is_archived()).collect();
    if !archived.is_empty() && !args.include_archived {
        page.say(format_args!(
            "The archive keeps {}. To delete those too, add --include-archived.",
            runs_in(&archived)
        ));
    }
}

/// Says what was deleted. `trash` is what is left.
pub fn emptied(page: &mut Page, trash: &Trash, purged: &Purged, args: &TrashArgs) {
    if purged.ids.is_empty() && trash.entries.is_empty() && trash.problems.is_empty() {
        return say_empty(page, trash, args);
    }
    let runs = count(purged.ids.len(), "run");
    page.say(format_args!("Deleted {runs} for good, freeing {}.", words::size(purged.bytes)));
    say_archive_is_spared(page, trash.restorable(), args);
    let half_moved = trash.entries.iter().filter(|entry| entry.stage.is_half_moved()).count();
    if half_moved > 0 {
        let runs = count(half_moved, "half-moved run");
        page.say(format_args!("Spared {runs}, which the next sweep --yes or restore puts back."));
    }
}

/// A first screen has one row for each routine of each sweep.
fn show_groups(page: &mut Page, groups: &[&[&Entry]]) {
    let console = page.console;
    let row = |group: &&[&Entry]| {
        vec![
            console.minute(group[0].sweep.deleted_at),
            words::routine(&group[0].run.routine, group[0].run.source()),
            number(group.len()),
            words::size(group.iter().map(|entry| entry.run.bytes).fold(0, u64::saturating_add)),
            run_words::part_of_trash(group[0]).to_owned(),
            group[0].expires_at().map_or("restored".to_owned(), |time| console.day(time)),
        ]
    };
    let columns =
        [Left("SWEPT"), Name("ROUTINE"), Right("RUNS"), Right("DISK"), Left("IN"), Left("UNTIL")];
    Table::new("row", &columns).show(page, groups, |shown| shown.iter().map(row).collect());
}

/// Lists the runs that one sweep took of one routine.
fn show_runs(page: &mut Page, group: &[&Entry]) {
    let console = page.console;
    let first = group[0];
    page.heading(format_args!(
        "Swept {}: {} of {}, in the {} {}",
        console.minute(first.sweep.deleted_at),
        runs_in(group),
        words::routine(&first.run.routine, first.run.source()),
        run_words::part_of_trash(first),
        run_words::fate(console, first)
    ));
    let row = |(entry, said): (&&Entry, String)| {
        // 0.2.0 recorded neither when a run ran nor how it ended.
        let outcome = entry.run.ran_at.map(|_| run_words::outcome(entry.run.outcome, false));
        vec![
            run_words::id(console, &entry.run.session_id).to_owned(),
            entry.ran_at().map(|time| console.minute(time)).unwrap_or_default(),
            words::size(entry.run.bytes),
            outcome.unwrap_or_default().to_owned(),
            said,
        ]
    };
    Table::new("run", &[Left(""), Left(""), Right(""), Left(""), Prose("")]).indented(4).show(
        page,
        group,
        |shown| {
            shown.iter().zip(run_words::summaries(shown, |entry| entry.text())).map(row).collect()
        },
    );
}

fn runs_in(entries: &[&Entry]) -> String {
    runs_and_size(entries.iter().map(|entry| entry.run.bytes))
}
