//! `scan`, and the preview of a sweep.

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use crate::cli::PlanArgs;
use crate::exit::Exit;
use crate::live::app;
use crate::plan::Plan;
use crate::report::words::{self, HOW_TO_QUIT, count};
use crate::report::{self, notes, rows};
use crate::scan::Scan;
use crate::state::trash;

pub fn run(context: &Context, args: &PlanArgs) -> Result<Exit> {
    let console = context.console;
    let setup = context.setup(&args.policy, args.routine.as_ref())?;
    let (scan, _) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let mut notes = notes::about(&scan, &plan, &setup.rules);
    notes.extend(notes::never_over_keep(&plan));

    console.document(&rows::document(
        &context.claude_dir,
        &plan,
        &notes,
        &scan.problems,
        json!({}),
    ));
    if !console.json && !plan.routines.is_empty() {
        report::plan::routines(console, &plan);
        console.blank();
    }
    show(context, &scan, &plan, &notes);
    if plan.candidates().next().is_some() {
        console.blank();
        console.suggest("To preview the sweep", &context.command("sweep", &args.to_arguments()));
    }
    Ok(Exit::Done.or_failed(!scan.problems.is_empty()))
}

pub fn preview_sweep(context: &Context, args: &PlanArgs) -> Result<Exit> {
    let console = context.console;
    let setup = context.setup(&args.policy, args.routine.as_ref())?;
    let (scan, registry) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let has_work = plan.candidates().next().is_some();
    let mut notes = setup.notes(&scan, &plan, &[]);
    if has_work && let Some(app) = app::look(&setup.folders, &registry)? {
        let app = words::sighting(&app);
        notes.push(format!(
            "The desktop app is running ({app}), so a sweep would refuse unless given --wait. {HOW_TO_QUIT}"
        ));
    }

    let trash = trash::read(&context.own());
    let expired: Vec<_> = trash.entries.iter().filter(|it| it.has_expired(plan.now)).collect();
    if !expired.is_empty() {
        let expired = words::runs_and_size(expired.iter().map(|entry| entry.run.bytes));
        notes.push(format!("A sweep would also purge {expired} whose time in the trash is up."));
    }

    let more = json!({ "dry_run": true });
    console.document(&rows::document(&context.claude_dir, &plan, &notes, &scan.problems, more));
    if !plan.routines.is_empty() {
        report::plan::policies(console, &plan, &setup.rules);
        console.blank();
    }
    show(context, &scan, &plan, &notes);
    console.blank();
    match plan.candidates().map(|(_, policy)| policy.undo_days).reduce(f64::min) {
        None => console.say("This was a dry run, and there is nothing to sweep."),
        Some(0.0) => {
            console.say("This was a dry run. Runs whose policy has no undo are deleted for good.")
        }
        Some(days) => console.say(format_args!(
            "This was a dry run. A sweep can be undone for {}, and frees the disk after that.",
            words::amount(days, "day")
        )),
    }
    if has_work {
        console.suggest("To sweep", &context.command("sweep --yes", &args.to_arguments()));
    }
    Ok(Exit::Done.or_failed(!scan.problems.is_empty()))
}

fn show(context: &Context, scan: &Scan, plan: &Plan, notes: &[String]) {
    let (console, folder) = (context.console, context.claude_dir.display());
    match (scan.runs.len(), scan.ordinary.len()) {
        (0, 0) => {
            console.say(format_args!("No sessions in {folder} yet, so there is nothing to sweep."))
        }
        (0, others) => console.say(format_args!(
            "No routine runs in {folder}, only {}, so there is nothing to sweep.",
            count(others, "other session")
        )),
        _ if console.json || plan.routines.is_empty() => {}
        _ => report::plan::runs(console, plan),
    }
    for note in notes {
        if !plan.routines.is_empty() {
            console.blank();
        }
        console.say(note);
    }
    report::sweep::problems(console, &scan.problems);
}
