//! `stats`: what each routine adds up to, and the export of that for usage tools.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use jiff::Span;
use jiff::civil::Date;
use serde::Serialize;
use serde_json::json;

use super::Invocation;
use super::context::Context;
use super::flags::RangeArgs;
use crate::model::layout::PROJECTS;
use crate::model::run::Source;
use crate::runs::index::Index;
use crate::runs::totals::{self, Totals};
use crate::runs::{KnownRun, export};
use crate::scan::{Detail, Options};
use crate::sys::exit::Exit;
use crate::sys::{files, quote, user_files};
use crate::ui::findings::Findings;
use crate::ui::json::Lazy;
use crate::ui::page::Page;
use crate::ui::table::Column::{Left, Name, Right};
use crate::ui::table::Table;
use crate::ui::words::{self, NO_RUNS, count, number};

const STRIP_DAYS: i32 = 30;

#[derive(Args)]
pub struct StatsArgs {
    #[command(flatten)]
    pub range: RangeArgs,
    /// Write the usage of all swept runs into this folder, for tools such as ccusage
    #[arg(long, value_name = "DIR", conflicts_with_all = ["routine", "since"])]
    pub export_usage: Option<PathBuf>,
}

pub fn run(invocation: &Invocation, args: &StatsArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let scan = context.scan(&Options {
        detail: Detail::Usage,
        ..context.options_without_rules(&args.range.cowork.settings())
    })?;
    let trash = context.trash();
    let index = Index::read(&context.own(), &scan, &trash, Detail::Usage);
    let (filter, now) = (args.range.filter(&context, &index)?, context.local_now());
    let findings = super::runs::findings(&index, &filter);
    let mut runs = index.runs;
    runs.retain(|run| filter.accepts(run, &now));

    findings.warn_of_problems(context.console);
    match &args.export_usage {
        None => show_totals(&context, &runs, &findings),
        Some(folder) => export_usage(&context, folder, &runs, &findings)?,
    }
    Ok(findings.exit_of_reading())
}

fn show_totals(context: &Context, runs: &[KnownRun], findings: &Findings) {
    let console = context.console;
    let first_day = context.local_now().date().saturating_sub(Span::new().days(STRIP_DAYS - 1));
    let mut routines = Vec::from_iter(totals::by_routine(runs, &console.zone()));
    routines.sort_by_key(|(_, totals)| Reverse(totals.tokens.total()));

    console.emit(
        |json| {
            let rows = routines
                .iter()
                .map(|((name, source), totals)| routine_json(name, *source, totals, first_day));
            json.add("routines", Lazy(rows));
            findings.add_to_json(json, console);
        },
        |page| {
            if runs.is_empty() {
                page.say(NO_RUNS)
            } else {
                show_table(page, &routines, &Totals::of(runs.iter(), &console.zone()), first_day)
            }
            findings.show(page);
        },
    );
}

fn routine_json(routine: &str, source: Source, totals: &Totals, first_day: Date) -> impl Serialize {
    let day = |(date, (runs, failed)): (&Date, &(usize, usize))| json!({"date": date, "runs": runs, "failed": failed});
    json!({
    "routine": routine,
    "source": source,
    "runs": totals.runs,
    "failed": totals.failed,
    "tokens": totals.tokens,
    "cost_usd": totals.cost_usd,
    "runs_with_cost": totals.runs_with_cost,
    "days": totals.days.range(first_day..).map(day).collect::<Vec<_>>(),
    })
}

fn show_table(
    page: &mut Page,
    routines: &[((&str, Source), Totals)],
    all: &Totals,
    first_day: Date,
) {
    let columns = [
        Name("ROUTINE"),
        Right("RUNS"),
        Right("FAILED"),
        Right("TOKENS"),
        Right("COST"),
        Left("LAST 30 DAYS"),
    ];
    Table::new("routine", &columns)
        .with_totals((routines.len() > 1).then(|| row("(all)".to_owned(), all, first_day)))
        .show(page, routines, |shown| {
            shown
                .iter()
                .map(|((name, source), totals)| {
                    row(words::routine(name, *source), totals, first_day)
                })
                .collect()
        });
    page.blank();
    page.say("Each mark is a day, today last:  . no run   - fine   x a failure   X most failed");
    page.say(format_args!(
        "These runs go back to {}. The cost is Claude Code's own figure, and is known for {} of \
         {}.",
        all.days.keys().next().unwrap_or(&first_day),
        number(all.runs_with_cost),
        count(all.runs, "run")
    ));
}

fn row(name: String, totals: &Totals, first_day: Date) -> Vec<String> {
    let mark = |day| match totals.days.get(&day) {
        None => '.',
        Some((_, 0)) => '-',
        Some(&(runs, failed)) if 2 * failed > runs => 'X',
        Some(_) => 'x',
    };
    let strip = first_day.series(Span::new().days(1)).take(STRIP_DAYS as usize).map(mark).collect();
    vec![
        name,
        number(totals.runs),
        number(totals.failed),
        words::tokens(totals.tokens.total()),
        words::cost(totals.cost_usd),
        strip,
    ]
}

fn export_usage(
    context: &Context,
    folder: &Path,
    runs: &[KnownRun],
    findings: &Findings,
) -> Result<()> {
    let console = context.console;
    let folder = std::path::absolute(context.folders.environment.expand_home(folder))?;
    refuse_among_transcripts(context, &folder)?;
    let path = export::file_in(&folder);
    user_files::replace(&path, |file| {
        export::carry_over(&path, runs, file)?;
        export::write(runs, file)
    })?;

    let exported = Totals::of(runs.iter().filter(|run| export::includes(run)), &console.zone());
    console.emit(
        |json| {
            json.add("file", words::path(&path));
            json.add("runs", exported.runs);
            json.add("tokens", exported.tokens);
            findings.add_to_json(json, console);
        },
        |page| {
            page.say(format_args!(
                "Wrote the usage of {} ({} tokens) to {}",
                count(exported.runs, "swept run"),
                words::tokens(exported.tokens.total()),
                path.display()
            ));
            page.say("Export again after each sweep or restore. To count them, run ccusage with:");
            let both = format!("{},{}", context.folders.claude.display(), folder.display());
            page.row(format_args!("  CLAUDE_CONFIG_DIR={}", quote::posix(&both)));
            findings.show(page);
        },
    );
    Ok(())
}

/// Fails for a folder among the transcripts, where Claude Code would take the export for a
/// session and clean it up.
fn refuse_among_transcripts(context: &Context, folder: &Path) -> Result<()> {
    let projects = files::real_path(&context.folders.claude.join(PROJECTS));
    if export::file_in(folder)
        .ancestors()
        .any(|parent| files::real_path(parent).starts_with(&projects))
    {
        return Err(Exit::Usage.because(format!(
            "the export would land in {}; name a folder of its own",
            projects.display()
        )));
    }
    Ok(())
}
