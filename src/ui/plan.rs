//! The plan as text.

use std::collections::BTreeMap;

use super::console::Console;
use super::run_line::{self, SummaryOf};
use super::words::{self, count, number, runs_and_size};
use super::{fold, reasons, table};
use crate::model::evidence::Meaning;
use crate::model::run::RunKind;
use crate::plan::policy::Rules;
use crate::plan::{Plan, Verdict};

const FOLDED_ROUTINES: usize = 7;

pub fn routines(console: &Console, plan: &Plan) {
    let mut routines: Vec<_> = plan.routines.iter().collect();
    routines.sort_by_key(|routine| std::cmp::Reverse(routine.verdicts.len()));
    let shown = fold::shown(console, &routines, FOLDED_ROUTINES);
    let mut rows = Vec::new();
    for routine in shown {
        rows.push(totals(
            console,
            words::routine(routine.name, routine.source),
            routine.verdicts.iter(),
        ));
    }
    let rest = &routines[shown.len()..];
    if !rest.is_empty() {
        rows.push(totals(
            console,
            format!("({} more)", number(rest.len())),
            rest.iter().flat_map(|routine| &routine.verdicts),
        ));
    }
    if routines.len() > 1 {
        rows.push(totals(console, "(all)".to_owned(), plan.verdicts()));
    }
    table::show(
        console,
        &["ROUTINE", "RUNS", "TO SWEEP", "PROTECTED", "FAILED", "DISK", "LAST RUN"],
        1..6,
        rows,
    );
}

fn totals<'a>(
    console: &Console,
    name: String,
    verdicts: impl Iterator<Item = &'a Verdict<'a>> + Clone,
) -> Vec<String> {
    let runs = verdicts.clone().map(|verdict| verdict.run);
    let all = runs.clone().count();
    let due = verdicts.filter(|verdict| verdict.sweeps()).count();
    vec![
        name,
        number(all),
        number(due),
        number(all - due),
        number(runs.clone().filter(|run| run.failed()).count()),
        words::size(runs.clone().map(|run| run.bytes).sum()),
        runs.map(|run| run.figures.ran_at)
            .max()
            .map_or("-".to_owned(), |time| console.minute(time)),
    ]
}

pub fn policies(console: &Console, plan: &Plan, rules: &Rules) {
    let general = rules.general();
    let special: Vec<_> =
        plan.routines.iter().filter(|routine| routine.policy != general).collect();
    if console.is_brief() && plan.routines.len() > 1 && !special.is_empty() {
        let own = count(special.len(), "routine");
        return console.say(format_args!(
            "Policy: {}. For {own} it differs (-v shows how).",
            reasons::policy(&general)
        ));
    }
    if special.len() < plan.routines.len() || special.is_empty() {
        let whose = if special.is_empty() { "each routine" } else { "routines not named below" };
        console.say(format_args!("Policy for {whose}: {}.", reasons::policy(&general)));
    }
    for routine in special {
        console.say(format_args!(
            "Policy for {}: {}.",
            words::routine(routine.name, routine.source),
            reasons::policy(&routine.policy)
        ));
    }
}

/// The runs to sweep, then the protected ones. A first screen has only their numbers.
pub fn runs(console: &Console, plan: &Plan, summary_of: SummaryOf) {
    let protected = runs_and_size(plan.kept().map(|verdict| verdict.run.bytes));
    let mut buckets = BTreeMap::new();
    for reason in plan.kept().map(|verdict| &verdict.reasons[0]) {
        *buckets.entry(reason.bucket()).or_insert(0) += 1;
    }
    let counts = buckets.into_iter().map(|(bucket, runs)| {
        format!(
            "{} {}",
            number(runs),
            if console.is_terminal() { reasons::plainly(bucket) } else { reasons::bucket(bucket) }
        )
    });
    let counts = counts.collect::<Vec<_>>().join(", ");
    if console.is_brief() {
        console.heading(format_args!("To sweep: {}; -v lists every run", due(plan)));
        if !counts.is_empty() {
            console.say(format_args!("Protected: {counts}"));
        }
        return;
    }
    console.heading(format_args!("To sweep: {}", due(plan)));
    list(console, plan, true, summary_of);
    console.blank();
    console.heading(format_args!("Protected: {protected}"));
    if !counts.is_empty() {
        console.say(format_args!(
            "{}: {counts}",
            if console.is_terminal() { "Of those" } else { "By bucket" }
        ));
    }
    list(console, plan, false, summary_of);
    console.blank();
}

/// "12 runs (1.2 MB), including 2 ghosts"
pub fn due(plan: &Plan) -> String {
    let all = runs_and_size(plan.due().map(|(run, _)| run.bytes));
    match plan.due().filter(|(run, _)| run.is_ghost()).count() {
        0 => all,
        ghosts => format!("{all}, including {}", count(ghosts, "ghost")),
    }
}

fn list(console: &Console, plan: &Plan, are_swept: bool, summary_of: SummaryOf) {
    for routine in &plan.routines {
        let verdicts: Vec<_> =
            routine.verdicts.iter().filter(|verdict| verdict.sweeps() == are_swept).collect();
        if !verdicts.is_empty() {
            console.row(format_args!("  {}", words::routine(routine.name, routine.source)));
        }
        let summaries =
            run_line::summaries(&verdicts, |verdict| verdict.run.transcript_path(), summary_of);
        let why = |Verdict { run, reasons }: &Verdict| match reasons.first() {
            Some(reason) if console.is_terminal() => reasons::plainly(reason.bucket()).to_owned(),
            Some(reason) => reasons::bucket(reason.bucket()).to_owned(),
            None if run.is_ghost() => String::new(),
            None => format!("{:>8}", words::size(run.bytes)),
        };
        let why_width = verdicts.iter().map(|verdict| why(verdict).len()).max().unwrap_or(0);
        for (verdict, summary) in verdicts.into_iter().zip(summaries) {
            let run = verdict.run;
            let why = why(verdict);
            let outcome = run_line::outcome(
                run.has_content().then_some(run.figures.outcome),
                run.shows(Meaning::Live),
            );
            let outcome = if run.kind == RunKind::Away { "-" } else { outcome };
            let id = run_line::id(console, &run.id);
            console.clipped_row(format_args!(
                "    {id}  {}  {why:why_width$}  {outcome:7}  {summary}",
                console.minute(run.figures.ran_at)
            ));
        }
    }
}
