//! `scan`: the routines and their runs. The preview of a sweep shows the same plan.

use anyhow::Result;

use super::Invocation;
use super::context::Context;
use super::flags::PlanArgs;
use crate::plan::{Plan, Reason, Verdict};
use crate::runs::failing;
use crate::runs::index::Index;
use crate::scan::cowork::pile;
use crate::scan::{Detail, Scan};
use crate::sys::exit::Exit;
use crate::ui::console::{Console, PROGRAM};
use crate::ui::findings::Findings;
use crate::ui::json::Json;
use crate::ui::page::Page;
use crate::ui::words::{self, count};
use crate::ui::{notes, plan_json, plan_text};

pub fn run(invocation: &Invocation, args: &PlanArgs) -> Result<Exit> {
    scan(invocation, args, |_| {})
}

/// The program with no subcommand. Whoever starts it that way may not know the others yet.
pub fn run_bare(invocation: &Invocation) -> Result<Exit> {
    scan(invocation, &PlanArgs::default(), |page| {
        page.suggest("To see all commands", &format!("{PROGRAM} --help"))
    })
}

/// `closing` adds the last lines of the text.
fn scan(invocation: &Invocation, args: &PlanArgs, closing: fn(&mut Page)) -> Result<Exit> {
    let context = Context::read(invocation)?;
    let console = context.console;
    let rules = context.rules(&args.policy, &args.routine)?;
    let scan = context.scan_for(&rules)?;
    let plan = context.plan(&scan, &rules)?;

    let mut preview = Preview::of(&context, &scan, &plan);
    let trash = context.trash();
    let index = Index::read(&context.own(), &scan, &trash, Detail::Evidence);
    preview.findings.failing = failing::find(&index, &plan.rules, plan.now);
    preview.findings.notes.extend(notes::history_not_read(&index));
    preview.findings.notes.extend(finished_tasks(console, &plan));
    preview
        .findings
        .notes
        .splice(..0, notes::conversations_expiring(console, &context.folders, &scan));

    preview.findings.warn_of_problems(console);
    console.emit(
        |json| {
            preview.add_to_json(json);
            preview.findings.add_failing_to_json(json);
        },
        |page| {
            if !plan.routines.is_empty() {
                plan_text::routines(page, &plan);
                page.blank();
            }
            preview.show_runs_and_findings(page);
            if plan.due().next().is_some() {
                page.suggest(
                    "To preview the sweep",
                    &console.command_with("sweep", &args.to_arguments()),
                );
            }
            closing(page);
        },
    );
    Ok(preview.findings.exit_of_reading())
}

/// A plan that is only shown, with what a reader should know beside it.
pub struct Preview<'a> {
    context: &'a Context<'a>,
    scan: &'a Scan,
    plan: &'a Plan<'a>,
    has_cowork_runs: bool,
    pub findings: Findings,
}

impl<'a> Preview<'a> {
    pub fn of(context: &'a Context, scan: &'a Scan, plan: &'a Plan) -> Self {
        let mut findings = Findings::of_plan(scan, plan);
        let cowork = pile::left_alone(scan, &pile::in_each_data_dir(scan), &plan.left_alone);
        findings.notes.splice(..0, notes::cowork_left_alone(cowork));
        findings.notes.extend(notes::without_effect(plan, &plan.rules.flags, |_| true));
        findings.notes.extend(notes::kept_as_restored(plan));
        findings.job_faults = context.health().faults(findings.faults(), plan.due().count());
        Preview { context, scan, plan, has_cowork_runs: cowork.runs > 0, findings }
    }

    pub fn add_to_json(&self, json: &mut Json) {
        json.add("claude_dir", words::path(&self.context.folders.claude));
        plan_json::add(json, Some(self.plan));
        self.findings.add_to_json(json, self.context.console);
    }

    pub fn show_runs_and_findings(&self, page: &mut Page) {
        let folder = self.context.folders.claude.display();
        match (self.scan.runs.len(), self.scan.ordinary.len()) {
            (0, 0) if self.has_cowork_runs => {
                page.say(format_args!("No routine runs in {folder}."))
            }
            (0, 0) => {
                page.say(format_args!("No sessions in {folder} yet, so there is nothing to sweep."))
            }
            (0, others) => page.say(format_args!(
                "No routine runs in {folder}, only {}, so there is nothing to sweep.",
                count(others, "other session")
            )),
            _ if self.plan.routines.is_empty() => {}
            _ => plan_text::runs(page, self.plan),
        }
        self.findings.show(page);
    }
}

/// Points out the tasks that will not run again, and whose last runs only the counts keep.
fn finished_tasks(console: &Console, plan: &Plan) -> Option<String> {
    let would_go = |verdict: &Verdict| {
        verdict.run.is_task_finished
            && !verdict.sweeps()
            && verdict.reasons.iter().all(Reason::is_a_count)
    };
    let finished = plan.routines.iter().filter(|routine| {
        routine.policy.finished_tasks_days.is_infinite() && routine.verdicts.iter().any(would_go)
    });
    let names: Vec<_> =
        finished.map(|routine| words::routine(routine.name, routine.source)).collect();
    (!names.is_empty()).then(|| {
        format!(
            "The last runs of {} stay for ever, though no more will come. To let such runs go \
             after a month: {}",
            words::some_of(&names, "task"),
            console.command("policy set --finished-tasks-days 30"),
        )
    })
}
