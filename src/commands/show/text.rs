//! One run as `show` prints it: for reading on a terminal, and as Markdown anywhere else.

use anstyle::Style;

use super::Shown;
use crate::runs::{KnownRun, Location};
use crate::scan::{Conversation, Passage, Role, TEXT_LIMIT};
use crate::ui::page::Page;
use crate::ui::words::{self, count};
use crate::ui::{markdown, run_words};

pub(super) fn show(page: &mut Page, shown: &Shown) {
    show_figures(page, shown.run);
    page.blank();
    match (&shown.conversation, &shown.run.place) {
        (_, Location::Gone(_)) => page.say(
            "What it said was deleted with it. A longer --undo-days in policy set keeps that \
             longer.",
        ),
        (Err(error), _) => page.say(format_args!("Its transcript cannot be read: {error}.")),
        (Ok(conversation), _) => show_conversation(page, conversation),
    }

    page.blank();
    match page.console.width() {
        Some(width) => page.row("-".repeat(width)),
        None => ["---", ""].iter().for_each(|line| page.row(line)),
    }
    page.say(&shown.fate);
    if matches!(shown.run.place, Location::Trash(_)) {
        let restore = page.console.command_with("restore", &[shown.run.id().to_owned()]);
        page.suggest("To get it back", &restore);
    }
}

fn show_figures(page: &mut Page, run: &KnownRun) {
    let console = page.console;
    let figures = &run.figures;
    let routine = words::routine(run.routine(), run.source());
    let time = console.minute(figures.ran_at);

    let outcome = run_words::outcome(Some(figures.outcome), run.is_live());
    let cause = figures.error.as_deref().or(figures.is_interrupted.then_some("interrupted"));
    let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
    let usage = figures.usage.clone().unwrap_or_default();
    let cost = usage.cost_usd.map_or("cost not recorded".to_owned(), |usd| words::cost(Some(usd)));
    let mut fields = vec![
        ("Run", run.id().to_owned()),
        ("Outcome", format!("{outcome}{cause}, after {}", duration(figures.seconds()))),
        ("Used", format!("{} tokens, {cost}", words::tokens(usage.tokens().total()))),
    ];
    fields.extend(figures.fork_of.iter().map(|parent| ("Fork of", parent.to_string())));

    if console.is_terminal() {
        page.heading(format_args!("{routine}, {time}"));
        fields.iter().for_each(|(label, value)| page.field(label, value));
    } else {
        page.row(format_args!("# {routine}, {time}"));
        page.blank();
        fields.iter().for_each(|(label, value)| page.row(format_args!("- {label}: {value}")));
    }
}

/// Shows the passages in order. Those of one role in a row share a title.
fn show_conversation(page: &mut Page, conversation: &Conversation) {
    if conversation.passages.is_empty() {
        return page.say("It said nothing.");
    }
    for (number, section) in conversation.passages.chunk_by(|a, b| a.role == b.role).enumerate() {
        if number > 0 {
            page.blank();
        }
        show_title(page, &section[0]);
        for passage in section {
            page.blank();
            let style =
                if passage.role == Role::Talk { Style::new().dimmed() } else { Style::new() };
            markdown::show(page, &passage.text, style);
        }
    }
    if conversation.is_cut {
        page.blank();
        page.say(format_args!(
            "The rest is left out. Of one run, at most {0} MiB of closing answers and {0} MiB of \
             other text are shown.",
            TEXT_LIMIT >> 20
        ));
    }
}

fn show_title(page: &mut Page, passage: &Passage) {
    let title = match (passage.role, passage.time) {
        (Role::Talk, _) => "On the way".to_owned(),
        (Role::Report, _) => "Report".to_owned(),
        (Role::Error, _) => "Error".to_owned(),
        (Role::Reply, Some(time)) => format!("You, {}", page.console.minute(time)),
        (Role::Reply, None) => "You".to_owned(),
        (Role::FollowUp, _) => "Claude".to_owned(),
    };
    match page.console.width() {
        Some(width) => page.heading(format_args!("{:-<width$}", format!("-- {title} "))),
        None => page.row(format_args!("## {title}")),
    }
}

fn duration(seconds: u64) -> String {
    match seconds as usize {
        seconds @ ..120 => count(seconds, "second"),
        seconds @ ..7200 => count(seconds / 60, "minute"),
        seconds => count(seconds / 3600, "hour"),
    }
}
