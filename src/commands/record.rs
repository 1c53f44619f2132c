//! Leaves word of how a sweep went: in our own folder for `status`, and on the desktop.

use anyhow::{Context as _, Result};

use super::cli::SweepArgs;
use super::context::Context;
use crate::job::diagnose::Finding;
use crate::job::diagnose::outcome::{self, SweepOutcome};
use crate::job::last_sweep::{self, ERROR, FailedSweep, Progress, Scope, SweepRecord, SweepResult};
use crate::job::{notifications, notified, notifier, own_files};
use crate::trash::clock_guard;
use crate::trash::contents::Trash;
use crate::trash::tidy::Tidied;
use crate::ui;

/// Returns whether it could be recorded.
pub fn attempt(
    context: &Context,
    args: &SweepArgs,
    outcome: &SweepOutcome,
    tidied: &Tidied,
    message: String,
) -> bool {
    let record = SweepRecord {
        at: context.now(),
        result: outcome.result(),
        message,
        subject: outcome.subject(),
        scope: args.plan.scope(),
        is_job: args.is_job(),
        progress: outcome.progress(),
        clock_doubted_at: tidied.clock_doubted_at,
        strays: tidied.strays.clone(),
    };
    store(context, record)
}

/// A missing Claude folder is not created for it.
fn store(context: &Context, record: SweepRecord) -> bool {
    !context.claude_dir.is_dir()
        || warn_of_failure(context, own_files::record_sweep(&context.own(), record))
}

/// Records an error that has cut a sweep short. Returns the fault that it is, if any.
pub fn error(
    context: &Context,
    error: &anyhow::Error,
    scope: Scope,
    is_job: bool,
) -> Option<Finding> {
    let at = context.now();
    let last = last_sweep::read(&context.own()).ok().flatten();
    let result = outcome::result_of_error(error);
    let failure =
        FailedSweep { at, scope, subject: ERROR.to_owned(), message: format!("{error:#}") };
    let has_failed = result == SweepResult::Failed;
    let record = SweepRecord {
        at,
        result,
        message: failure.message.clone(),
        subject: has_failed.then(|| failure.subject.clone()),
        scope: failure.scope.clone(),
        // A job that never gets the lock is as good as dead.
        is_job: is_job && has_failed,
        progress: Progress::Unknown,
        clock_doubted_at: clock_guard::doubt(last.as_ref(), &Trash::default(), at)
            .map(|doubt| doubt.since),
        strays: last.map(|last| last.strays).unwrap_or_default(),
    };
    store(context, record);
    has_failed.then_some(Finding::SweepFailed(failure))
}

/// If a notification cannot be shown, the log says so, and the next attempt tries again.
pub fn notify(context: &Context, findings: &[Finding]) {
    let before = notified::read(&context.own());
    let mut notified = before.clone();
    let is_usual_folder = context.claude_dir == context.environment.default_claude_dir();
    for (subject, finding) in notifications::due(findings, &mut notified, context.now()) {
        let text = ui::findings::notification(context.console, finding, is_usual_folder);
        let shown = notifier::call(&context.environment, &text).run(&context.environment);
        let shown = shown.context("cannot show a notification");
        if warn_of_failure(context, shown.map(drop)) {
            notified.sent.insert(subject, context.now());
        }
    }
    if notified != before && context.claude_dir.is_dir() {
        warn_of_failure(context, own_files::record_notified(&context.own(), &notified));
    }
}

fn warn_of_failure(context: &Context, result: Result<()>) -> bool {
    result.inspect_err(|error| context.console.warn(format_args!("warning: {error:#}"))).is_ok()
}
