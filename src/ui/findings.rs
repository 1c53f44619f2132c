//! Where findings go: into JSON, onto the screen, to stderr, or into a notification.

use serde::Serialize;

use super::console::Console;
use super::escape::escape;
use super::invocation::PROGRAM;
pub use super::wording::sentence;
use super::words::{self, count};
use super::{fold, wording};
use crate::job::diagnose::{Finding, Weight};
use crate::model::run::Source;
use crate::trash::NotDone;

pub fn sentences(console: &Console, findings: &[Finding], weight: Weight) -> Vec<String> {
    findings
        .iter()
        .filter(|finding| finding.weight() == weight)
        .map(|finding| sentence(console, finding))
        .collect()
}

/// One sentence stands for all the files that cannot be read.
pub fn faults(console: &Console, findings: &[Finding]) -> Vec<String> {
    let mut faults = sentences(console, findings, Weight::Fault);
    let problems = sentences(console, findings, Weight::Problem);
    if let Some(first) = problems.first() {
        faults.push(format!(
            "{} cannot be read, which can hold runs back ({first}). Mend it, or move it away if \
             it is a leftover.",
            count(problems.len(), "file")
        ));
    }
    faults
}

/// For a command whose subject is not the job's health.
pub fn faults_in_a_line(console: &Console, faults: &[Finding]) -> Option<String> {
    let first = words::fit(&wording::of(console, faults.first()?).cause, 120);
    let others = match faults.len() - 1 {
        0 => String::new(),
        others => format!(", and {}", count(others, "more fault")),
    };
    Some(format!("{first} {} has the fix{others}.", console.command("status")))
}

/// Short enough for the corner of a screen. The job names even the usual Claude folder, which a
/// reader need not.
pub fn notification(console: &Console, finding: &Finding, is_usual_folder: bool) -> String {
    let cause = words::fit(&wording::of(console, finding).cause, 200);
    let command =
        |words| if is_usual_folder { format!("{PROGRAM} {words}") } else { console.command(words) };
    let text = match finding {
        Finding::PutOff { runs: 1, .. } => "1 run is waiting. Quit Claude for a moment.".to_owned(),
        Finding::PutOff { runs, .. } => {
            format!("{} are waiting. Quit Claude for a moment.", count(*runs, "run"))
        }
        Finding::Failing(_) => format!("{cause} See {}.", command("runs")),
        _ => format!("{cause} See {}.", command("status")),
    };
    escape(&text).into_owned()
}

/// The fields that findings add to a JSON document.
#[derive(Serialize)]
pub struct FindingsJson {
    faults: Vec<String>,
    notes: Vec<String>,
    problems: Vec<String>,
}

impl FindingsJson {
    pub fn of(console: &Console, findings: &[Finding]) -> Self {
        FindingsJson {
            faults: faults(console, findings),
            notes: sentences(console, findings, Weight::Note),
            problems: sentences(console, findings, Weight::Problem),
        }
    }
}

/// Prints as many of these faults as fit, and always the first.
pub fn show_faults(console: &Console, faults: &[String], lines_to_come: usize) {
    for (index, fault) in faults.iter().enumerate() {
        if index > 0 && !console.has_room_for(&format!("Fault: {fault}"), lines_to_come + 1) {
            return console.fault(format_args!(
                "and {} more (status --check shows all)",
                faults.len() - index
            ));
        }
        console.fault(fault);
    }
}

/// Failing routines first. A first screen has as many as fit, with so many lines still to come.
pub fn notes(console: &Console, findings: &[Finding], lines_to_come: usize) {
    let mut notes: Vec<_> =
        findings.iter().filter(|finding| finding.weight() == Weight::Note).collect();
    notes.sort_by_key(|note| {
        (!matches!(note, Finding::Failing(_)), !matches!(note, Finding::CoworkPile(_)))
    });
    for (index, note) in notes.iter().enumerate() {
        let text = sentence(console, note);
        let hidden = notes.len() - index;
        if !console.has_room_for(&text, lines_to_come + usize::from(hidden > 1)) {
            let failing =
                notes[index..].iter().filter(|note| matches!(note, Finding::Failing(_))).count();
            let what = words::counts(&[
                (failing, "more failing routine"),
                (hidden - failing, "more note"),
            ]);
            return console.row(format_args!("... and {what} (-v shows all)"));
        }
        console.say(text);
    }
}

/// For a command that need not fit one screen.
pub fn all_notes(console: &Console, findings: &[Finding]) {
    sentences(console, findings, Weight::Note).iter().for_each(|note| console.say(note));
}

pub fn all_notes_and_problems(console: &Console, findings: &[Finding]) {
    all_notes(console, findings);
    problems(console, findings);
}

pub fn all_faults_and_notes(console: &Console, findings: &[Finding]) {
    sentences(console, findings, Weight::Fault).iter().for_each(|fault| console.fault(fault));
    all_notes(console, findings);
}

#[derive(Serialize)]
pub struct FailingJson<'a> {
    routine: &'a str,
    source: Source,
    since: String,
    runs: usize,
    hung: bool,
}

pub fn failing_json(findings: &[Finding]) -> Vec<FailingJson<'_>> {
    let failing = findings.iter().filter_map(|finding| {
        if let Finding::Failing(failing) = finding { Some(failing) } else { None }
    });
    failing
        .map(|failing| FailingJson {
            routine: &failing.routine,
            source: failing.source,
            since: words::instant(failing.since),
            runs: failing.runs,
            hung: failing.is_hung,
        })
        .collect()
}

/// On stderr.
pub fn problems(console: &Console, findings: &[Finding]) {
    let problems = sentences(console, findings, Weight::Problem);
    let shown = fold::shown(console, &problems, 1);
    shown.iter().for_each(|problem| console.warn(format_args!("warning: {problem}")));
    if shown.len() < problems.len() {
        console.warn(format_args!(
            "warning: and {} (-v shows all)",
            count(problems.len() - shown.len(), "more file")
        ));
    }
}

/// On stderr.
pub fn not_done<'a>(console: &Console, verb: &str, runs: impl IntoIterator<Item = &'a NotDone>) {
    for NotDone { session_id, reason } in runs {
        console.warn(format_args!("{verb} {session_id}: {reason}"));
    }
}
