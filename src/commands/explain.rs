//! `explain`: why one session stays or goes.

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::Invocation;
use super::context::Context;
use crate::model::evidence::Evidence;
use crate::model::run::{Ordinary, Run, Source};
use crate::plan::policy::{Policy, Settings};
use crate::plan::{Plan, Reason, Verdict};
use crate::runs::KnownRun;
use crate::runs::ids::Found;
use crate::runs::index::Index;
use crate::scan::{Detail, RunText};
use crate::sys::exit::Exit;
use crate::trash::contents::Entry;
use crate::ui::console::Console;
use crate::ui::page::Page;
use crate::ui::{policy_words, reasons, run_words, words};

const TO_SWEEP: &str = "sweep";
const IN_TRASH: &str = "trash";

#[derive(Args)]
pub struct ExplainArgs {
    /// A session's id, its id in the app, or the start of either
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    id: String,
    #[command(flatten)]
    policy: Settings,
}

pub fn run(invocation: &Invocation, args: &ExplainArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let rules = context.rules(&args.policy, &[])?;
    let scan = context.scan_for(&rules)?;
    let plan = context.plan(&scan, &rules)?;
    let trash = context.trash();
    let index = Index::read(&context.own(), &scan, &trash, Detail::Evidence);

    let explanation = match index.ids().find(&args.id)? {
        Found { in_place: Some(run), .. } => Explanation::of_run(run, &plan),
        Found { ordinary: Some(session), .. } => Explanation::of_ordinary(session),
        Found { trashed: Some(entry), .. } => Explanation::of_trashed(console, entry),
        Found { listed: Some(run), .. } => Explanation::of_purged(run),
        Found { .. } => bail!(
            "no session in {}, its trash or its history has an id that starts with \"{}\"",
            invocation.claude_dir.display(),
            args.id
        ),
    };
    console.emit(|json| json.add_fields_of(&explanation), |page| explanation.show(page));
    Ok(Exit::Done)
}

#[derive(Default, Serialize)]
struct Explanation {
    session_id: String,
    routine: Option<String>,
    source: Source,
    desktop_session_id: Option<String>,
    #[serde(serialize_with = "serialize_instant")]
    ran_at: Option<Timestamp>,
    summary: Option<String>,
    bucket: &'static str,
    verdict: String,
    rules: Vec<Rule>,
    policy: Option<Policy>,
    evidence: Vec<Clue>,
    /// What a sweep would take, or took.
    files: Vec<String>,
}

#[derive(Serialize)]
struct Rule {
    bucket: &'static str,
    reason: String,
}

#[derive(PartialEq, Serialize)]
struct Clue {
    file: String,
    line: Option<u64>,
    shows: &'static str,
}

fn clues(evidence: &[Evidence]) -> Vec<Clue> {
    let clue = |evidence: &Evidence| Clue {
        file: words::path(&evidence.file),
        line: evidence.line,
        shows: reasons::sign(evidence.sign),
    };
    let mut clues: Vec<_> = evidence.iter().map(clue).collect();
    // A list can name a run by several of its ids.
    clues.dedup();
    clues
}

fn serialize_instant<S: Serializer>(
    time: &Option<Timestamp>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    time.map(words::instant).serialize(serializer)
}

impl Explanation {
    fn of_run(run: &Run, plan: &Plan) -> Self {
        let facts = Explanation {
            session_id: run.id.clone(),
            routine: Some(run.routine.clone()),
            source: run.source,
            desktop_session_id: run.desktop_id.clone(),
            ran_at: Some(run.figures.ran_at),
            summary: RunText::of_run(run).summary(),
            evidence: clues(&run.evidence),
            files: run.files.iter().rev().map(|file| words::path(&file.path)).collect(),
            ..Explanation::default()
        };
        let Some((Verdict { reasons, .. }, policy)) = plan.verdict_on(run) else {
            let verdict = run_words::COWORK_LEFT_OUT.to_owned();
            return Explanation { bucket: "cowork", verdict, ..facts };
        };
        let rule = |reason: &Reason| Rule {
            bucket: reasons::bucket(reason.bucket()),
            reason: reasons::reason(reason),
        };
        let verdict = match (reasons.is_empty(), run.is_ghost()) {
            (true, true) => "The next sweep takes it: it is a row in the app with no transcript.",
            (true, false) => run_words::NO_RULE_KEEPS_IT,
            (false, _) => "It stays.",
        };
        Explanation {
            bucket: reasons.first().map_or(TO_SWEEP, |reason| reasons::bucket(reason.bucket())),
            verdict: verdict.to_owned(),
            rules: reasons.iter().map(rule).collect(),
            policy: Some(policy.clone()),
            ..facts
        }
    }

    fn of_ordinary(session: &Ordinary) -> Self {
        Explanation {
            session_id: session.ids[0].clone(),
            bucket: "ordinary",
            verdict: "It is not a routine's run, so no sweep ever takes it.".to_owned(),
            evidence: clues(&session.evidence),
            ..Explanation::default()
        }
    }

    fn of_trashed(console: &Console, entry: &Entry) -> Self {
        let swept = console.minute(entry.sweep.deleted_at);
        let place = run_words::part_of_trash(entry);
        let fate = run_words::fate(console, entry);
        Explanation {
            session_id: entry.run.session_id.clone(),
            routine: Some(entry.run.routine.clone()),
            source: entry.run.source(),
            ran_at: entry.ran_at(),
            summary: entry.text().summary(),
            bucket: IN_TRASH,
            verdict: format!(
                "It was swept on {swept}, and can be restored from the {place} {fate}."
            ),
            files: entry.files().rev().map(|(_, stored)| words::path(&stored)).collect(),
            ..Explanation::default()
        }
    }

    fn of_purged(run: &KnownRun) -> Self {
        Explanation {
            session_id: run.id().to_owned(),
            routine: Some(run.routine().to_owned()),
            source: run.source(),
            ran_at: Some(run.figures.ran_at),
            bucket: "gone",
            verdict: "It was swept, and has since been purged from the trash.".to_owned(),
            ..Explanation::default()
        }
    }

    fn show(&self, page: &mut Page) {
        let console = page.console;
        page.field("Session", &self.session_id);
        self.routine
            .iter()
            .for_each(|routine| page.field("Routine", words::routine(routine, self.source)));
        self.desktop_session_id.iter().for_each(|id| page.field("In the app", id));
        self.ran_at.iter().for_each(|&time| page.field("Ran", console.minute(time)));
        self.summary.iter().for_each(|summary| {
            page.field("Said", words::fit(summary, run_words::LONGEST_SUMMARY))
        });
        if console.is_terminal() {
            page.field("Verdict", &self.verdict);
        } else {
            page.field(
                "Verdict",
                format_args!("{} ({})", self.verdict.trim_end_matches('.'), self.bucket),
            );
        }
        self.policy
            .iter()
            .for_each(|policy| page.field("Policy", policy_words::whole_without_whitelist(policy)));

        show_section(page, "Rules that keep it", &self.rules, |page, Rule { bucket, reason }| {
            if console.is_terminal() {
                page.row(format_args!("  {}", reason.replacen("a person ", "you ", 1)));
            } else {
                page.row(format_args!("  {bucket}: {reason}"));
            }
        });
        let by_file: Vec<_> = self.evidence.chunk_by(|a, b| a.file == b.file).collect();
        show_section(page, "Evidence", &by_file, |page, clues| {
            page.row(format_args!("  {}", clues[0].file));
            for Clue { line, shows, .. } in *clues {
                let line = line.map(|line| format!("line {line}: ")).unwrap_or_default();
                page.row(format_args!("    {line}{shows}"));
            }
        });
        let title = if self.bucket == TO_SWEEP { "Files that would go" } else { "Its files" };
        show_section(page, title, &self.files, |page, file| page.row(format_args!("  {file}")));

        if self.bucket == IN_TRASH {
            page.blank();
            page.suggest(
                "To restore it",
                &console.command_with("restore", std::slice::from_ref(&self.session_id)),
            );
        }
    }
}

/// Adds these items under a title, if there are any. They are never folded.
fn show_section<T>(page: &mut Page, title: &str, items: &[T], show: impl Fn(&mut Page, &T)) {
    if !items.is_empty() {
        page.blank();
        page.heading(title);
        items.iter().for_each(|item| show(page, item));
    }
}
