//! What a terminal shows of the runs that a sweep took: one table, and a short summary.

use std::cmp::Reverse;

use super::attempt::Attempt;
use super::report;
use crate::job::last_sweep::SweepResult;
use crate::trash::move_in::SweptRun;
use crate::ui::page::Page;
use crate::ui::run_words;
use crate::ui::table::Column::{Left, Name, Right};
use crate::ui::table::Table;
use crate::ui::words::{self, count, number};

pub fn show_swept(page: &mut Page, attempt: &Attempt) {
    let console = page.console;
    let swept = &attempt.swept;
    if swept.runs.is_empty() && attempt.ending != SweepResult::Swept {
        return;
    }
    if !console.is_brief() {
        for SweptRun { run, .. } in &swept.runs {
            run_words::done(page, "swept", &run.id, Some(run.figures.ran_at), &run.routine);
        }
    }
    if !swept.runs.is_empty() {
        show_table(page, attempt);
        page.blank();
    }
    page.say(report::summary(console, attempt));

    let worktrees = Vec::from_iter(swept.worktrees());
    if console.is_brief() && worktrees.len() > 1 {
        let status = console.command("status -v");
        page.say(format_args!(
            "{} were not touched; {status} lists them.",
            count(worktrees.len(), "worktree")
        ));
    } else {
        worktrees.iter().for_each(|worktree| {
            page.say(format_args!("Not touched: the worktree {}", worktree.display()))
        });
    }
}

fn show_table(page: &mut Page, attempt: &Attempt) {
    let console = page.console;
    let is_same_routine = |a: &SweptRun, b: &SweptRun| {
        (&a.run.routine, a.run.source) == (&b.run.routine, b.run.source)
    };
    let mut routines: Vec<_> = attempt.swept.runs.chunk_by(is_same_routine).collect();
    routines.sort_by_key(|runs| Reverse(runs.len()));

    let row = |runs: &&[SweptRun]| {
        let SweptRun { run, expires_at, is_archived } = runs[0];
        let planned = attempt.plan.as_ref().and_then(|plan| plan.routine(&run.routine, run.source));
        let until = console.day(expires_at);
        vec![
            words::routine(&run.routine, run.source),
            number(runs.len()),
            words::size(runs.iter().map(|swept| swept.run.bytes).sum()),
            number(planned.map_or(0, |routine| routine.verdicts.len() - runs.len())),
            if expires_at <= console.now() {
                "gone for good".to_owned()
            } else if is_archived {
                format!("in the archive until {until}")
            } else {
                format!("in the trash until {until}")
            },
        ]
    };
    let columns =
        [Name("ROUTINE"), Right("SWEPT"), Right("DISK"), Right("LEFT"), Left("THE SWEPT RUNS ARE")];
    Table::new("routine", &columns).show(page, &routines, |shown| shown.iter().map(row).collect());
}
