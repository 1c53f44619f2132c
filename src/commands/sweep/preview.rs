//! `sweep` without `--yes`: what a sweep would do.

use anyhow::Result;
use jiff::Timestamp;

use super::SweepArgs;
use crate::commands::Invocation;
use crate::commands::context::Context;
use crate::commands::scan::Preview;
use crate::plan::Plan;
use crate::scan::app::{self, Sighting, Workers};
use crate::scan::cleanup::settings::Layers;
use crate::sys::exit::Exit;
use crate::trash::clock_guard::ClockGuard;
use crate::ui::page::Page;
use crate::ui::words::{self, HOW_TO_QUIT, runs_and_size};
use crate::ui::{notes, plan_text, undo_time};

pub fn run(invocation: &Invocation, args: &SweepArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let rules = context.rules(&args.plan.policy, &args.plan.routine)?;
    let scan = context.scan_for(&rules)?;
    let plan = context.plan(&scan, &rules)?;

    let mut preview = Preview::of(&context, &scan, &plan);
    let notes = &mut preview.findings.notes;
    let layers = Layers::read_with_projects(&context.folders, &scan);
    notes.extend(notes::cleanup_of(console, &layers, plan.kept_runs(), &[]));
    if plan.due().next().is_some()
        && let Some(app) = app::look(&context.folders, &scan.registry, Workers::Count)?
    {
        notes.push(if args.force { notes::forced(&app) } else { would_refuse(&app) });
    }
    notes.extend(would_purge(&context, plan.now));

    preview.findings.warn_of_problems(console);
    console.emit(
        |json| {
            json.add("dry_run", true);
            preview.add_to_json(json);
        },
        |page| show(page, &preview, &plan, args),
    );
    Ok(preview.findings.exit_of_reading())
}

fn show(page: &mut Page, preview: &Preview, plan: &Plan, args: &SweepArgs) {
    if !plan.routines.is_empty() {
        plan_text::policies(page, plan);
        if page.console.is_brief() {
            plan_text::routines(page, plan);
        }
        page.blank();
    }
    preview.show_runs_and_findings(page);
    if plan.due().next().is_none() {
        return page.say("This was a dry run, and there is nothing to sweep.");
    }
    page.say(format_args!(
        "This was a dry run. It would sweep {}.",
        undo_time::destinations(plan.due())
    ));
    let sweep = if args.force { "sweep --yes --force" } else { "sweep --yes" };
    page.suggest("To do it", &page.console.command_with(sweep, &args.plan.to_arguments()));
}

fn would_refuse(app: &Sighting) -> String {
    let app = words::sighting(app);
    format!(
        "The desktop app is running ({app}), so a sweep would refuse unless given --wait. \
         {HOW_TO_QUIT}"
    )
}

/// Says what a sweep would purge, or why it would not.
fn would_purge(context: &Context, now: Timestamp) -> Option<String> {
    let trash = context.trash();
    let (purge, _) = ClockGuard::read(&context.own()).judge(&trash, now);
    let taken = trash.restorable().filter(|entry| purge.takes(entry, now));
    if taken.clone().next().is_some() {
        let runs = runs_and_size(taken.map(|entry| entry.run.bytes));
        return Some(format!("A sweep would also purge {runs} whose time in the trash is up."));
    }
    trash.entries.iter().any(|entry| entry.has_expired(now)).then(|| notes::CLOCK_JUMPED.to_owned())
}
