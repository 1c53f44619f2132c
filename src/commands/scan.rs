//! `scan`, and the preview of a sweep.

use anyhow::Result;

use super::checkup;
use super::context::Context;
use crate::cli::PlanArgs;
use crate::diagnose::{self, Finding};
use crate::exit::Exit;
use crate::live::app;
use crate::report::scan::Preview;
use crate::state::trash;

pub fn run(context: &Context, args: &PlanArgs) -> Result<Exit> {
    let setup = context.setup(&args.policy, args.routine.as_ref())?;
    let (scan, _) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let mut findings = diagnose::plan::findings(&scan, &plan, &setup.rules);
    findings.extend(diagnose::plan::never_over_keep(&plan));

    let preview = Preview {
        claude_dir: &context.claude_dir,
        rules: &setup.rules,
        scan: &scan,
        plan: &plan,
        findings: &findings,
        next_command: context.command("sweep", &args.to_arguments()),
    };
    preview.as_scan(context.console);
    Ok(diagnose::exit_of_reading(&findings))
}

pub fn preview_sweep(context: &Context, args: &PlanArgs) -> Result<Exit> {
    let setup = context.setup(&args.policy, args.routine.as_ref())?;
    let (scan, registry) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let mut findings = diagnose::plan::findings(&scan, &plan, &setup.rules);
    findings.extend(checkup::client_cleanup(&setup, &scan, &plan, &[]));
    if plan.due().next().is_some() {
        findings.extend(app::look(&setup.folders, &registry)?.map(Finding::AppWouldRefuse));
    }
    findings.extend(diagnose::plan::would_purge(&trash::read(&context.own()), plan.now));

    let preview = Preview {
        claude_dir: &context.claude_dir,
        rules: &setup.rules,
        scan: &scan,
        plan: &plan,
        findings: &findings,
        next_command: context.command("sweep --yes", &args.to_arguments()),
    };
    preview.as_dry_run(context.console);
    Ok(diagnose::exit_of_reading(&findings))
}
