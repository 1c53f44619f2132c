//! `runs` and `show`.

use serde::Serialize;

use super::console::Console;
use super::escape::escape;
use super::findings::{self, FindingsJson};
use super::fold;
use super::run_line::{self, SummaryOf};
use super::words::{self, Lazy, count};
use crate::job::diagnose::Finding;
use crate::model::run::{Outcome, Source};
use crate::model::usage::Tokens;
use crate::runs::{KnownRun, Place};
use crate::scan::closing::first_line;

const FOLDED_RUNS: usize = 19;
/// Leaves room for what a run said.
const WIDEST_ROUTINE: usize = 16;

#[derive(Serialize)]
struct RunJson<'a> {
    session_id: &'a str,
    routine: &'a str,
    source: Source,
    place: &'static str,
    ran_at: String,
    seconds: u64,
    outcome: Outcome,
    live: bool,
    error: Option<&'a str>,
    tokens: Tokens,
    cost_usd: Option<f64>,
    summary: Option<String>,
}

impl<'a> RunJson<'a> {
    fn of(run: &'a KnownRun, summary: Option<String>) -> Self {
        let usage = run.figures.usage.as_deref();
        RunJson {
            session_id: &run.id,
            routine: &run.routine,
            source: run.source,
            place: place(run),
            ran_at: words::instant(run.figures.ran_at),
            seconds: run.figures.seconds(),
            outcome: run.figures.outcome,
            live: run.is_live,
            error: run.figures.error.as_deref(),
            tokens: usage.map(|usage| usage.tokens()).unwrap_or_default(),
            cost_usd: usage.and_then(|usage| usage.cost_usd),
            summary,
        }
    }
}

fn place(run: &KnownRun) -> &'static str {
    match run.place {
        Place::Kept => "kept",
        Place::Trash { .. } => "trash",
        Place::Gone => "gone",
    }
}

pub fn list(
    console: &Console,
    runs: &[KnownRun],
    summary_of: SummaryOf,
    findings: &[Finding],
    show_command: &str,
) {
    #[derive(Serialize)]
    struct Document<Rows> {
        runs: Rows,
        #[serde(flatten)]
        findings: FindingsJson,
    }
    let rows =
        runs.iter().map(|run| RunJson::of(run, run.transcript.as_deref().and_then(summary_of)));
    console.document(&Document { runs: Lazy(rows), findings: FindingsJson::of(console, findings) });
    if runs.is_empty() {
        console.say(words::NO_RUNS);
    } else if !console.json {
        table(console, runs, summary_of);
    }
    findings::all_notes_and_problems(console, findings);
    if console.is_terminal() && !runs.is_empty() {
        console.suggest("To read one", &console.command(show_command));
    }
}

fn table(console: &Console, runs: &[KnownRun], summary_of: SummaryOf) {
    let shown = fold::shown(console, runs, FOLDED_RUNS);
    let widest = if console.is_terminal() { WIDEST_ROUTINE } else { usize::MAX };
    let name = |run: &KnownRun| {
        words::fit_name(&escape(&words::routine(&run.routine, run.source)), widest)
    };
    let id_width = shown.iter().map(|run| run_line::id(console, &run.id).len()).fold(2, usize::max);
    let name_width =
        shown.iter().map(|run| words::width(&name(run))).fold("ROUTINE".len(), usize::max);
    let line = |[id, time, name, outcome, place, said]: [&str; 6]| {
        let padding = " ".repeat(name_width - words::width(name));
        format!("{id:id_width$}  {time:16}  {name}{padding}  {outcome:7}  {place:5}  {said}")
    };
    console.heading(line(["ID", "RAN", "ROUTINE", "OUTCOME", "PLACE", "SAID"]));
    for (run, summary) in
        shown.iter().zip(run_line::summaries(shown, |run| run.transcript.clone(), summary_of))
    {
        let outcome = run_line::outcome(Some(run.figures.outcome), run.is_live);
        let said = if summary.is_empty() {
            run.figures.error.as_deref().unwrap_or_default()
        } else {
            &summary
        };
        console.clipped_row(line([
            run_line::id(console, &run.id),
            &console.minute(run.figures.ran_at),
            &name(run),
            outcome,
            place(run),
            said,
        ]));
    }
    fold::more(console, runs.len() - shown.len(), "run");
}

pub fn show(console: &Console, run: &KnownRun, answer: Option<&str>) {
    #[derive(Serialize)]
    struct Document<'a> {
        #[serde(flatten)]
        run: &'a RunJson<'a>,
        answer: Option<&'a str>,
    }
    let row = RunJson::of(run, answer.and_then(first_line));
    console.document(&Document { run: &row, answer });
    console
        .field("Run", format_args!("{} of {}", run.id, words::routine(&run.routine, run.source)));
    console.field(
        "Ran",
        format_args!("{}, for {}", console.minute(run.figures.ran_at), duration(row.seconds)),
    );
    let error = row.error.map(|kind| format!(" ({kind})")).unwrap_or_default();
    console.field(
        "Outcome",
        format_args!("{}{error}", run_line::outcome(Some(row.outcome), run.is_live)),
    );
    let cost = row.cost_usd.map_or("cost not recorded".to_owned(), |usd| words::cost(Some(usd)));
    console.field("Used", format_args!("{} tokens, {cost}", words::tokens(row.tokens.total())));
    console.field(
        "Place",
        match run.place {
            Place::Kept => "kept".to_owned(),
            Place::Trash { expires_at: Some(time) } => {
                format!("in the trash until {}", console.minute(time))
            }
            Place::Trash { expires_at: None } => "in the trash, with no expiry".to_owned(),
            Place::Gone => "gone for good".to_owned(),
        },
    );
    console.blank();
    match answer {
        Some(answer) => answer.lines().for_each(|line| console.say(line.replace('\t', "    "))),
        None if run.place == Place::Gone => console.say(
            "The history keeps no words. To keep what runs say for longer, raise --undo-days \
             with policy set.",
        ),
        None => console.say("It has no closing answer."),
    }
    if matches!(run.place, Place::Trash { .. }) {
        console.blank();
        let restore = console.command_with("restore", std::slice::from_ref(&run.id));
        console.suggest("To get it back", &restore);
    }
}

fn duration(seconds: u64) -> String {
    match seconds as usize {
        seconds @ ..120 => count(seconds, "second"),
        seconds @ ..7200 => count(seconds / 60, "minute"),
        seconds => count(seconds / 3600, "hour"),
    }
}
