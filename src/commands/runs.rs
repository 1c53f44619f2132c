//! `runs`: lists runs, swept ones too. It plans nothing, and so works with a bad config.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use super::flags::{RangeArgs, values};
use crate::model::figures::Outcome;
use crate::model::run::Source;
use crate::model::usage::Tokens;
use crate::runs::filter::{Day, Filter};
use crate::runs::index::Index;
use crate::runs::search::{self, Match, Unsearched};
use crate::runs::{KnownRun, Location};
use crate::scan::{Detail, Options};
use crate::sys::exit::Exit;
use crate::ui::console::Console;
use crate::ui::findings::Findings;
use crate::ui::json::Lazy;
use crate::ui::page::Page;
use crate::ui::table::Column::{Left, Name, Prose};
use crate::ui::table::Table;
use crate::ui::words::{self, NO_RUNS};
use crate::ui::{notes, run_words};

#[derive(Args)]
pub struct RunsArgs {
    #[command(flatten)]
    pub range: RangeArgs,
    /// Only runs of this day: 2027-01-31, today, yesterday, tuesday
    #[arg(long, value_name = "DATE", value_parser = values::day)]
    pub on: Option<Day>,
    /// Only runs that did not finish
    #[arg(long)]
    pub failed: bool,
    /// Only runs in which this text was said, in any case
    #[arg(long, value_name = "TEXT")]
    pub grep: Option<String>,
    /// Only the newest run of each routine
    #[arg(long)]
    pub latest: bool,
}

impl RunsArgs {
    pub fn filter(&self, context: &Context, index: &Index) -> Result<Filter<'_>> {
        Ok(Filter {
            on: self.on,
            only_failed: self.failed,
            text: self.grep.as_deref(),
            only_latest: self.latest,
            ..self.range.filter(context, index)?
        })
    }
}

/// A run that has passed the filters.
pub struct Selected<'a> {
    pub run: KnownRun<'a>,
    /// The line that `--grep` found.
    found: Option<Box<Match>>,
}

impl Selected<'_> {
    /// The line that stands for the run in a list.
    fn said(&self) -> String {
        let found = self.found.as_ref().map(|found| found.line.clone());
        let error = || self.run.figures.error.as_deref().map(str::to_owned);
        found.or_else(|| run_words::summary(&self.run.text())).or_else(error).unwrap_or_default()
    }
}

pub fn run(invocation: &Invocation, args: &RunsArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let detail = if console.json { Detail::Usage } else { Detail::Evidence };
    let scan = context.scan(&Options {
        detail,
        ..context.options_without_rules(&args.range.cowork.settings())
    })?;
    let trash = context.trash();
    let index = Index::read(&context.own(), &scan, &trash, detail);
    let filter = args.filter(&context, &index)?;
    let (runs, findings) = select(&context, index, &filter);

    findings.warn_of_problems(console);
    console.emit(
        |json| {
            json.add("runs", Lazy(runs.iter().map(RunJson::of_selected)));
            findings.add_to_json(json, console);
        },
        |page| {
            if runs.is_empty() {
                page.say(NO_RUNS)
            } else if console.is_terminal() && (args.grep.is_some() || args.latest) {
                show_with_room(page, &runs)
            } else {
                show_table(page, &runs)
            }
            findings.show(page);
            if console.is_terminal() && !runs.is_empty() {
                let show = if args.range.cowork.include_cowork {
                    "show --include-cowork ID"
                } else {
                    "show ID"
                };
                page.suggest("To read one", &console.command(show));
            }
        },
    );
    Ok(findings.exit_of_reading())
}

/// The runs that pass the filter, newest first, and what may be missing among them.
pub fn select<'a>(
    context: &Context,
    index: Index<'a>,
    filter: &Filter,
) -> (Vec<Selected<'a>>, Findings) {
    let mut findings = findings(&index, filter);
    let now = context.local_now();
    let mut runs = index.runs;
    runs.retain(|run| filter.accepts(run, &now));
    // A fork has its parent's time, and comes after it.
    runs.sort_unstable_by(|a, b| {
        let key = |run: &KnownRun| (Reverse(run.figures.ran_at), run.is_fork());
        key(a).cmp(&key(b)).then_with(|| a.id().cmp(b.id()))
    });

    let mut selected: Vec<_> = match filter.text {
        None => runs.into_iter().map(|run| Selected { run, found: None }).collect(),
        Some(text) => {
            let (found, unsearched) = search::search(runs, text);
            findings.notes.extend(not_searched(&unsearched));
            let selected = |(run, found)| Selected { run, found: Some(Box::new(found)) };
            found.into_iter().map(selected).collect()
        }
    };
    if filter.only_latest {
        let mut seen = HashSet::new();
        selected
            .retain(|Selected { run, .. }| seen.insert((run.routine().to_owned(), run.source())));
    }
    (selected, findings)
}

/// What may be missing from the index, or wrong with the filter.
pub fn findings(index: &Index, filter: &Filter) -> Findings {
    let mut findings =
        Findings::of_problems(index.scan.problems.iter().chain(&index.trash.problems).cloned());
    findings.notes.extend(notes::history_not_read(index));
    findings.notes.extend(notes::cowork_left_out(index));
    let existing = index.runs.iter().map(KnownRun::routine);
    findings.notes.extend(notes::unknown_routines(&filter.routines, existing));
    findings
}

fn not_searched(unsearched: &Unsearched) -> Vec<String> {
    let causes = [
        (unsearched.purged, "purged run", ": what was said is gone"),
        (unsearched.unreadable, "run", ": the transcript cannot be read"),
        (unsearched.too_long, "run", " to the end: the text is over the limit"),
    ];
    let note = |(runs, noun, cause)| {
        (runs > 0).then(|| format!("{} could not be searched{cause}.", words::count(runs, noun)))
    };
    causes.into_iter().filter_map(note).collect()
}

fn show_table(page: &mut Page, runs: &[Selected]) {
    let console = page.console;
    let columns =
        [Left("ID"), Left("RAN"), Name("ROUTINE"), Left("OUTCOME"), Left("PLACE"), Prose("SAID")];
    Table::new("run", &columns).show(page, runs, |shown| {
        let said: Vec<_> = shown.par_iter().map(Selected::said).collect();
        let row = |(selected, said): (&Selected, String)| {
            cells(console, &selected.run).into_iter().chain([said]).collect()
        };
        shown.iter().zip(said).map(row).collect()
    });
}

/// Gives what each run said a row of its own, as a terminal has little room for it in the table.
fn show_with_room(page: &mut Page, runs: &[Selected]) {
    let room = page.console.width().unwrap_or(usize::MAX) - "  ".len();
    page.list(runs, "run", |page, selected| {
        page.heading(cells(page.console, &selected.run).join("  "));
        let line = selected.said();
        let start = selected.found.as_ref().map_or(0, |found| found.start);
        // A match far into a long line would be cut off.
        if words::width(&line) > room && words::width(&line[..start]) > room / 2 {
            let from = line.floor_char_boundary(start.saturating_sub(room / 3));
            page.clipped_row(format_args!("  ...{}", &line[from..]));
        } else {
            page.clipped_row(format_args!("  {line}"));
        }
    });
}

/// A run's id, time, routine, outcome and place.
fn cells(console: &Console, run: &KnownRun) -> [String; 5] {
    let outcome = run_words::outcome(Some(run.figures.outcome), run.is_live());
    let place = match run.place {
        Location::InPlace(_) if console.is_terminal() => "in place",
        Location::Trash(entry) => run_words::part_of_trash(entry),
        _ => place(run),
    };
    [
        run_words::id(console, run.id()).to_owned(),
        console.minute(run.figures.ran_at),
        words::routine(run.routine(), run.source()),
        if run.is_fork() { "fork" } else { outcome }.to_owned(),
        place.to_owned(),
    ]
}

/// A run in the JSON of `runs` and `show`.
#[derive(Serialize)]
pub struct RunJson<'a> {
    session_id: &'a str,
    routine: &'a str,
    source: Source,
    place: &'static str,
    archived: bool,
    ran_at: String,
    seconds: u64,
    outcome: Outcome,
    live: bool,
    error: Option<&'a str>,
    interrupted: bool,
    fork_of: Option<&'a str>,
    tokens: Tokens,
    cost_usd: Option<f64>,
    summary: Option<String>,
    /// The line that `--grep` found.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    found: Option<&'a str>,
}

impl<'a> RunJson<'a> {
    pub fn of(run: &'a KnownRun, summary: Option<String>) -> Self {
        let usage = run.figures.usage.as_deref();
        RunJson {
            session_id: run.id(),
            routine: run.routine(),
            source: run.source(),
            place: place(run),
            archived: run.is_archived(),
            ran_at: words::instant(run.figures.ran_at),
            seconds: run.figures.seconds(),
            outcome: run.figures.outcome,
            live: run.is_live(),
            error: run.figures.error.as_deref(),
            interrupted: run.figures.is_interrupted,
            fork_of: run.figures.fork_of.as_deref(),
            tokens: usage.map(|usage| usage.tokens()).unwrap_or_default(),
            cost_usd: usage.and_then(|usage| usage.cost_usd),
            summary,
            found: None,
        }
    }

    fn of_selected(Selected { run, found }: &'a Selected) -> Self {
        let found = found.as_ref().map(|found| &*found.line);
        RunJson { found, ..RunJson::of(run, run.text().summary()) }
    }
}

/// A run's place, as scripts know it.
fn place(run: &KnownRun) -> &'static str {
    match run.place {
        Location::InPlace(_) => "kept",
        Location::Trash(_) => "trash",
        Location::Gone(_) => "gone",
    }
}
