//! `status`.

use anyhow::Result;
use jiff::Timestamp;

use super::context::Context;
use crate::evidence::Problem;
use crate::execute::lock::Waiter;
use crate::exit::Exit;
use crate::live::app;
use crate::plan::policy::Settings;
use crate::report::health::Health;
use crate::report::status::Status;
use crate::scan::desktop::cowork;
use crate::schedule::Slot;
use crate::state::{job, last_sweep, trash};
use crate::{config, report};

pub fn run(context: &Context, check: bool) -> Result<Exit> {
    let console = context.console;
    context.folders()?;
    let (health, own_problems) = health(context);
    let exit = Exit::Done.or_failed(check && !health.faults().is_empty());
    // A bad config is the likeliest reason for a failed sweep, so it must not hide one.
    let setup = context.setup(&Settings::default(), None).map_err(|error| {
        health.show(console);
        if exit == Exit::Failed { exit.because(error) } else { error }
    })?;
    let (scan, registry) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let trash = trash::read(&context.own());
    let config_file = config::path(&context.claude_dir);

    let mut notes = setup.notes(&scan, &plan, &scan.ordinary);
    if scan.runs.is_empty() && scan.ordinary.is_empty() {
        notes.push("No sessions here yet, so there is nothing to sweep.".to_owned());
    }
    let status = Status {
        claude_dir: &context.claude_dir,
        config_file: setup.has_config.then_some(&config_file),
        rules: &setup.rules,
        scan: &scan,
        plan: &plan,
        app: app::look(&setup.folders, &registry)?,
        cowork: scan.data_dirs.iter().map(|data_dir| cowork::run_sizes(&data_dir.path)).collect(),
        problems: [&scan.problems[..], &trash.problems, &own_problems].concat(),
        trash,
        health: &health,
        notes,
    };
    if console.json {
        console.document(&status.document());
    } else {
        status.show(console);
    }
    report::sweep::problems(console, &status.problems);
    Ok(exit)
}

fn health(context: &Context) -> (Health, Vec<Problem>) {
    let (own, mut problems) = (context.own(), Vec::new());
    let job = job::read(&own).map_err(|error| problems.push(Problem::new(&own.job(), error)));
    let last =
        last_sweep::read(&own).map_err(|it| problems.push(Problem::new(&own.last_sweep(), it)));
    let health = Health {
        job: Slot::of(&context.environment, &context.claude_dir).status(job.ok().flatten()),
        has_waiter: Waiter::exists(&own),
        last_sweep: last.ok().flatten(),
        now: Timestamp::now(),
    };
    (health, problems)
}
