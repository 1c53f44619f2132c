//! `scan`, and the preview of a sweep.

use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::words::{self, count};
use super::{findings, plan, plan_json};
use crate::diagnose::Finding;
use crate::plan::Plan;
use crate::plan::policy::Rules;
use crate::scan::Scan;

pub struct Preview<'a> {
    pub claude_dir: &'a Path,
    pub rules: &'a Rules,
    pub scan: &'a Scan,
    pub plan: &'a Plan<'a>,
    pub findings: &'a [Finding],
    pub health_faults: &'a [Finding],
    pub next_command: String,
}

impl Preview<'_> {
    pub fn as_scan(&self, console: &Console) {
        console.document(&plan_json::document(
            self.claude_dir,
            self.plan,
            &[self.findings, self.health_faults].concat(),
            (),
        ));
        if !console.json && !self.plan.routines.is_empty() {
            plan::routines(console, self.plan);
            console.blank();
        }
        self.runs_and_findings(console);
        if self.plan.due().next().is_some() {
            console.blank();
            console.suggest("To preview the sweep", &self.next_command);
        }
    }

    pub fn as_dry_run(&self, console: &Console) {
        #[derive(Serialize)]
        struct DryRun {
            dry_run: bool,
        }
        console.document(&plan_json::document(
            self.claude_dir,
            self.plan,
            &[self.findings, self.health_faults].concat(),
            DryRun { dry_run: true },
        ));
        if !self.plan.routines.is_empty() {
            plan::policies(console, self.plan, self.rules);
            console.blank();
        }
        self.runs_and_findings(console);
        console.blank();
        match self.plan.due().map(|(_, policy)| policy.undo_days).reduce(f64::min) {
            None => return console.say("This was a dry run, and there is nothing to sweep."),
            Some(0.0) => console
                .say("This was a dry run. Runs whose policy has no undo are deleted for good."),
            Some(days) => console.say(format_args!(
                "This was a dry run. A sweep can be undone for {}, and frees the disk after that.",
                words::amount(days, "day")
            )),
        }
        console.suggest("To sweep", &self.next_command);
    }

    fn runs_and_findings(&self, console: &Console) {
        let folder = self.claude_dir.display();
        match (self.scan.runs.len(), self.scan.ordinary.len()) {
            (0, 0) => console
                .say(format_args!("No sessions in {folder} yet, so there is nothing to sweep.")),
            (0, others) => console.say(format_args!(
                "No routine runs in {folder}, only {}, so there is nothing to sweep.",
                count(others, "other session")
            )),
            _ if console.json || self.plan.routines.is_empty() => {}
            _ => plan::runs(console, self.plan),
        }
        findings::plan_faults(console, self.findings);
        findings::faults_in_a_line(self.health_faults).inspect(|line| console.fault(line));
        findings::notes(console, self.findings);
        findings::problems(console, self.findings);
    }
}
