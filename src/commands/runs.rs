//! `runs`: lists runs, swept ones too. It plans nothing, and so works with a bad config.

use std::cmp::Reverse;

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
use crate::runs::{KnownRun, Location};
use crate::scan::{Detail, Options, closing};
use crate::sys::exit::Exit;
use crate::trash::contents;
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
    /// Only runs of this day: 2027-01-31, today, yesterday
    #[arg(long, value_name = "DATE", value_parser = values::day)]
    pub on: Option<Day>,
    /// Only runs that did not finish
    #[arg(long)]
    pub failed: bool,
    /// Only runs whose closing answer has this text, in any case
    #[arg(long, value_name = "TEXT")]
    pub grep: Option<String>,
}

impl RunsArgs {
    pub fn filter(&self) -> Filter<'_> {
        Filter {
            on: self.on,
            only_failed: self.failed,
            text: self.grep.as_deref(),
            ..self.range.filter()
        }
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
    let trash = contents::read(&context.own());
    let index = Index::read(&context.own(), &scan, &trash, detail);
    let (mut runs, findings) = select(&context, index, &args.filter());
    runs.sort_unstable_by(|a, b| {
        (Reverse(a.figures.ran_at), a.id()).cmp(&(Reverse(b.figures.ran_at), b.id()))
    });

    findings.warn_of_problems(console);
    console.emit(
        |json| {
            let summary = |run: &KnownRun| closing::summary(&run.transcript_path()?);
            json.add("runs", Lazy(runs.iter().map(|run| RunJson::of(run, summary(run)))));
            findings.add_to_json(json, console);
        },
        |page| {
            if runs.is_empty() {
                page.say(NO_RUNS)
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

/// The runs that the filter accepts, and what may be missing among them.
pub fn select<'a>(
    context: &Context,
    index: Index<'a>,
    filter: &Filter,
) -> (Vec<KnownRun<'a>>, Findings) {
    let mut findings =
        Findings::of_problems(index.scan.problems.iter().chain(&index.trash.problems).cloned());
    findings.notes.extend(notes::history_not_read(&index));
    if !index.scan.has_cowork && index.runs.iter().any(|run| run.source() == Source::Cowork) {
        findings.notes.push("Of Cowork's runs, only those that were swept are here. For the others, add --include-cowork.".to_owned());
    }
    let existing = index.runs.iter().map(KnownRun::routine);
    findings.notes.extend(notes::unknown_routines(filter.routines, existing));

    let now = context.local_now();
    (index.runs.into_par_iter().filter(|run| filter.accepts(run, &now)).collect(), findings)
}

fn show_table(page: &mut Page, runs: &[KnownRun]) {
    let console = page.console;
    let row = |(run, summary): (&KnownRun, String)| {
        vec![
            run_words::id(console, run.id()).to_owned(),
            console.minute(run.figures.ran_at),
            words::routine(run.routine(), run.source()),
            run_words::outcome(Some(run.figures.outcome), run.is_live()).to_owned(),
            place(run).to_owned(),
            if summary.is_empty() {
                run.figures.error.as_deref().unwrap_or_default().to_owned()
            } else {
                summary
            },
        ]
    };
    let columns =
        [Left("ID"), Left("RAN"), Name("ROUTINE"), Left("OUTCOME"), Left("PLACE"), Prose("SAID")];
    Table::new("run", &columns).show(page, runs, |shown| {
        shown.iter().zip(run_words::summaries(shown, KnownRun::transcript_path)).map(row).collect()
    });
}

/// A run in the JSON of `runs` and `show`.
#[derive(Serialize)]
pub struct RunJson<'a> {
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
    pub fn of(run: &'a KnownRun, summary: Option<String>) -> Self {
        let usage = run.figures.usage.as_deref();
        RunJson {
            session_id: run.id(),
            routine: run.routine(),
            source: run.source(),
            place: place(run),
            ran_at: words::instant(run.figures.ran_at),
            seconds: run.figures.seconds(),
            outcome: run.figures.outcome,
            live: run.is_live(),
            error: run.figures.error.as_deref(),
            tokens: usage.map(|usage| usage.tokens()).unwrap_or_default(),
            cost_usd: usage.and_then(|usage| usage.cost_usd),
            summary,
        }
    }
}

fn place(run: &KnownRun) -> &'static str {
    match run.place {
        Location::InPlace(_) => "kept",
        Location::Trash(_) => "trash",
        Location::Gone(_) => "gone",
    }
}
