//! Reads what `diagnose` needs beyond a scan. None of it has a say in what a sweep takes.

use super::context::{Context, Setup};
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

/// Warns if Claude Code's own cleanup is about to take a run that the plan keeps, or one of `ordinary`.
pub fn client_cleanup(
    setup: &Setup,
    scan: &Scan,
    plan: &Plan,
    ordinary: &[Ordinary],
) -> Option<Finding> {
    let layers = Layers::read(&setup.folders, &scan.working_dirs, None);
    let kept = plan.kept().map(|verdict| verdict.run);
    let expiring = expiry::expiring(kept, ordinary, &layers, plan.now);
    let runs = expiring.iter().filter(|expiring| expiring.run.is_some()).count();
    diagnose::plan::client_cleanup(expiring.len() - runs, runs, layers.period().days)
}
