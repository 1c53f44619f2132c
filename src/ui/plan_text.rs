//! A plan as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::console::Console;
use super::page::Page;
use super::table::Column::{Left, Name, Prose, Right};
use super::table::{Row, Table};
use super::words::{self, number, runs_and_size};
use super::{policy_words, reasons, run_words};
use crate::model::evidence::Meaning;
use crate::model::run::RunKind;
use crate::plan::{Bucket, Plan, Routine, Verdict};
use crate::scan::RunText;

const TO_SWEEP_COLUMN: usize = 2;

/// Adds the table of routines, the one with the most runs first.
pub fn routines(page: &mut Page, plan: &Plan) {
    let console = page.console;
    let columns = [
        Name("ROUTINE"),
        Right("RUNS"),
        Right("TO SWEEP"),
        Right("PROTECTED"),
        Right("FAILED"),
        Right("DISK"),
        Left("LAST RUN"),
    ];
    let mut routines: Vec<_> = plan.routines.iter().collect();
    routines.sort_by_key(|routine| Reverse(routine.verdicts.len()));
    let row = |routine: &&Routine| {
        let mut row =
            totals(console, words::routine(routine.name, routine.source), routine.verdicts.iter());
        if routine.whitelisted_by.is_some() {
            row[TO_SWEEP_COLUMN] = "never".to_owned();
        }
        row
    };
    Table::new("routine", &columns)
        .with_totals(
            (routines.len() > 1).then(|| totals(console, "(all)".to_owned(), plan.verdicts())),
        )
        .show(page, &routines, |shown| shown.iter().map(row).collect());
}

fn totals<'a>(
    console: &Console,
    name: String,
    verdicts: impl Iterator<Item = &'a Verdict<'a>> + Clone,
) -> Vec<String> {
    let runs = verdicts.clone().map(|verdict| verdict.run);
    let all = runs.clone().count();
    let due = verdicts.filter(|verdict| verdict.sweeps()).count();
    vec![
        name,
        number(all),
        number(due),
        number(all - due),
        number(runs.clone().filter(|run| run.failed()).count()),
        words::size(runs.clone().map(|run| run.bytes).sum()),
        runs.map(|run| run.figures.ran_at)
            .max()
            .map_or("-".to_owned(), |time| console.minute(time)),
    ]
}

/// Says how the policies differ from the defaults.
pub fn policies(page: &mut Page, plan: &Plan) {
    let general = policy_words::changes(&plan.rules.general());
    let special: Vec<_> = plan
        .routines
        .iter()
        .filter(|routine| policy_words::changes_for(routine) != general)
        .collect();
    if special.is_empty() {
        page.say(format_args!("Policy: {general}."));
    } else if special.len() < plan.routines.len() {
        page.say(format_args!("Policy for routines not named below: {general}."));
    }
    page.list(&special, "routine", |page, routine| policy_of(page, routine));
}

pub fn policy_of(page: &mut Page, routine: &Routine) {
    let name = words::routine(routine.name, routine.source);
    page.say(format_args!("Policy for {name}: {}.", policy_words::changes_for(routine)));
}

/// Lists the runs to sweep, and then the protected ones. A first screen only counts them.
pub fn runs(page: &mut Page, plan: &Plan) {
    let by_bucket = count_by_bucket(page.console, plan);
    if page.console.is_brief() {
        let hint = if plan.due().next().is_some() { "; -v lists every run" } else { "" };
        page.heading(format_args!("To sweep: {}{hint}", due(plan)));
        if !by_bucket.is_empty() {
            page.say(format_args!("Protected: {by_bucket}"));
        }
        return;
    }

    page.heading(format_args!("To sweep: {}", due(plan)));
    list(page, plan, |verdict| verdict.sweeps());
    page.blank();
    page.heading(format_args!(
        "Protected: {}",
        runs_and_size(plan.kept_runs().map(|run| run.bytes))
    ));
    if !by_bucket.is_empty() {
        let label = if page.console.is_terminal() { "Of those" } else { "By bucket" };
        page.say(format_args!("{label}: {by_bucket}"));
    }
    list(page, plan, |verdict| !verdict.sweeps());
    page.blank();
}

/// "12 runs (1.2 MB), including 2 that are only rows in the app"
pub fn due(plan: &Plan) -> String {
    let all = runs_and_size(plan.due().map(|(run, _)| run.bytes));
    match plan.due().filter(|(run, _)| run.is_ghost()).count() {
        _ if plan.due().next().is_none() => "nothing".to_owned(),
        0 => all,
        1 => format!("{all}, including 1 that is only a row in the app"),
        ghosts => format!("{all}, including {} that are only rows in the app", number(ghosts)),
    }
}

/// "10 newest, 1 pinned"
fn count_by_bucket(console: &Console, plan: &Plan) -> String {
    let mut counts = BTreeMap::new();
    for verdict in plan.kept() {
        *counts.entry(verdict.reasons[0].bucket()).or_insert(0) += 1;
    }
    let counted = |(bucket, runs)| format!("{} {}", number(runs), bucket_name(console, bucket));
    counts.into_iter().map(counted).collect::<Vec<_>>().join(", ")
}

fn bucket_name(console: &Console, bucket: Bucket) -> &'static str {
    if console.is_terminal() { reasons::plainly(bucket) } else { reasons::bucket(bucket) }
}

/// Lists the wanted runs, under the name of each routine.
fn list(page: &mut Page, plan: &Plan, is_wanted: fn(&&Verdict) -> bool) {
    let console = page.console;
    let columns = [Left(""), Left(""), Left(""), Left(""), Prose("")];
    for routine in &plan.routines {
        let verdicts: Vec<_> = routine.verdicts.iter().filter(is_wanted).collect();
        if !verdicts.is_empty() {
            page.row(format_args!("  {}", words::routine(routine.name, routine.source)));
        }
        Table::new("run", &columns).indented(4).show(page, &verdicts, |shown| {
            let summaries = run_words::summaries(shown, |verdict| RunText::of_run(verdict.run));
            shown.iter().zip(summaries).map(|(verdict, said)| row(console, verdict, said)).collect()
        });
    }
}

fn row(console: &Console, Verdict { run, reasons }: &Verdict, said: String) -> Row {
    let bucket_or_size = match reasons.first() {
        Some(reason) => bucket_name(console, reason.bucket()).to_owned(),
        None if run.is_ghost() => String::new(),
        None => words::size(run.bytes),
    };
    let outcome = match run.kind {
        RunKind::Transcribed => {
            run_words::outcome(Some(run.figures.outcome), run.shows(Meaning::Live))
        }
        RunKind::Ghost => run_words::outcome(None, false),
        RunKind::Away => "-",
    };
    let id = run_words::id(console, &run.id).to_owned();
    vec![id, console.minute(run.figures.ran_at), bucket_or_size, outcome.to_owned(), said]
}
