//! `status`: what there is, what is in force, and whether sweeping works.

mod json;
mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;

use super::Invocation;
use super::context::Context;
use super::flags::CoworkArg;
use crate::job::health::Health;
use crate::model::evidence::Meaning;
use crate::model::figures::Outcome;
use crate::model::run::{Ordinary, Run};
use crate::plan::{Plan, Routine};
use crate::runs::failing;
use crate::runs::index::Index;
use crate::scan::app::{self, Sighting, Workers};
use crate::scan::cleanup::settings::Layers;
use crate::scan::cowork::pile::{self, Pile};
use crate::scan::desktop::ScannedDataDir;
use crate::scan::{Detail, Scan};
use crate::sys::exit::Exit;
use crate::sys::files;
use crate::trash::contents::{self, Trash};
use crate::ui::findings::Findings;
use crate::ui::notes;

#[derive(Args)]
pub struct StatusArgs {
    /// Print only the faults, and exit 1 if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    cowork: CoworkArg,
}

/// All that `status` shows.
struct Status<'a> {
    context: &'a Context<'a>,
    scan: &'a Scan,
    plan: &'a Plan<'a>,
    trash: &'a Trash,
    app: Option<Sighting>,
    /// Cowork's runs in each data dir.
    cowork: Vec<Pile>,
    /// The disk use of the sessions that are no runs.
    ordinary_bytes: u64,
    /// The worktrees that runs have left on disk, swept runs included.
    worktrees: BTreeSet<&'a PathBuf>,
    health: Health,
    findings: Findings,
}

pub fn run(invocation: &Invocation, args: &StatusArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let mut health = context.health();
    health.look_for_unrecorded_job(&context.folders);

    // A bad config is the likeliest reason for a failed sweep, so it must not hide one.
    let rules = context.rules(&args.cowork.settings(), &[]).map_err(|error| {
        let faults = health.faults(&[], 0);
        console.print(|page| text::all_faults(page, &faults));
        if args.check && !faults.is_empty() { Exit::Failed.because(error) } else { error }
    })?;
    let scan = context.scan_for(&rules)?;
    let plan = context.plan(&scan, &rules)?;
    let trash = context.trash();
    let index = Index::read(&context.own(), &scan, &trash, Detail::Evidence);

    // A monitor must not look into projects, which on macOS can hang it on a privacy prompt.
    let may_open_projects = !args.check;
    let mut worktrees = worktrees(&index);
    worktrees.retain(|path| !may_open_projects || path.is_dir());
    let layers = if may_open_projects {
        Layers::read_with_projects(&context.folders, &scan)
    } else {
        Layers::read(&context.folders, None)
    };
    // Measuring Cowork's runs and the other sessions is slow, and they are no fault.
    let shows_only_faults = args.check && !console.json;
    let cowork = if shows_only_faults { Vec::new() } else { pile::in_each_data_dir(&scan) };

    let ordinary_bytes =
        if shows_only_faults { 0 } else { scan.ordinary.par_iter().map(disk_use).sum() };

    let mut of_plan = Findings::of_plan(&scan, &plan);
    of_plan.add_problems(trash.problems.iter().cloned());
    let mut findings = Findings::default();
    findings.add(health.faults(of_plan.faults(), plan.due().count()));
    findings.failing = failing::find(&index, &rules, plan.now);
    findings.notes.extend(notes::cowork_left_alone(pile::left_alone(
        &scan,
        &cowork,
        &plan.left_alone,
    )));
    findings.append(of_plan);
    findings.notes.extend(notes::history_not_read(&index));
    findings.notes.extend(notes::strays(&contents::strays(&context.own())));
    findings.notes.extend(notes::cleanup_of(console, &layers, plan.kept_runs(), &scan.ordinary));
    if scan.runs.is_empty() && scan.ordinary.is_empty() && cowork.iter().all(|pile| pile.runs == 0)
    {
        findings.notes.push("No sessions here yet, so there is nothing to sweep.".to_owned());
    }

    let app = app::look(&context.folders, &scan.registry, Workers::Count)?;
    let status = Status {
        context: &context,
        scan: &scan,
        plan: &plan,
        trash: &trash,
        app,
        cowork,
        ordinary_bytes,
        worktrees,
        health,
        findings,
    };
    status.findings.warn_of_problems(console);
    console.emit(
        |json| status.add_to_json(json),
        |page| {
            if args.check {
                text::all_faults(page, status.findings.faults())
            } else {
                status.show(page)
            }
        },
    );
    Ok(Exit::Done.or_failed(args.check && !status.findings.faults().is_empty()))
}

fn disk_use(session: &Ordinary) -> u64 {
    let transcripts = session.transcripts.iter().map(|transcript| transcript.stamp.len);
    transcripts.chain(session.side_files.iter().map(|path| files::disk_use(path))).sum()
}

/// The worktrees that runs name, but for those that the app has since lent to another session.
fn worktrees<'a>(index: &'a Index) -> BTreeSet<&'a PathBuf> {
    let mut all: BTreeSet<_> = index.scan.runs.iter().flat_map(|run| &run.worktrees).collect();
    for run in index.runs.iter().filter(|run| !run.is_in_place()) {
        all.extend(
            run.worktrees()
                .iter()
                .filter(|path| !index.scan.leases.is_anothers(path, run.other_ids())),
        );
    }
    all
}

impl Status<'_> {
    fn ghosts_in(&self, data_dir: &ScannedDataDir) -> usize {
        let is_there = |run: &&Run| {
            run.files
                .iter()
                .any(|file| file.kind.is_record() && file.path.starts_with(&data_dir.path))
        };
        self.scan.runs.iter().filter(|run| run.is_ghost()).filter(is_there).count()
    }

    /// Runs that have ended, and whose process has not.
    fn lingering(&self) -> Vec<&str> {
        let runs = self.plan.verdicts().map(|verdict| verdict.run);
        let lingers =
            |run: &&Run| run.figures.outcome != Outcome::CutOff && run.shows(Meaning::Live);
        runs.filter(lingers).map(|run| &*run.id).collect()
    }

    /// The routines that a section of the config applies to.
    fn routines_with_sections(&self) -> Vec<&Routine<'_>> {
        self.plan.routines.iter().filter(|routine| !routine.sections.is_empty()).collect()
    }
}
