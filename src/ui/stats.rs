//! `stats`.

use std::cmp::Reverse;
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;

use super::console::Console;
use super::findings::{self, FindingsJson};
use super::words::{self, count, number};
use super::{fold, table};
use crate::job::diagnose::Finding;
use crate::model::run::Source;
use crate::model::usage::Tokens;
use crate::runs::totals::{self, Totals};
use crate::runs::{KnownRun, export};

const STRIP_DAYS: i32 = 30;
const FOLDED_ROUTINES: usize = 15;

#[derive(Serialize)]
struct RoutineJson<'a> {
    routine: &'a str,
    source: Source,
    runs: usize,
    failed: usize,
    tokens: Tokens,
    cost_usd: Option<f64>,
    runs_with_cost: usize,
    /// Those of the last 30 that have a run.
    days: Vec<DayJson>,
}

#[derive(Serialize)]
struct DayJson {
    date: Date,
    runs: usize,
    failed: usize,
}

pub fn show(console: &Console, runs: &[KnownRun], findings: &[Finding]) {
    #[derive(Serialize)]
    struct Document<'a> {
        routines: Vec<RoutineJson<'a>>,
        #[serde(flatten)]
        findings: FindingsJson,
    }
    let first_day = console.local(console.now()).date().saturating_sub((STRIP_DAYS - 1).days());
    let mut routines = Vec::from_iter(totals::by_routine(runs, &console.zone()));
    routines.sort_by_key(|(_, totals)| Reverse(totals.tokens.total()));
    if console.json {
        let routines = routines.iter().map(|((routine, source), totals)| RoutineJson {
            routine,
            source: *source,
            runs: totals.runs,
            failed: totals.failed,
            tokens: totals.tokens,
            cost_usd: totals.cost_usd,
            runs_with_cost: totals.runs_with_cost,
            days: totals
                .days
                .range(first_day..)
                .map(|(&date, &(runs, failed))| DayJson { date, runs, failed })
                .collect(),
        });
        console.document(&Document {
            routines: routines.collect(),
            findings: FindingsJson::of(console, findings),
        });
    } else if runs.is_empty() {
        console.say(words::NO_RUNS);
    } else {
        let all = Totals::of(runs.iter(), &console.zone());
        let shown = fold::shown(console, &routines, FOLDED_ROUTINES);
        let mut rows: Vec<_> = shown
            .iter()
            .map(|((name, source), totals)| row(words::routine(name, *source), totals, first_day))
            .collect();
        if routines.len() > 1 {
            rows.push(row("(all)".to_owned(), &all, first_day));
        }
        table::show(
            console,
            &["ROUTINE", "RUNS", "FAILED", "TOKENS", "COST", "LAST 30 DAYS"],
            1..5,
            rows,
        );
        fold::more(console, routines.len() - shown.len(), "routine");
        console.blank();
        console.say(
            "Each mark is a day, today last:  . no run   - fine   x a failure   X most failed",
        );
        let since = all.days.keys().next().unwrap_or(&first_day);
        console.say(format_args!(
            "These runs go back to {since}. The cost is Claude Code's own figure, and is \
             known for {} of {}.",
            number(all.runs_with_cost),
            count(all.runs, "run")
        ));
    }
    findings::all_notes_and_problems(console, findings);
}

fn row(name: String, totals: &Totals, first_day: Date) -> Vec<String> {
    let mark = |day| match totals.days.get(&day) {
        None => '.',
        Some((_, 0)) => '-',
        Some(&(runs, failed)) if 2 * failed > runs => 'X',
        Some(_) => 'x',
    };
    let strip = first_day.series(1.day()).take(STRIP_DAYS as usize).map(mark).collect();
    vec![
        name,
        number(totals.runs),
        number(totals.failed),
        words::tokens(totals.tokens.total()),
        words::cost(totals.cost_usd),
        strip,
    ]
}

pub fn exported(
    console: &Console,
    runs: &[KnownRun],
    claude_dir: &Path,
    folder: &Path,
    findings: &[Finding],
) {
    #[derive(Serialize)]
    struct Document {
        file: String,
        runs: usize,
        tokens: Tokens,
        #[serde(flatten)]
        findings: FindingsJson,
    }
    let file = words::path(&export::file_in(folder));
    let tokens = Totals::of(runs.iter(), &console.zone()).tokens;
    console.say(format_args!(
        "Wrote the usage of {} ({} tokens) to {file}",
        count(runs.len(), "swept run"),
        words::tokens(tokens.total())
    ));
    console.document(&Document {
        file,
        runs: runs.len(),
        tokens,
        findings: FindingsJson::of(console, findings),
    });
    console.say("Export again after each sweep or restore. To count them, run ccusage with:");
    console.row(format_args!(
        "  CLAUDE_CONFIG_DIR={}",
        crate::sys::quote::posix(&format!("{},{}", claude_dir.display(), folder.display()))
    ));
    findings::all_notes_and_problems(console, findings);
}
