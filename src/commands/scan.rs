//! `scan`, and the preview of a sweep.

use anyhow::Result;

use super::checkup;
use super::cli::PlanArgs;
use super::context::Context;
use super::setup::Setup;
use crate::job::diagnose::{self, Finding};
use crate::plan::Plan;
use crate::scan::app::{self, Workers};
use crate::scan::{Scan, closing};
use crate::sys::exit::Exit;
use crate::trash::contents;
use crate::ui::scan::Preview;

pub fn run(context: &Context, args: &PlanArgs) -> Result<Exit> {
    let mut setup = Setup::read(context, &args.policy, &args.routine)?;
    let (scan, _) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let mut findings = findings_of_any_preview(&setup, &scan, &plan);
    let past = checkup::past(context, &scan, &contents::read(&context.own()));
    findings.extend(checkup::failing(&setup, &scan, &past));
    findings.extend(diagnose::plan::never_over_keep(&scan, &plan));

    let preview = Preview {
        claude_dir: &context.claude_dir,
        rules: &setup.rules,
        scan: &scan,
        plan: &plan,
        summary_of: closing::summary,
        findings: &findings,
        health_faults: &checkup::health(context).faults(&findings, plan.due().count()),
        next_command: context.console.command_with("sweep", &args.to_arguments()),
    };
    preview.as_scan(context.console);
    Ok(diagnose::exit_of_reading(&findings))
}

pub fn preview_sweep(context: &Context, args: &PlanArgs, force: bool) -> Result<Exit> {
    let mut setup = Setup::read(context, &args.policy, &args.routine)?;
    let (scan, registry) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let mut findings = findings_of_any_preview(&setup, &scan, &plan);
    let settings = checkup::all_settings(&setup, &scan);
    findings.extend(checkup::client_cleanup(&settings, plan.kept_runs(), &[], plan.now));
    if plan.due().next().is_some() {
        let if_running = if force { Finding::Forced } else { Finding::AppWouldRefuse };
        findings.extend(app::look(&setup.folders, &registry, Workers::Count)?.map(if_running));
    }
    let health = checkup::health(context);
    findings.extend(diagnose::plan::would_purge(
        &contents::read(&context.own()),
        health.last_sweep.as_ref(),
        plan.now,
    ));

    let preview = Preview {
        claude_dir: &context.claude_dir,
        rules: &setup.rules,
        scan: &scan,
        plan: &plan,
        summary_of: closing::summary,
        findings: &findings,
        health_faults: &health.faults(&findings, plan.due().count()),
        next_command: context.console.command_with(
            if force { "sweep --yes --force" } else { "sweep --yes" },
            &args.to_arguments(),
        ),
    };
    preview.as_dry_run(context.console);
    Ok(diagnose::exit_of_reading(&findings))
}

fn findings_of_any_preview(setup: &Setup, scan: &Scan, plan: &Plan) -> Vec<Finding> {
    let mut findings = diagnose::plan::findings(scan, plan, &setup.rules);
    findings.extend(checkup::cowork_left_alone(setup, scan, plan));
    findings
}
