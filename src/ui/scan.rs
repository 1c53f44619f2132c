//! `scan`, and the preview of a sweep.

use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::findings::{self, FailingJson};
use super::run_line::SummaryOf;
use super::words::{self, count};
use super::{plan, plan_json};
use crate::job::diagnose::{Finding, Weight};
use crate::plan::Plan;
use crate::plan::policy::Rules;
use crate::scan::Scan;

pub struct Preview<'a> {
    pub claude_dir: &'a Path,
    pub rules: &'a Rules,
    pub scan: &'a Scan,
    pub plan: &'a Plan<'a>,
    pub summary_of: SummaryOf,
    pub findings: &'a [Finding],
    pub health_faults: &'a [Finding],
    pub next_command: String,
}

impl Preview<'_> {
    pub fn as_scan(&self, console: &Console) {
        #[derive(Serialize)]
        struct More<'a> {
            failing: Vec<FailingJson<'a>>,
        }
        self.document(console, More { failing: findings::failing_json(self.findings) });
        if !console.json && !self.plan.routines.is_empty() {
            plan::routines(console, self.plan);
            console.blank();
        }
        self.runs_and_findings(console, 1);
        if self.plan.due().next().is_some() {
            console.suggest("To preview the sweep", &self.next_command);
        }
    }

    pub fn as_dry_run(&self, console: &Console) {
        #[derive(Serialize)]
        struct More {
            dry_run: bool,
        }
        self.document(console, More { dry_run: true });
        if !self.plan.routines.is_empty() {
            plan::policies(console, self.plan, self.rules);
            if console.is_brief() {
                plan::routines(console, self.plan);
            }
            console.blank();
        }
        self.runs_and_findings(console, 2);
        match self.plan.due().map(|(_, policy)| policy.undo_days).reduce(f64::min) {
            None => return console.say("This was a dry run, and there is nothing to sweep."),
            Some(0.0) => console
                .say("This was a dry run. Runs whose policy has no undo are deleted for good."),
            Some(days) => console.say(format_args!(
                "This was a dry run. A sweep can be undone for {}, then frees the disk.",
                words::days(days)
            )),
        }
        console.suggest("To sweep", &self.next_command);
    }

    fn document(&self, console: &Console, more: impl Serialize) {
        let findings = [self.findings, self.health_faults].concat();
        console.document(&plan_json::document(
            console,
            self.claude_dir,
            self.plan,
            &findings,
            more,
        ));
    }

    fn runs_and_findings(&self, console: &Console, lines_to_come: usize) {
        let folder = self.claude_dir.display();
        match (self.scan.runs.len(), self.scan.ordinary.len()) {
            (0, 0)
                if self
                    .findings
                    .iter()
                    .any(|finding| matches!(finding, Finding::CoworkPile(_))) =>
            {
                console.say(format_args!("No routine runs in {folder}."))
            }
            (0, 0) => console
                .say(format_args!("No sessions in {folder} yet, so there is nothing to sweep.")),
            (0, others) => console.say(format_args!(
                "No routine runs in {folder}, only {}, so there is nothing to sweep.",
                count(others, "other session")
            )),
            _ if console.json || self.plan.routines.is_empty() => {}
            _ => plan::runs(console, self.plan, self.summary_of),
        }
        findings::problems(console, self.findings);
        let mut faults = findings::sentences(console, self.findings, Weight::Fault);
        faults.extend(findings::faults_in_a_line(console, self.health_faults));
        findings::show_faults(console, &faults, lines_to_come + 1);
        findings::notes(console, self.findings, lines_to_come);
    }
}
