//! `status`.

use anyhow::Result;

use super::context::Context;
use crate::cli::PolicyArgs;
use crate::config;
use crate::exit::Exit;
use crate::report;
use crate::report::status::Status;
use crate::run::Problem;
use crate::scan::app;
use crate::scan::desktop::cowork;
use crate::schedule::Slot;
use crate::state::{job, last_sweep, trash};

pub fn run(context: &Context, check: bool) -> Result<Exit> {
    let (console, own) = (context.console, context.own());
    let setup = context.setup(&PolicyArgs::default(), None)?;
    let (scan, registry) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let trash = trash::read(&own);
    let mut problems = [&scan.problems[..], &trash.problems].concat();
    let job = job::read(&own).map_err(|error| problems.push(Problem::new(&own.job(), error)));
    let last =
        last_sweep::read(&own).map_err(|it| problems.push(Problem::new(&own.last_sweep(), it)));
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
        cowork: scan.stores.iter().map(|store| cowork::run_sizes(&store.path)).collect(),
        trash,
        job: Slot::of(&context.environment, &context.claude_dir).status(job.ok().flatten()),
        last_sweep: last.ok().flatten(),
        notes,
        problems,
    };
    if console.json {
        console.document(&status.document());
    } else {
        status.show(console);
    }
    report::sweep::problems(console, &status.problems);
    Ok(Exit::Done.or_failed(check && !status.faults().is_empty()))
}
