//! Reads what `diagnose` needs beyond a scan. None of it has a say in what a sweep takes.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::context::Context;
use super::setup::Setup;
use crate::job::diagnose::{self, Finding};
use crate::job::health::{Health, UnrecordedJob};
use crate::job::scheduler::{self, cron};
use crate::job::waiter::Waiter;
use crate::job::{installed, last_sweep, own_files};
use crate::model::evidence::Problem;
use crate::model::run::{Ordinary, Run, Source};
use crate::plan::Plan;
use crate::runs::Past;
use crate::scan::app::{self, Workers};
use crate::scan::cleanup::expiry;
use crate::scan::cleanup::settings::Layers;
use crate::scan::cowork::pile::{self, Pile};
use crate::scan::{Detail, Scan};
use crate::trash::app_guard::AppGuard;
use crate::trash::contents::Trash;
use crate::trash::move_in::Swept;
use crate::trash::tidy::Tidied;

pub fn health(context: &Context) -> Health {
    let own = context.own();
    let mut problems = Vec::new();
    let job = noting(installed::read(&own), &own.job(), &mut problems);
    let last_sweep = noting(last_sweep::read(&own), &own.last_sweep(), &mut problems);
    let log = job.as_ref().map(|_| scheduler::log_file(&context.claude_dir));
    Health {
        job: job.map(|job| context.address().status(job)),
        unrecorded_job: None,
        unwritable: own_files::check_writable(&own).or_else(|| own_files::check_log(&log?)),
        has_waiter: Waiter::any_exists(&own),
        last_sweep,
        problems,
        now: context.now(),
    }
}

fn noting<T>(read: io::Result<Option<T>>, path: &Path, problems: &mut Vec<Problem>) -> Option<T> {
    read.map_err(|error| problems.push(Problem::new(path, error))).ok()?
}

/// Also asks the schedulers for a job that we have no record of.
pub fn thorough_health(context: &Context) -> Health {
    let mut health = health(context);
    if health.job.is_some() {
        return health;
    }
    // A job that has ever run has left a trace, unless the whole folder has gone since.
    let may_have_run = health.last_sweep.as_ref().is_some_and(|last| last.job_seen_at.is_some())
        || scheduler::log_file(&context.claude_dir).exists()
        || !context.claude_dir.exists();
    if !may_have_run {
        return health;
    }
    if context.address().is_in_any_scheduler() {
        health.unrecorded_job = Some(UnrecordedJob::DetailsLost);
    } else if cron::has_own_job(&context.environment, &context.claude_dir) {
        health.unrecorded_job = Some(UnrecordedJob::HandWritten);
    }
    health
}

/// Claude Code's settings, those of every known project included.
pub fn all_settings(setup: &Setup, scan: &Scan) -> Layers {
    Layers::read(&setup.folders, None).with_projects(&setup.folders, &scan.working_dirs)
}

/// Warns if Claude Code's own cleanup is about to take one of these.
pub fn client_cleanup<'a>(
    layers: &Layers,
    kept: impl Iterator<Item = &'a Run>,
    ordinary: &'a [Ordinary],
    now: Timestamp,
) -> Option<Finding> {
    let expiring = expiry::expiring(kept, ordinary, layers, now);
    let runs = expiring.iter().filter(|expiring| expiring.run.is_some()).count();
    diagnose::plan::client_cleanup(expiring.len() - runs, runs, layers.period().days)
}

/// What a sweep has to point out. It looks into no project, as that could hang a job.
pub fn after_sweep(
    setup: &Setup,
    scan: &Scan,
    plan: &Plan,
    tidied: &Tidied,
    swept: &Swept,
    guard: &AppGuard,
) -> Vec<Finding> {
    let mut findings = diagnose::plan::findings(scan, plan, &setup.rules);
    findings.extend(Finding::of_problems(&tidied.problems));
    findings.extend(client_cleanup(
        &Layers::read(&setup.folders, None),
        plan.kept_runs(),
        &[],
        plan.now,
    ));
    let history_error =
        tidied.purged.history_error.as_ref().or(swept.purged.history_error.as_ref());
    findings.extend(history_error.cloned().map(Finding::HistoryNotWritten));
    findings.extend(tidied.clock_doubted_at.map(|_| Finding::ClockJumped));
    findings.extend(diagnose::strays(tidied.new_strays.clone()));
    if matches!(guard, AppGuard::Forced) && !swept.runs.is_empty() {
        findings.extend(
            app::look_now(&setup.folders, Workers::Count).ok().flatten().map(Finding::Forced),
        );
    }
    findings
}

pub fn past(context: &Context, scan: &Scan, trash: &Trash) -> Past {
    Past::read(&context.own(), &scan.runs, &trash.entries, Detail::Evidence, "")
}

/// A streak of failures may have begun with runs that have been swept since.
pub fn failing(setup: &Setup, scan: &Scan, past: &Past) -> Vec<Finding> {
    let failing =
        crate::runs::failing::failing(scan, &past.runs, &setup.rules, setup.folders.now());
    // Cowork's swept runs alone say nothing about its newest.
    failing
        .into_iter()
        .filter(|failing| failing.source == Source::Code || setup.with_cowork)
        .map(Finding::Failing)
        .chain(past.history_problem.clone().map(Finding::HistoryNotRead))
        .collect()
}

/// Cowork's runs in each data dir. Unless the scan has read them, that takes a look of its own.
pub fn cowork_piles(setup: &Setup, scan: &Scan) -> Vec<Pile> {
    let pile = |data_dir: &Path| {
        if !setup.with_cowork {
            return pile::measure(data_dir);
        }
        let is_there = |run: &&Run| {
            run.source == Source::Cowork
                && run.files.iter().any(|file| file.path.starts_with(data_dir))
        };
        scan.runs.iter().filter(is_there).map(|run| run.bytes).collect()
    };
    scan.data_dirs.iter().map(|data_dir| pile(&data_dir.path)).collect()
}

pub fn cowork_left_alone(setup: &Setup, scan: &Scan, plan: &Plan) -> Option<Finding> {
    cowork_left_alone_of(&cowork_piles(setup, scan), setup, scan, plan)
}

/// For a caller that has the [`cowork_piles`] already.
pub fn cowork_left_alone_of(
    piles: &[Pile],
    setup: &Setup,
    scan: &Scan,
    plan: &Plan,
) -> Option<Finding> {
    let pile: Pile = if setup.with_cowork {
        plan.left_alone.iter().map(|run| run.bytes).collect()
    } else {
        let ours = scan.data_dirs.iter().zip(piles).filter(|(data_dir, _)| data_dir.ours);
        ours.fold(Pile::default(), |sum, (_, pile)| sum.plus(*pile))
    };
    (pile.runs > 0).then_some(Finding::CoworkPile(pile))
}

/// The worktrees that runs have left on disk, swept runs' included.
pub fn worktrees(scan: &Scan, past: &Past) -> BTreeSet<PathBuf> {
    let mut all: BTreeSet<_> = scan.runs.iter().flat_map(|run| &run.worktrees).cloned().collect();
    for run in &past.runs {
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
