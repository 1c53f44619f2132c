//! What a command has to point out besides its result, and where that goes.

use serde_json::json;

use super::console::Console;
use super::json::{Json, Lazy};
use super::page::Page;
use super::words::{self, count};
use super::{faults, notes};
use crate::job::fault::Fault;
use crate::job::plan_faults;
use crate::plan::Plan;
use crate::runs::failing::Failing;
use crate::scan::Scan;
use crate::sys::exit::Exit;
use crate::sys::files::Problem;
use crate::trash::NotDone;

/// Faults mean that sweeping does not work as it should. Notes are only worth reading.
#[derive(Default)]
pub struct Findings {
    /// The faults that the command has met itself. [`Findings::add`] adds one.
    faults: Vec<Fault>,
    /// The faults of the job and of past sweeps. They get one line, which points to `status`.
    pub job_faults: Vec<Fault>,
    /// These come first among the notes.
    pub failing: Vec<Failing>,
    pub notes: Vec<String>,
}

impl Findings {
    pub fn of_problems(problems: impl IntoIterator<Item = Problem>) -> Findings {
        let mut findings = Findings::default();
        findings.add_problems(problems);
        findings
    }

    /// All that a reader should know beside a plan.
    pub fn of_plan(scan: &Scan, plan: &Plan) -> Findings {
        let mut findings = Findings::of_problems(scan.problems.iter().cloned());
        findings.add(plan_faults::find(scan, plan));
        findings.notes = notes::of_plan(scan, plan);
        findings
    }

    /// Adds the faults and notes of a later step.
    pub fn append(&mut self, later: Findings) {
        self.add(later.faults);
        self.notes.extend(later.notes);
    }

    pub fn add(&mut self, faults: impl IntoIterator<Item = Fault>) {
        for fault in faults {
            match fault {
                Fault::Unreadable(problems) => self.add_problems(problems),
                fault => self.faults.push(fault),
            }
        }
    }

    /// Adds files that cannot be read. One fault stands for all of them.
    pub fn add_problems(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for problem in problems {
            match self.faults.first_mut() {
                Some(Fault::Unreadable(all)) => all.push(problem),
                _ => self.faults.insert(0, Fault::Unreadable(vec![problem])),
            }
        }
    }

    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The faults but the one for unreadable files, which [`Findings::warn_of_problems`] names.
    pub fn other_faults(&self) -> &[Fault] {
        &self.faults[usize::from(!problems_in(&self.faults).is_empty())..]
    }

    /// The exit code of a command that only reads. It has failed if it could not read a file.
    pub fn exit_of_reading(&self) -> Exit {
        Exit::Done.or_failed(!problems_in(&self.faults).is_empty())
    }

    pub fn note_sentences(&self, console: &Console) -> Vec<String> {
        let failing = self.failing.iter().map(|failing| notes::failing(console, failing));
        failing.chain(self.notes.iter().cloned()).collect()
    }

    /// The first of the job's faults, and where to find its fix.
    pub fn job_faults_in_a_line(&self, console: &Console) -> Option<String> {
        let cause = |fault| words::fit(&faults::cause(fault), 120);
        let status = console.command("status");
        match &self.job_faults[..] {
            [] => None,
            [only] => Some(format!("{} {status} has the fix.", cause(only))),
            [first, second] => {
                Some(format!("{} {} {status} has the fixes.", cause(first), cause(second)))
            }
            [first, others @ ..] => Some(format!(
                "{} {status} has the fix, and {}.",
                cause(first),
                count(others.len(), "more fault")
            )),
        }
    }

    /// Adds the fields `faults`, `notes` and `problems`.
    pub fn add_to_json(&self, json: &mut Json, console: &Console) {
        let all_faults = self.faults.iter().chain(&self.job_faults);
        let problems = problems_in(&self.faults).iter().chain(problems_in(&self.job_faults));
        json.add("faults", Lazy(all_faults.map(|fault| faults::sentence(console, fault))));
        json.add("notes", self.note_sentences(console));
        json.add("problems", Lazy(problems.map(Problem::to_string)));
    }

    /// Adds the field `failing`.
    pub fn add_failing_to_json(&self, json: &mut Json) {
        let row = |failing: &Failing| {
            json!({
            "routine": failing.routine,
            "source": failing.source,
            "since": words::instant(failing.since),
            "runs": failing.runs,
            "hung": failing.is_hung,
                "error": failing.error,
            })
        };
        json.add("failing", Lazy(self.failing.iter().map(row)));
    }

    /// Adds the faults and then the notes to a page.
    pub fn show(&self, page: &mut Page) {
        let console = page.console;
        let mut sentences: Vec<_> =
            self.other_faults().iter().map(|fault| faults::sentence(console, fault)).collect();
        sentences.extend(self.job_faults_in_a_line(console));
        page.list(&sentences, "fault", |page, sentence| page.fault(sentence));
        self.show_notes(page);
    }

    pub fn show_notes(&self, page: &mut Page) {
        page.list(&self.note_sentences(page.console), "note", |page, note| page.say(note));
    }

    /// Names the files that cannot be read, on stderr.
    pub fn warn_of_problems(&self, console: &Console) {
        let problems = problems_in(&self.faults);
        let shown = if console.is_brief() && problems.len() > 2 { 1 } else { problems.len() };
        problems[..shown]
            .iter()
            .for_each(|problem| console.warn(format_args!("warning: {problem}")));
        if shown < problems.len() {
            let hidden = count(problems.len() - shown, "more file");
            console.warn(format_args!("warning: and {hidden} (-v shows all)"));
        }
    }
}

fn problems_in(faults: &[Fault]) -> &[Problem] {
    match faults.first() {
        Some(Fault::Unreadable(problems)) => problems,
        _ => &[],
    }
}

/// Names runs that were not swept, restored or purged as planned, on stderr.
pub fn warn_of_not_done<'a>(
    console: &Console,
    verb: &str,
    runs: impl IntoIterator<Item = &'a NotDone>,
) {
    for NotDone { session_id, reason } in runs {
        console.warn(format_args!("{verb} {session_id}: {reason}"));
    }
}
