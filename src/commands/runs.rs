//! `runs`, `show` and `stats`. They plan nothing, so they work with a bad config too.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context as _, Result};
use rayon::prelude::*;

use super::cli::{CoworkArg, RunsArgs, StatsArgs};
use super::context::Context;
use super::setup::Setup;
use crate::job::diagnose::{self, Finding};
use crate::model::layout::PROJECTS;
use crate::model::run::Source;
use crate::runs::filter::Filter;
use crate::runs::ids::Ids;
use crate::runs::{KnownRun, Past, export};
use crate::scan::{Detail, Options, closing};
use crate::sys::exit::Exit;
use crate::sys::{files, user_files};
use crate::trash::contents;
use crate::ui;

pub fn list(context: &Context, args: &RunsArgs) -> Result<Exit> {
    let detail = if context.console.json { Detail::Usage } else { Detail::Evidence };
    let (mut runs, findings) = read(context, detail, &args.filter(), &args.range.cowork)?;
    runs.sort_unstable_by(|a, b| {
        (Reverse(a.figures.ran_at), &a.id).cmp(&(Reverse(b.figures.ran_at), &b.id))
    });
    let show =
        if args.range.cowork.include_cowork { "show --include-cowork ID" } else { "show ID" };
    ui::runs::list(context.console, &runs, closing::summary, &findings, show);
    Ok(diagnose::exit_of_reading(&findings))
}

pub fn stats(context: &Context, args: &StatsArgs) -> Result<Exit> {
    let (runs, findings) = read(context, Detail::Usage, &args.range.filter(), &args.range.cowork)?;
    match &args.export_usage {
        None => ui::stats::show(context.console, &runs, &findings),
        Some(folder) => export_usage(context, folder, runs, &findings)?,
    }
    Ok(diagnose::exit_of_reading(&findings))
}

fn export_usage(
    context: &Context,
    folder: &Path,
    mut runs: Vec<KnownRun>,
    findings: &[Finding],
) -> Result<()> {
    let folder = std::path::absolute(context.environment.expand_home(folder))?;
    refuse_among_transcripts(context, &folder)?;
    let path = export::file_in(&folder);
    user_files::replace(&path, |file| {
        export::carry_over(&path, &runs, file)?;
        export::write(&runs, file)
    })?;
    runs.retain(export::includes);
    ui::stats::exported(context.console, &runs, &context.claude_dir, &folder, findings);
    Ok(())
}

/// There Claude Code would take the export for a session, and clean it up.
fn refuse_among_transcripts(context: &Context, folder: &Path) -> Result<()> {
    let projects = files::real_path(&context.claude_dir.join(PROJECTS));
    if export::file_in(folder)
        .ancestors()
        .any(|parent| files::real_path(parent).starts_with(&projects))
    {
        return Err(Exit::Usage.because(format!(
            "the export would land in {}; name a folder of its own",
            projects.display()
        )));
    }
    Ok(())
}

pub fn show(context: &Context, typed: &str, cowork: &CoworkArg) -> Result<Exit> {
    let mut runs = read_by_id(context, typed)?;
    // An id in the app, or that of a later transcript, takes the app's records to find.
    if find(&runs, typed)?.is_none() {
        runs = read(context, Detail::Usage, &Filter::default(), cowork)?.0;
    }
    let run = find(&runs, typed)?.with_context(|| {
        let runs = context.console.command("runs");
        format!("no run has an id that starts with \"{typed}\"; {runs} lists them")
    })?;
    let answer = run.transcript.as_deref().and_then(closing::closing_answer);
    ui::runs::show(context.console, run, answer.as_deref());
    Ok(Exit::Done)
}

fn find<'a>(runs: &'a [KnownRun], typed: &str) -> Result<Option<&'a KnownRun>> {
    Ids::new(runs.iter().map(|run| (run.ids(), run))).find(typed)
}

/// Opens no other run's files, and none of the app's.
fn read_by_id(context: &Context, typed: &str) -> Result<Vec<KnownRun>> {
    let mut setup = Setup::without_policy(context, false)?;
    setup.folders.data_dirs.clear();
    let (scan, _) = setup.scan_with(
        context,
        &Options { detail: Detail::Usage, id_start: typed, ..Options::default() },
    )?;
    let trashed = contents::find(&context.own(), typed);
    let mut runs = Past::read(&context.own(), &scan.runs, &trashed, Detail::Usage, typed).runs;
    runs.extend(scan.runs.into_iter().filter_map(KnownRun::kept));
    Ok(runs)
}

fn read(
    context: &Context,
    detail: Detail,
    filter: &Filter,
    cowork: &CoworkArg,
) -> Result<(Vec<KnownRun>, Vec<Finding>)> {
    let setup = Setup::without_policy(context, cowork.include_cowork)?;
    let (scan, _) = setup.scan_with(context, &Options { detail, ..Options::default() })?;
    let trash = contents::read(&context.own());
    let Past { mut runs, history_problem } =
        Past::read(&context.own(), &scan.runs, &trash.entries, detail, "");
    let mut findings = Finding::of_problems(&[scan.problems, trash.problems].concat());
    findings.extend(history_problem.map(Finding::HistoryNotRead));
    if !setup.with_cowork && runs.iter().any(|run| run.source == Source::Cowork) {
        findings.push(Finding::CoworkNotRead);
    }
    drop(trash.entries);
    runs.extend(scan.runs.into_iter().filter_map(KnownRun::kept));
    let existing = runs.iter().map(|run| &*run.routine);
    findings.extend(diagnose::unknown_routines(filter.routines, existing, &scan.tasks));

    let now = context.local_now();
    let mut accepted =
        runs.par_iter().map(|run| filter.accepts(run, &now)).collect::<Vec<_>>().into_iter();
    runs.retain(|_| accepted.next() == Some(true));
    Ok((runs, findings))
}
