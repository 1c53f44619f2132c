//! `show`: what one run said, and how it ended.

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::Invocation;
use super::context::Context;
use super::flags::CoworkArg;
use super::runs::RunJson;
use crate::runs::index::Index;
use crate::runs::{KnownRun, Location};
use crate::scan::{Detail, Options, closing};
use crate::sys::exit::Exit;
use crate::trash::contents;
use crate::ui::page::Page;
use crate::ui::run_words;
use crate::ui::words::{self, count};

#[derive(Args)]
pub struct ShowArgs {
    /// A run's id, or the start of it
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    id: String,
    #[command(flatten)]
    cowork: CoworkArg,
}

pub fn run(invocation: &Invocation, args: &ShowArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let scan = context.scan(&Options {
        detail: Detail::Usage,
        ..context.options_without_rules(&args.cowork.settings())
    })?;
    let trash = contents::read(&context.own());
    let index = Index::read(&context.own(), &scan, &trash, Detail::Usage);
    let Some(run) = index.ids().find(&args.id)?.listed else {
        bail!(
            "no run has an id that starts with \"{}\"; {} lists them",
            args.id,
            console.command("runs")
        );
    };

    let answer = run.transcript_path().as_deref().and_then(closing::closing_answer);
    console.emit(
        |json| {
            json.add_fields_of(RunJson::of(run, answer.as_deref().and_then(closing::first_line)));
            json.add("answer", &answer);
        },
        |page| {
            show_figures(page, run);
            page.blank();
            show_answer(page, run, answer.as_deref());
        },
    );
    Ok(Exit::Done)
}

fn show_figures(page: &mut Page, run: &KnownRun) {
    let console = page.console;
    let figures = &run.figures;
    page.field(
        "Run",
        format_args!("{} of {}", run.id(), words::routine(run.routine(), run.source())),
    );
    page.field(
        "Ran",
        format_args!("{}, for {}", console.minute(figures.ran_at), duration(figures.seconds())),
    );
    let error = figures.error.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
    page.field(
        "Outcome",
        format_args!("{}{error}", run_words::outcome(Some(figures.outcome), run.is_live())),
    );
    let usage = figures.usage.clone().unwrap_or_default();
    let cost = usage.cost_usd.map_or("cost not recorded".to_owned(), |usd| words::cost(Some(usd)));
    page.field("Used", format_args!("{} tokens, {cost}", words::tokens(usage.tokens().total())));
    match run.place {
        Location::InPlace(_) => page.field("Place", "kept"),
        Location::Trash(entry) => {
            page.field("Place", format_args!("in the trash {}", run_words::fate(console, entry)))
        }
        Location::Gone(_) => page.field("Place", "gone for good"),
    }
}

fn show_answer(page: &mut Page, run: &KnownRun, answer: Option<&str>) {
    match (answer, &run.place) {
(Some(answer), _) => answer.lines().for_each(|line| page.say(line.replace('\t', "    "))),
(None, Location::Gone(_)) => page.say("The history keeps no words. To keep what runs say for longer, raise --undo-days with policy set."),
(None, _) => page.say("It has no closing answer."),
}
    if matches!(run.place, Location::Trash(_)) {
        page.blank();
        page.suggest(
            "To get it back",
            &page.console.command_with("restore", &[run.id().to_owned()]),
        );
    }
}

fn duration(seconds: u64) -> String {
    match seconds as usize {
        seconds @ ..120 => count(seconds, "second"),
        seconds @ ..7200 => count(seconds / 60, "minute"),
        seconds => count(seconds / 3600, "hour"),
    }
}
