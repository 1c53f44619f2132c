//! `status`.

use anyhow::Result;

use super::checkup;
use super::context::Context;
use super::setup::Setup;
use crate::job::diagnose::{self, Finding};
use crate::plan::policy::Settings;
use crate::scan::app::{self, Workers};
use crate::sys::exit::Exit;
use crate::trash::contents;
use crate::ui::status::Status;
use crate::{config, ui};

pub fn run(context: &Context, check: bool, flags: &Settings) -> Result<Exit> {
    context.folders()?;
    let exit =
        |findings: &[Finding]| if check { diagnose::exit_of_check(findings) } else { Exit::Done };
    let health = checkup::thorough_health(context);
    // The job's health depends on the data dirs that the job sees.
    let mut context = context.clone();
    if let Some(status) = health.job.as_ref().filter(|_| context.desktop_dirs.is_empty()) {
        context.desktop_dirs = status.job.desktop_dirs.clone();
    }
    let context = &context;
    // A bad config is the likeliest reason for a failed sweep, so it must not hide one.
    let mut setup = Setup::read(context, flags, &[]).map_err(|error| {
        let faults = health.faults(&[], 0);
        ui::health::faults(context.console, &faults);
        if exit(&faults) == Exit::Failed { Exit::Failed.because(error) } else { error }
    })?;
    let (scan, registry) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let trash = contents::read(&context.own());

    let mut findings = diagnose::plan::findings(&scan, &plan, &setup.rules);
    findings.extend(Finding::of_problems(&trash.problems));
    let past = checkup::past(context, &scan, &trash);
    findings.extend(checkup::failing(&setup, &scan, &past));
    findings.extend(diagnose::strays(contents::strays(&context.own())));
    let settings = checkup::all_settings(&setup, &scan);
    findings.extend(checkup::client_cleanup(&settings, plan.kept_runs(), &scan.ordinary, plan.now));
    // A monitor that wants only the faults need not wait for that.
    let cowork = if check && !context.console.json {
        Vec::new()
    } else {
        checkup::cowork_piles(&setup, &scan)
    };
    findings.extend(checkup::cowork_left_alone_of(&cowork, &setup, &scan, &plan));
    if scan.runs.is_empty() && scan.ordinary.is_empty() && cowork.iter().all(|pile| pile.runs == 0)
    {
        findings.push(Finding::NoSessions);
    }
    findings.splice(..0, health.faults(&findings, plan.due().count()));
    let config_file = config::path(&context.claude_dir);
    let status = Status {
        claude_dir: &context.claude_dir,
        config_file: setup.has_config.then_some(&config_file),
        rules: &setup.rules,
        scan: &scan,
        plan: &plan,
        app: app::look(&setup.folders, &registry, Workers::Count)?,
        cowork,
        worktrees: checkup::worktrees(&scan, &past),
        trash,
        health: &health,
        findings: &findings,
    };
    status.show(context.console, check);
    Ok(exit(&findings))
}
