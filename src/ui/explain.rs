//! Why one session stays or goes.

use jiff::Timestamp;
use serde::Serialize;

use super::console::Console;
use super::{reasons, words};
use crate::model::evidence::Evidence;
use crate::model::run::{Ordinary, Source};
use crate::plan::policy::Policy;
use crate::plan::{Reason, Verdict};
use crate::trash::contents::Entry;

const IN_TRASH: &str = "trash";

#[derive(Default, Serialize)]
pub struct Explanation {
    session_id: String,
    routine: Option<String>,
    source: Source,
    desktop_session_id: Option<String>,
    #[serde(serialize_with = "words::serialize_instant")]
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

#[derive(Serialize)]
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
    evidence.iter().map(clue).collect()
}

impl Explanation {
    pub fn of_run(
        Verdict { run, reasons }: &Verdict,
        policy: &Policy,
        summary: Option<String>,
    ) -> Self {
        let rule = |reason: &Reason| Rule {
            bucket: reasons::bucket(reason.bucket()),
            reason: reasons::reason(reason),
        };
        let verdict = match (reasons.is_empty(), run.is_ghost()) {
            (true, true) => "The next sweep takes it: it is a row in the app with no transcript.",
            (true, false) => "The next sweep takes it: no rule keeps it.",
            (false, _) => "It stays.",
        };
        Explanation {
            session_id: run.id.clone(),
            routine: Some(run.routine.clone()),
            source: run.source,
            desktop_session_id: run.desktop_id.clone(),
            ran_at: Some(run.figures.ran_at),
            summary,
            bucket: reasons.first().map_or("sweep", |reason| reasons::bucket(reason.bucket())),
            verdict: verdict.to_owned(),
            rules: reasons.iter().map(rule).collect(),
            policy: Some(policy.clone()),
            evidence: clues(&run.evidence),
            files: run.files.iter().rev().map(|file| words::path(&file.path)).collect(),
        }
    }

    pub fn of_ordinary(session: &Ordinary) -> Self {
        Explanation {
            session_id: session.ids[0].clone(),
            bucket: "ordinary",
            verdict: "It is not a routine's run, so no sweep ever takes it.".to_owned(),
            evidence: clues(&session.evidence),
            ..Explanation::default()
        }
    }

    pub fn of_trashed(console: &Console, entry: &Entry, summary: Option<String>) -> Self {
        let swept = console.minute(entry.sweep.deleted_at);
        let fate = super::trash::fate(console, entry);
        Explanation {
            session_id: entry.run.session_id.clone(),
            routine: Some(entry.run.routine.clone()),
            source: entry.run.source(),
            ran_at: entry.ran_at(),
            summary,
            bucket: IN_TRASH,
            verdict: format!("It was swept on {swept}, and can be restored ({fate})."),
            files: entry.files().rev().map(|(_, stored)| words::path(&stored)).collect(),
            ..Explanation::default()
        }
    }

    pub fn show(&self, console: &Console) {
        console.document(self);
        console.field("Session", &self.session_id);
        self.routine
            .iter()
            .for_each(|routine| console.field("Routine", words::routine(routine, self.source)));
        self.desktop_session_id.iter().for_each(|id| console.field("In the app", id));
        self.ran_at.iter().for_each(|&time| console.field("Ran", console.minute(time)));
        self.summary.iter().for_each(|summary| console.field("Said", words::fit(summary, 200)));
        if console.is_terminal() {
            console.field("Verdict", &self.verdict);
        } else {
            console.field(
                "Verdict",
                format_args!("{} ({})", self.verdict.trim_end_matches('.'), self.bucket),
            );
        }
        self.policy.iter().for_each(|policy| console.field("Policy", reasons::policy(policy)));

        let section = |title: &str, is_empty: bool| {
            if !is_empty {
                console.blank();
                console.heading(title);
            }
        };
        section("Rules that keep it", self.rules.is_empty());
        for rule in &self.rules {
            if console.is_terminal() {
                console.row(format_args!("  {}", rule.reason.replacen("a person ", "you ", 1)));
            } else {
                console.row(format_args!("  {:16} {}", rule.bucket, rule.reason));
            }
        }
        section("Evidence", self.evidence.is_empty());
        for clues in self.evidence.chunk_by(|a, b| a.file == b.file) {
            console.row(format_args!("  {}", clues[0].file));
            for Clue { line, shows, .. } in clues {
                let line = line.map(|line| format!("line {line}: ")).unwrap_or_default();
                console.row(format_args!("    {line}{shows}"));
            }
        }
        let title = if self.bucket == "sweep" { "Files that would go" } else { "Its files" };
        section(title, self.files.is_empty());
        self.files.iter().for_each(|file| console.row(format_args!("  {file}")));
        if self.bucket == IN_TRASH {
            let restore = console.command_with("restore", std::slice::from_ref(&self.session_id));
            console.blank();
            console.suggest("To restore it", &restore);
        }
    }
}
