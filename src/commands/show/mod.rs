//! `show`: what a run said, how it ended, and what will become of it. With filters, many runs.

mod text;

use std::cell::Cell;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use super::runs::{self, RunJson, RunsArgs};
use crate::plan::Plan;
use crate::runs::index::Index;
use crate::runs::{KnownRun, Location};
use crate::scan::{Conversation, Detail, Options, Role};
use crate::sys::exit::Exit;
use crate::ui::console::Console;
use crate::ui::findings::Findings;
use crate::ui::json::Lazy;
use crate::ui::words::{self, NO_RUNS};
use crate::ui::{notes, reasons, run_words};

#[derive(Args)]
pub struct ShowArgs {
    /// A run's id or the start of it, or a routine's name for its newest run
    #[arg(
        value_name = "ID|ROUTINE",
        value_parser = NonEmptyStringValueParser::new(),
        required_unless_present_any = ["routine", "since", "on", "failed", "grep", "latest"]
    )]
    run: Option<String>,
    #[command(flatten)]
    filters: RunsArgs,
}

pub fn run(invocation: &Invocation, args: &ShowArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let settings = args.filters.range.cowork.settings();
    let options = Options { detail: Detail::Usage, ..context.options_without_rules(&settings) };
    let scan = context.scan(&options)?;
    let trash = context.trash();
    let mut index = Index::read(&context.own(), &scan, &trash, Detail::Usage);
    // A report has to be readable with a bad config too. Only its fate is then unknown.
    let plan = context.rules(&settings, &[]).and_then(|rules| context.plan(&scan, &rules));

    let mut filter = args.filters.filter(&context, &index)?;
    let named = args.run.as_ref().map(|typed| keep_only_named(&context, &mut index, typed));
    let is_by_id = named.transpose()? == Some(Named::Run);

    let is_one_run = filter.is_empty();
    filter.only_latest |= is_one_run;
    let (selected, mut findings) = runs::select(&context, index, &filter);
    if is_by_id && is_one_run {
        // What may be missing among the other runs is beside the point.
        findings = Findings::default();
    }
    findings.warn_of_problems(console);
    let mut shown = selected.iter().map(|selected| Shown::read(console, &selected.run, &plan));

    if is_one_run && let Some(shown) = shown.next() {
        console.emit(
            |json| {
                json.add_fields_of(shown.json());
                findings.add_to_json(json, console);
            },
            |page| {
                text::show(page, &shown);
                findings.show(page);
            },
        );
        return Ok(findings.exit_of_reading().or_failed(shown.conversation.is_err()));
    }
    let is_any_unread = Cell::new(false);
    let shown = shown
        .inspect(|shown| is_any_unread.set(is_any_unread.get() || shown.conversation.is_err()));
    console.emit(
        |json| {
            json.add("runs", Lazy(shown.clone().map(|shown| serde_json::json!(shown.json()))));
            findings.add_to_json(json, console);
        },
        |page| {
            if selected.is_empty() {
                page.say(NO_RUNS);
            }
            for shown in shown.clone() {
                text::show(page, &shown);
                page.blank();
            }
            findings.show(page);
        },
    );
    Ok(findings.exit_of_reading().or_failed(is_any_unread.get()))
}

/// What the argument of `show` turned out to name.
#[derive(PartialEq)]
enum Named {
    Routine,
    Run,
}

/// Narrows the index to the runs of the routine with this name, or else to the run with this id.
fn keep_only_named(context: &Context, index: &mut Index, typed: &str) -> Result<Named> {
    let console = context.console;
    let meant =
        context.routines_meant(&[typed.to_owned()], index.runs.iter().map(KnownRun::routine))?;
    if index.runs.iter().any(|run| run.routine() == meant[0]) {
        index.runs.retain(|run| run.routine() == meant[0]);
        return Ok(Named::Routine);
    }
    let Some(id) = index.ids().find(typed)?.listed.map(|run| run.id().to_owned()) else {
        let routines = index.runs.iter().map(KnownRun::routine);
        let mut hints = notes::unknown_routines(&[typed.to_owned()], routines);
        hints.extend(notes::cowork_left_out(index));
        bail!(
            "no run has an id that starts with \"{typed}\"; {} lists them. {}",
            console.command("runs"),
            hints.join(" ")
        );
    };
    index.runs.retain(|run| run.id() == id);
    Ok(Named::Run)
}

/// All that is shown of one run.
struct Shown<'a> {
    run: &'a KnownRun<'a>,
    /// Empty for a run that has been purged.
    conversation: std::io::Result<Conversation>,
    /// Why it stays or when it goes, as a sentence.
    fate: String,
}

#[derive(Serialize)]
struct ShownJson<'a> {
    #[serde(flatten)]
    run: RunJson<'a>,
    answer: Option<String>,
    messages: Vec<MessageJson<'a>>,
    /// Whether `answer` and `messages` may lack text: it is past the limit, or cannot be read.
    truncated: bool,
    fate: &'a str,
}

#[derive(Serialize)]
struct MessageJson<'a> {
    role: &'static str,
    at: Option<String>,
    text: &'a str,
}

impl<'a> Shown<'a> {
    fn read(console: &Console, run: &'a KnownRun, plan: &Result<Plan>) -> Self {
        Shown { run, conversation: run.text().conversation(), fate: fate(console, run, plan) }
    }

    fn json(&self) -> ShownJson<'_> {
        let conversation = self.conversation.as_ref().ok();
        let passages = conversation.iter().flat_map(|conversation| &conversation.passages);
        let messages = passages.map(|passage| MessageJson {
            role: match passage.role {
                Role::Talk => "talk",
                Role::Report => "report",
                Role::Error => "error",
                Role::Reply => "reply",
                Role::FollowUp => "follow-up",
            },
            at: passage.time.map(words::instant),
            text: &passage.text,
        });
        ShownJson {
            run: RunJson::of(self.run, conversation.and_then(Conversation::summary)),
            answer: conversation.and_then(Conversation::answer),
            messages: messages.collect(),
            truncated: conversation.is_none_or(|conversation| conversation.is_cut),
            fate: &self.fate,
        }
    }
}

/// Why a run stays, or when it goes.
fn fate(console: &Console, run: &KnownRun, plan: &Result<Plan>) -> String {
    let in_place = match run.place {
        Location::InPlace(run) => run,
        Location::Trash(entry) => {
            let place = run_words::part_of_trash(entry);
            return format!("It is in the {place} {}.", run_words::fate(console, entry));
        }
        Location::Gone(_) => return "It is gone for good.".to_owned(),
    };
    match plan.as_ref().map(|plan| plan.verdict_on(in_place)) {
        Err(error) => format!("It stays, as no sweep can run: {error:#}"),
        Ok(None) => run_words::COWORK_LEFT_OUT.to_owned(),
        Ok(Some((verdict, _))) if verdict.sweeps() => run_words::NO_RULE_KEEPS_IT.to_owned(),
        Ok(Some((verdict, _))) => {
            let reasons: Vec<_> = verdict.reasons.iter().map(reasons::reason).collect();
            format!("It stays: {}.", reasons.join("; "))
        }
    }
}
