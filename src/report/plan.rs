//! The plan as text.

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, ColumnConstraint, Table, Width, presets};

use super::console::Console;
use super::escape::escape;
use super::fold::folded;
use super::reasons;
use super::words::{self, count, number, runs_and_size};
use crate::plan::policy::Rules;
use crate::plan::{Plan, Reason, Routine, Verdict};

/// What the table needs beside the names, which wrap in the rest of a terminal.
const NUMBERS_WIDTH: usize = 57;
const FOLDED_ROUTINES: usize = 15;
const FOLDED_GROUPS: usize = 5;
const FOLDED_RUNS: usize = 3;

pub fn routines(console: &Console, plan: &Plan) {
    let mut routines: Vec<_> = plan.routines.iter().collect();
    routines.sort_by_key(|routine| std::cmp::Reverse(routine.verdicts.len()));
    let shown = routines.len().min(console.fold(FOLDED_ROUTINES));
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["ROUTINE", "RUNS", "TO SWEEP", "PROTECTED", "FAILED", "DISK", "KEPT SINCE"]);
    for routine in &routines[..shown] {
        table.add_row(totals(
            console,
            &escape(&words::name(routine.name)),
            routine.verdicts.iter(),
        ));
    }
    if shown < routines.len() {
        let rest = routines[shown..].iter().flat_map(|routine| &routine.verdicts);
        table.add_row(totals(console, &format!("({} more)", number(routines.len() - shown)), rest));
    }
    if routines.len() > 1 {
        table.add_row(totals(console, "(all)", plan.verdicts()));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index == 0 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    if let (Some(width), Some(names)) = (console.width(), table.column_mut(0)) {
        let room = width.saturating_sub(NUMBERS_WIDTH).max(NUMBERS_WIDTH / 4);
        names.set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(room as u16)));
    }
    let table = table.trim_fmt();
    let mut lines = table.lines();
    console.heading(lines.next().unwrap_or_default());
    lines.for_each(|line| console.row(line));
}

fn totals<'a>(
    console: &Console,
    name: &str,
    verdicts: impl Iterator<Item = &'a Verdict<'a>> + Clone,
) -> [String; 7] {
    let runs = verdicts.clone().map(|verdict| verdict.run);
    let kept = verdicts.filter(|verdict| !verdict.sweeps()).map(|verdict| verdict.run);
    let oldest_kept = kept.clone().filter(|run| !run.is_ghost()).map(|run| run.ran_at).min();
    let all = runs.clone().count();
    let protected = kept.count();
    [
        name.to_owned(),
        number(all),
        number(all - protected),
        number(protected),
        number(runs.clone().filter(|run| run.failed()).count()),
        words::size(runs.map(|run| run.bytes).sum()),
        oldest_kept.map_or("-".to_owned(), |time| console.day(time)),
    ]
}

pub fn policies(console: &Console, plan: &Plan, rules: &Rules) {
    let general = rules.general();
    let special: Vec<_> =
        plan.routines.iter().filter(|routine| routine.policy != general).collect();
    if special.len() < plan.routines.len() || special.is_empty() {
        let whose = if special.is_empty() { "each routine" } else { "routines not named below" };
        console.say(format_args!("Policy for {whose}: {}.", reasons::policy(&general)));
    }
    folded(console, &special, FOLDED_GROUPS, "routine", |routine| {
        console.say(format_args!(
            "Policy for {}: {}.",
            routine.name,
            reasons::policy(&routine.policy)
        ));
    });
}

/// The runs to sweep, then the protected ones, each under its routine.
pub fn runs(console: &Console, plan: &Plan) {
    console.heading(format_args!("To sweep: {}", due(plan)));
    list(console, plan, |verdict| verdict.sweeps());

    let mut buckets = BTreeMap::new();
    for reason in plan.kept().map(|verdict| &verdict.reasons[0]) {
        *buckets.entry(reasons::bucket(reason)).or_insert(0) += 1;
    }
    console.blank();
    console.heading(format_args!(
        "Protected: {}",
        runs_and_size(plan.kept().map(|verdict| verdict.run.bytes))
    ));
    // The newest runs surprise nobody, so they fold away first.
    let shows_newest = console.fold(0) > 0;
    if !buckets.is_empty() {
        let counts: Vec<_> =
            buckets.iter().map(|(name, &runs)| format!("{} {name}", number(runs))).collect();
        let hint = if shows_newest { "" } else { " (-v lists all)" };
        console.say(format_args!("By bucket: {}{hint}", counts.join(", ")));
    }
    list(console, plan, |verdict| {
        verdict
            .reasons
            .first()
            .is_some_and(|reason| shows_newest || !matches!(reason, Reason::Newest { .. }))
    });
}

/// "12 runs (1.2 MB), 2 of them ghosts"
pub fn due(plan: &Plan) -> String {
    let all = runs_and_size(plan.due().map(|(run, _)| run.bytes));
    match plan.due().filter(|(run, _)| run.is_ghost()).count() {
        0 => all,
        ghosts => format!("{all}, including {}", count(ghosts, "ghost")),
    }
}

fn list(console: &Console, plan: &Plan, is_listed: impl Fn(&Verdict) -> bool) {
    let has_any = |routine: &&Routine| routine.verdicts.iter().any(&is_listed);
    let routines: Vec<_> = plan.routines.iter().filter(has_any).collect();
    folded(console, &routines, FOLDED_GROUPS, "routine", |routine| {
        console.row(format_args!("  {}", routine.name));
        let verdicts: Vec<_> =
            routine.verdicts.iter().filter(|verdict| is_listed(verdict)).collect();
        folded(console, &verdicts, FOLDED_RUNS, "run", |Verdict { run, reasons }| {
            let last = match reasons.first() {
                Some(reason) => reasons::bucket(reason).to_owned(),
                None if run.is_ghost() => "ghost".to_owned(),
                None => format!("{:>8}", words::size(run.bytes)),
            };
            console.row(format_args!("    {}  {}  {last}", run.id, console.minute(run.ran_at)));
        });
    });
}
