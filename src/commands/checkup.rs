//! Reads what `diagnose` needs beyond a scan. None of it has a say in what a sweep takes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::context::Context;
use super::setup::Setup;
use crate::diagnose::health::Health;
use crate::diagnose::{self, Finding};
use crate::evidence::Problem;
use crate::execute::lock::Waiter;
use crate::plan::Plan;
use crate::retention::expiry;
use crate::retention::settings::Layers;
use crate::run::Ordinary;
use crate::scan::Scan;
use crate::schedule::Slot;
use crate::state::trash::Trash;
use crate::state::{job, last_sweep};

pub fn health(context: &Context) -> Health {
    let own = context.own();
    let mut problems = Vec::new();
    let job = job::read(&own).map_err(|error| problems.push(Problem::new(&own.job(), error)));
    let last_sweep = last_sweep::read(&own)
        .map_err(|error| problems.push(Problem::new(&own.last_sweep(), error)));
    Health {
        job: Slot::of(&context.environment, &context.claude_dir).status(job.ok().flatten()),
        has_waiter: Waiter::exists(&own),
        last_sweep: last_sweep.ok().flatten(),
        problems,
        now: context.now(),
    }
}

/// Claude Code's settings, those of every known project included.
pub fn all_settings(setup: &Setup, scan: &Scan) -> Layers {
    Layers::read(&setup.folders, None).with_projects(&setup.folders, &scan.working_dirs)
}

/// Warns if Claude Code's own cleanup is about to take a run that the plan keeps, or one of `ordinary`.
pub fn client_cleanup(layers: &Layers, plan: &Plan, ordinary: &[Ordinary]) -> Option<Finding> {
    let kept = plan.kept().map(|verdict| verdict.run);
    let expiring = expiry::expiring(kept, ordinary, layers, plan.now);
    let runs = expiring.iter().filter(|expiring| expiring.run.is_some()).count();
    diagnose::plan::client_cleanup(expiring.len() - runs, runs, layers.period().days)
}

/// Without a look into any project, which could hang a job.
pub fn client_cleanup_for_job(setup: &Setup, plan: &Plan) -> Option<Finding> {
    client_cleanup(&Layers::read(&setup.folders, None), plan, &[])
}

/// The worktrees that runs have left on disk, swept runs' included.
pub fn worktrees(scan: &Scan, trash: &Trash) -> BTreeSet<PathBuf> {
    let mut all: BTreeSet<_> = scan.runs.iter().flat_map(|run| &run.worktrees).cloned().collect();
    for run in trash.entries.iter().map(|entry| &entry.run) {
        all.extend(
            run.worktrees
                .iter()
                .filter(|path| !scan.leases.is_anothers(path, &run.other_ids))
                .cloned(),
        );
    }
    all.retain(|path| path.is_dir());
    all
}
