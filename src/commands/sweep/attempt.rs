//! One attempt to sweep, from the look for the app to the last run moved.

use std::cell::OnceCell;

use anyhow::Result;
use jiff::Timestamp;

use super::wait::Waiting;
use super::{SweepArgs, report};
use crate::commands::Invocation;
use crate::commands::context::Context;
use crate::job::fault::Fault;
use crate::job::last_sweep::{self, ERROR, MOVING, SweepRecord, SweepResult, TIDYING};
use crate::plan::Plan;
use crate::scan::app::{self, Workers};
use crate::scan::cleanup::settings::Layers;
use crate::scan::cowork::pile;
use crate::scan::{Detail, EarlierReads, Options, Scan};
use crate::sys::files::Problem;
use crate::sys::lock::Lock;
use crate::trash::app_guard::AppGuard;
use crate::trash::move_in::{Sweeper, Swept};
use crate::trash::tidy::{self, Tidied};
use crate::trash::{NotDone, contents};
use crate::ui::console::Console;
use crate::ui::findings::Findings;
use crate::ui::{faults, notes, words};

/// What an attempt needs.
pub struct Inputs<'a> {
    pub context: &'a Context<'a>,
    pub lock: &'a Lock,
    pub args: &'a SweepArgs,
    pub waiting: &'a Waiting<'a>,
    pub command_id: &'a str,
    pub earlier_reads: Option<&'a EarlierReads>,
}

/// All that one attempt did and found. After an error it has what was done until then.
pub struct Attempt<'s> {
    /// How far it got with the due runs. It is `Failed` exactly if there is an `error`.
    pub ending: SweepResult,
    pub error: Option<anyhow::Error>,
    pub tidied: Tidied,
    pub scan: Option<&'s Scan>,
    pub plan: Option<Plan<'s>>,
    pub swept: Swept<'s>,
    pub findings: Findings,
    strays: Option<Vec<String>>,
}

impl<'s> Attempt<'s> {
    /// Makes an attempt. `scan` is an empty place for the scan, which the result refers to.
    pub fn make(inputs: &Inputs, scan: &'s OnceCell<Scan>) -> Self {
        let mut attempt = Attempt::not_begun();
        match attempt.take_steps(inputs, scan) {
            Ok(ending) => attempt.ending = ending,
            Err(error) => attempt.error = Some(error),
        }
        // This comes last, so that it takes no time from a gap of the app's. It is done after an
        // error too, since a task can be renamed while sweeps are failing.
        let runs = attempt.scan.map_or(&[][..], |scan| &scan.runs);
        if let Err(error) = inputs.context.note_names(inputs.lock, runs) {
            attempt.findings.add([Fault::Unwritable(Problem::new(
                &inputs.context.own().0,
                error.root_cause(),
            ))]);
        }
        attempt
    }

    pub fn failed(error: anyhow::Error) -> Self {
        Attempt { error: Some(error), ..Attempt::not_begun() }
    }

    fn not_begun() -> Self {
        Attempt {
            ending: SweepResult::Failed,
            error: None,
            tidied: Tidied::default(),
            scan: None,
            plan: None,
            swept: Swept::default(),
            findings: Findings::default(),
            strays: None,
        }
    }

    fn take_steps(&mut self, inputs: &Inputs, scan: &'s OnceCell<Scan>) -> Result<SweepResult> {
        let Inputs { context, args, waiting, earlier_reads, .. } = *inputs;
        let console = context.console;
        let rules = context.rules(&args.plan.policy, &args.plan.routine)?;
        let locked = context.locked_trash(inputs.lock);

        // 1. Look for the app. This comes before the scan, since the app may change its pins until
        // it quits.
        let guard = AppGuard::look(&context.folders, args.force, waiting.workers)?;

        // 2. Tidy the trash.
        let archive = context.archive_rules(context.config()?);
        self.tidied =
            console.with_progress("Purging", |progress| tidy::tidy(&locked, &archive, progress))?;
        self.note_state_of_trash(context);

        // 3. Scan.
        // The usage is read too, so that the manifest can note each run's figures.
        let options =
            Options { detail: Detail::Usage, earlier_reads, ..Context::options_for(&rules) };
        let scanned = context.scan(&options)?;
        let scan = *self.scan.insert(scan.get_or_init(|| scanned));

        // 4. Plan.
        let plan = &*self.plan.insert(context.plan(scan, &rules)?);

        // 5. Move the due runs.
        console.with_progress("Sweeping", |progress| {
            let sweeper = Sweeper {
                locked: &locked,
                guard: &guard,
                purge: self.tidied.purge,
                command_id: inputs.command_id,
                registry: scan.registry.clone(),
                lists: &scan.lists,
                progress,
                announce: &mut report::announcer(console, plan, &context.folders.claude),
            };
            sweeper.sweep(plan, &mut self.swept)
        })?;

        let findings = &mut self.findings;
        findings.append(Findings::of_plan(scan, plan));
        // No project's settings are read, as that could hang a job.
        findings.notes.extend(notes::cleanup_of(
            console,
            &Layers::read(&context.folders, None),
            plan.kept_runs(),
            &[],
        ));
        findings.notes.extend(notes::history_not_written(&self.swept.purged));
        if args.force && !self.swept.runs.is_empty() {
            let app = app::look_now(&context.folders, Workers::Count).ok().flatten();
            findings.notes.extend(app.as_ref().map(notes::forced));
        }
        // These are for a person, and measuring Cowork's runs can mean reading gigabytes.
        if !args.is_unattended() {
            let cowork = pile::left_alone(scan, &pile::in_each_data_dir(scan), &plan.left_alone);
            findings.notes.extend(notes::cowork_left_alone(cowork));
            findings.notes.extend(notes::kept_as_restored(plan));
        }

        Ok(match self.swept.stopped_by {
            Some(_) if waiting.has_time_left() => SweepResult::Waiting,
            Some(_) => SweepResult::Refused,
            None if plan.due().next().is_none() => SweepResult::Idle,
            None => SweepResult::Swept,
        })
    }

    fn note_state_of_trash(&mut self, context: &Context) {
        let Attempt { tidied, findings, .. } = self;
        findings.add_problems(tidied.problems.iter().cloned());
        findings.add(tidied.write_problem.clone().map(Fault::Unwritable));
        findings.notes.extend(notes::history_not_written(&tidied.purged));
        findings.notes.extend(tidied.doubts_the_clock.then(|| notes::CLOCK_JUMPED.to_owned()));

        // Each stray is named once, and not every night.
        let last = last_sweep::read(&context.own()).ok().flatten();
        let named = last.map(|last| last.strays).unwrap_or_default();
        let mut strays = contents::strays(&context.own());
        self.strays = Some(strays.iter().map(|path| words::path(path)).collect());
        strays.retain(|path| !named.contains(&words::path(path)));
        findings.notes.extend(notes::strays(&strays));
    }

    pub fn due(&self) -> usize {
        self.plan.as_ref().map_or(0, |plan| plan.due().count())
    }

    pub fn still_due(&self) -> usize {
        self.due() - self.swept.runs.len()
    }

    /// When the next run in the trash expires.
    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.tidied.next_expiry.into_iter().chain(self.swept.first_expiry()).min()
    }

    /// What `status` is to know of this attempt.
    pub fn record(&self, invocation: &Invocation, args: &SweepArgs) -> SweepRecord {
        let (failure_subject, message) = self.first_failure(invocation.console).unzip();
        SweepRecord {
            at: invocation.now(),
            ending: self.ending,
            failure_subject,
            message: message.unwrap_or_else(|| report::gist(invocation.console, args, self)),
            scope: args.scope(),
            is_job: args.is_job(),
            strays: self.strays.clone(),
        }
    }

    /// The subject and the description of the first thing that went wrong, if anything did.
    fn first_failure(&self, console: &Console) -> Option<(String, String)> {
        let of_run = |subject: &str, run: &NotDone| {
            (subject.to_owned(), format!("{}: {}", run.session_id, run.reason))
        };
        if let Some(error) = &self.error {
            Some((ERROR.to_owned(), format!("{error:#}")))
        } else if let Some(run) = self.swept.failed.first() {
            Some(of_run(MOVING, run))
        } else if let Some(run) = self.tidied.failures().next() {
            Some(of_run(TIDYING, run))
        } else {
            let fault = self.findings.faults().first()?;
            Some((fault.subject(), faults::sentence(console, fault)))
        }
    }
}
