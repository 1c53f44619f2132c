//! The notes that several commands share. A note is a sentence or two that is worth reading, and
//! changes no exit code. One that only a single command gives is in that command's file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::console::Console;
use super::reasons;
use super::words::{self, count, number};
use crate::model::evidence::{Evidence, Meaning, Sign};
use crate::model::run::{Ordinary, Run, Source};
use crate::plan::policy::Settings;
use crate::plan::setting::SETTINGS;
use crate::plan::unmatched::{self, UnmatchedName};
use crate::plan::{Bucket, Plan, Routine, Verdict};
use crate::runs::failing::Failing;
use crate::runs::index::Index;
use crate::scan::Scan;
use crate::scan::app::Sighting;
use crate::scan::cleanup::expiry::{self, WARNING_DAYS};
use crate::scan::cleanup::settings::{Layer, Layers};
use crate::scan::cowork::pile::{self, Pile};
use crate::scan::desktop::ScannedDataDir;
use crate::scan::folders::Folders;
use crate::sys::suggest::did_you_mean;
use crate::trash::purge::Purged;
use crate::trash::restore::Recovered;

/// Whoever restores this many runs is more likely undoing a sweep than rescuing them.
pub const MANY_RESTORED: usize = 5;

pub const CLOCK_JUMPED: &str = "The clock is more than 30 days past the last sweep. In case it is \
                                wrong, sweeps purge nothing by it for 20 hours. To free the disk \
                                now, use trash --empty.";

/// The notes beside a plan: likely mistakes, doubts, and what is left alone.
pub fn of_plan(scan: &Scan, plan: &Plan) -> Vec<String> {
    let mut notes = unknown_names(scan, plan);
    notes.extend(held_back(plan));
    notes.extend(scan.data_dirs.iter().filter_map(foreign_data_dir));
    if let Some(example) = scan.ordinary_with(Sign::DamagedStart).next() {
        let transcripts = count(scan.ordinary_with(Sign::DamagedStart).count(), "transcript");
        let why = reasons::sign(example.sign);
        notes.push(format!("{transcripts} left alone: {why}. See {}", example.file.display()));
    }
    notes
}

/// Points out the names in the flags and the config that have no effect.
pub fn unknown_names(scan: &Scan, plan: &Plan) -> Vec<String> {
    let existing = scan.runs.iter().map(|run| &*run.routine);
    let mut notes = unknown_routines(&plan.rules.routines, existing.clone());
    for (section, entry) in unmatched::misplaced(plan) {
        notes.push(format!(
            "The whitelist entry \"{}\" protects nothing, as its section \"{}\" is for other \
             routines. Move it to the top level.",
            words::name(entry),
            words::name(section)
        ));
    }
    // One that holds a routine back is a fault. With `--routine`, the others are beside the point.
    if plan.rules.routines.is_empty() {
        for name in plan.unmatched.iter().filter(|name| !name.holds_back_any_of(plan)) {
            notes.push(matches_no_routine(name) + &did_you_mean(&name.text, existing.clone()));
        }
    }
    notes
}

/// Points out those of the routines that were asked for which do not exist.
pub fn unknown_routines<'a>(
    asked_for: &[String],
    existing: impl Iterator<Item = &'a str> + Clone,
) -> Vec<String> {
    let unknown =
        asked_for.iter().filter(|name| !existing.clone().any(|existing| existing == *name));
    unknown
        .map(|name| {
            format!("No routine is named \"{name}\".{}", did_you_mean(name, existing.clone()))
        })
        .collect()
}

/// Says which of these settings have no effect on the routines that they are for, and what wins.
pub fn without_effect(
    plan: &Plan,
    settings: &Settings,
    is_for: impl Fn(&Routine) -> bool,
) -> Vec<String> {
    let mut notes = Vec::new();
    for setting in SETTINGS {
        let Some(wanted) = (setting.get)(settings) else { continue };
        let mut by_winner: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for routine in plan.routines.iter().filter(|routine| is_for(routine)) {
            let in_force = (setting.in_force)(&routine.policy);
            if in_force == wanted {
                continue;
            }
            let sections = routine.sections.iter().map(|&index| &plan.rules.sections[index]);
            let winner = match sections
                .clone()
                .find(|(_, section)| (setting.get)(section) == Some(in_force))
            {
                Some((name, _)) => {
                    format!("the section \"{}\" wins, with {in_force}", words::name(name))
                }
                None => format!("the config's top level wins, with {in_force}"),
            };
            by_winner.entry(winner).or_default().push(words::routine(routine.name, routine.source));
        }
        for (winner, routines) in by_winner {
            notes.push(format!(
                "--{} has no effect on {}: {winner}.",
                setting.flag,
                words::some_of(&routines, "routine")
            ));
        }
    }
    notes
}

/// Says so if many runs stay only because they were restored, as after a whole sweep was undone.
pub fn kept_as_restored(plan: &Plan) -> Option<String> {
    let is_only_restored =
        |verdict: &&Verdict| verdict.reasons.len() == 1 && verdict.has(Bucket::Restored);
    let runs = plan.kept().filter(is_only_restored).count();
    (runs >= MANY_RESTORED).then(|| {
        format!(
            "{} stay only because you restored them. To sweep them all, whenever they were \
             restored, add --include-restored.",
            count(runs, "run")
        )
    })
}

/// Says in a line that Claude Code is about to delete conversations, while nobody has chosen a
/// period for that. It opens nothing in a project.
pub fn conversations_expiring(console: &Console, folders: &Folders, scan: &Scan) -> Option<String> {
    let layers = Layers::read(folders, None);
    if layers.period().layer != Layer::Default {
        return None;
    }
    let expiring = expiry::expiring(std::iter::empty(), &scan.ordinary, &layers, console.now());
    (!expiring.is_empty()).then(|| {
        format!(
            "Claude Code is about to delete {}: see {}",
            count(expiring.len(), "conversation"),
            console.command("retention")
        )
    })
}

pub(super) fn matches_no_routine(name: &UnmatchedName) -> String {
    let place = match name.place {
        unmatched::Place::Whitelist => "whitelist entry",
        unmatched::Place::Section => "config's section",
    };
    format!("The {place} \"{}\" matches no routine.", words::name(&name.text))
}

/// One note for each cause of doubt that is the first reason to keep some run.
fn held_back(plan: &Plan) -> Vec<String> {
    let mut by_cause = BTreeMap::new();
    // A missing data dir is a fault.
    let doubts =
        plan.kept().filter_map(Verdict::doubt).filter(|doubt| doubt.sign != Sign::NoDataDir);
    for evidence in doubts {
        let (runs, _) =
            by_cause.entry((evidence.sign, evidence.shared_file())).or_insert((0, evidence));
        *runs += 1;
    }
    let note = |(runs, evidence): (usize, &Evidence)| {
        format!(
            "{} held back: {}. {}",
            count(runs, "run"),
            reasons::cause(evidence),
            way_out_of_doubt(evidence.sign)
        )
    };
    by_cause.into_values().map(note).collect()
}

/// What a person can do about runs that this sign holds back.
pub fn way_out_of_doubt(sign: Sign) -> &'static str {
    match (sign, sign.meaning()) {
        (Sign::UnreadableFile, _) => "They stay until it can be read; status says what to do.",
        (Sign::ProjectsUnlisted, _) => "Make that folder readable, or remove the link.",
        (Sign::TranscriptsElsewhere, _) => "Use the --claude-dir that the app uses.",
        (Sign::HalfMoved, _) => "The next sweep --yes or restore puts that right.",
        (Sign::SyncCopy, _) => {
            "explain names the copy; compare it with the original, and move it away."
        }
        (_, Meaning::Engaged) => {
            "If that was not you, check such a run with explain, and look for a newer \
             routine-sweeper."
        }
        (_, Meaning::Unlinked) => "To sweep such runs anyway, add --include-unlinked.",
        (_, Meaning::Damaged) => "To sweep such runs anyway, add --include-unreadable.",
        _ => "Check such runs with explain, and delete them in the app.",
    }
}

fn foreign_data_dir(data_dir: &ScannedDataDir) -> Option<String> {
    let records = data_dir.rows + data_dir.cowork_rows;
    (!data_dir.ours && records > 0).then(|| {
        format!(
            "The app's records in {} ({}) belong to another Claude folder, so they only protect: \
             none is removed. If they are this folder's, name that data dir with --desktop-dir.",
            data_dir.path.display(),
            count(records, "record"),
        )
    })
}

pub fn failing(console: &Console, failing: &Failing) -> String {
    let routine = words::routine(&failing.routine, failing.source);
    let since = console.minute(failing.since);
    if failing.is_hung {
        format!("Hung: {routine} has a run with no answer since {since}.")
    } else {
        let cause = failing.error.as_deref().or(failing.is_cut_off.then_some("cut off"));
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        format!("Failing: {routine} since {since}, {} in a row{cause}.", count(failing.runs, "run"))
    }
}

/// Warns that Claude Code's own cleanup is about to delete these sessions, if there are any.
pub fn cleanup(
    console: &Console,
    layers: &Layers,
    conversations: usize,
    runs: usize,
) -> Option<String> {
    (conversations + runs > 0).then(|| {
        format!(
            "Claude Code's own {}-day cleanup (cleanupPeriodDays) will delete {} within \
             {WARNING_DAYS} days, for good. See {}.",
            number(layers.period().days as usize),
            words::counts(&[(conversations, "conversation"), (runs, "protected run")]),
            console.command("retention"),
        )
    })
}

/// Like [`cleanup`], for those of these sessions that are about to expire.
pub fn cleanup_of<'a>(
    console: &Console,
    layers: &Layers,
    runs: impl Iterator<Item = &'a Run>,
    ordinary: &'a [Ordinary],
) -> Option<String> {
    let expiring = expiry::expiring(runs, ordinary, layers, console.now());
    let runs = expiring.iter().filter(|expiring| expiring.run.is_some()).count();
    cleanup(console, layers, expiring.len() - runs, runs)
}

pub fn cowork_left_alone(pile: Pile) -> Option<String> {
    (pile.runs > 0).then(|| {
        format!(
            "Cowork has {} ({}), left alone. To sweep those too, add --include-cowork.",
            count(pile.runs, "scheduled run"),
            words::size(pile.bytes)
        )
    })
}

/// Says that a list or a total lacks Cowork's runs, if there are any.
pub fn cowork_left_out(index: &Index) -> Option<String> {
    let has_swept = || index.runs.iter().any(|run| run.source() == Source::Cowork);
    let note = if index.scan.has_cowork {
        return None;
    } else if has_swept() {
        "Of Cowork's runs, only those that were swept are here. For the others, add \
         --include-cowork."
    } else if pile::has_any(index.scan) {
        "Cowork's runs are left out. To read those too, add --include-cowork."
    } else {
        return None;
    };
    Some(note.to_owned())
}

pub fn forced(app: &Sighting) -> String {
    format!(
        "The desktop app is running ({}), so with --force the rows of swept runs may come back as \
         \"Session not found on disk\". A sweep with the app closed clears those.",
        words::sighting(app)
    )
}

pub fn history_not_read(index: &Index) -> Option<String> {
    let problem = index.history_problem.as_ref()?;
    Some(format!(
        "Some purged runs are missing here, because of {}: {}.",
        problem.path.display(),
        problem.cause
    ))
}

pub fn history_not_written(purged: &Purged) -> Option<String> {
    let error = purged.history_error.as_ref()?;
    Some(format!("The purged runs are missing from the history: {error}."))
}

pub fn put_back(recovered: &Recovered) -> Option<String> {
    let runs = count(recovered.runs, "run");
    (recovered.runs > 0)
        .then(|| format!("Put back {runs} that an interruption had left half-moved."))
}

pub fn strays(paths: &[PathBuf]) -> Option<String> {
    let paths: Vec<_> = paths.iter().map(|path| words::path(path)).collect();
    let some = words::some_of(&paths, "file");
    (!paths.is_empty()).then(|| {
        format!("The trash holds something that no sweep put there, which is left alone: {some}")
    })
}
