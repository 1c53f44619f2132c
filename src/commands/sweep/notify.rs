//! The desktop notifications that follow an attempt, each short enough for the corner of a screen.

use super::attempt::Attempt;
use crate::commands::Invocation;
use crate::commands::cleanup_threat::CleanupThreat;
use crate::commands::context::Context;
use crate::job::fault::Fault;
use crate::job::last_sweep::SweepRecord;
use crate::job::notifications::{self, Notice};
use crate::plan::{Plan, lasting};
use crate::runs::failing;
use crate::runs::index::Index;
use crate::scan::Detail;
use crate::scan::cleanup::expiry::WARNING_DAYS;
use crate::scan::cleanup::settings::Layers;
use crate::sys::clock;
use crate::sys::exit::Exit;
use crate::trash::contents;
use crate::ui::console::PROGRAM;
use crate::ui::escape::escape;
use crate::ui::words::{self, count};
use crate::ui::{faults, notes};

const LONGEST_CAUSE: usize = 200;

/// Sends those that are due. If one cannot be shown, the log says so.
pub fn send(
    invocation: &Invocation,
    context: Option<&Context>,
    attempt: &Attempt,
    record: &SweepRecord,
) {
    let mut notices = notices(invocation, attempt, record);
    notices.extend(
        context
            .zip(attempt.plan.as_ref())
            .and_then(|(context, plan)| cleanup_notice(invocation, context, plan)),
    );
    // Only the context's environment gives up on a slow notifier when the app quits.
    let environment =
        context.map_or(&invocation.environment, |context| &context.folders.environment);
    for error in notifications::send(environment, &invocation.claude_dir, &notices) {
        invocation.console.warn(format_args!("warning: {error:#}"));
    }
}

fn notices(invocation: &Invocation, attempt: &Attempt, record: &SweepRecord) -> Vec<Notice> {
    let mut faults = [attempt.findings.faults(), &attempt.findings.job_faults].concat();
    // That another command held the lock is no fault.
    if attempt.error.as_ref().is_some_and(|error| Exit::of(error) != Exit::Locked) {
        faults.extend(record.failure().map(Fault::SweepFailed));
    }
    let of_fault = |fault: &Fault| {
        let text = match fault {
            Fault::PutOff { runs: 1, .. } => {
                "1 run is waiting. Quit Claude for a moment.".to_owned()
            }
            Fault::PutOff { runs, .. } => {
                format!("{} are waiting. Quit Claude for a moment.", count(*runs, "run"))
            }
            _ => with_pointer(invocation, &faults::cause(fault), "status"),
        };
        Notice::of_fault(fault, text)
    };
    let mut notices: Vec<_> = faults.iter().filter_map(of_fault).collect();

    if let (Some(scan), Some(plan)) = (attempt.scan, &attempt.plan) {
        let trash = contents::read(&invocation.own());
        let index = Index::read(&invocation.own(), scan, &trash, Detail::Evidence);
        for failing in failing::find(&index, &plan.rules, plan.now) {
            let text =
                with_pointer(invocation, &notes::failing(invocation.console, &failing), "runs");
            notices.push(Notice::of_failing(&failing, text));
        }
    }
    notices
}

fn cleanup_notice(invocation: &Invocation, context: &Context, plan: &Plan) -> Option<Notice> {
    let horizon = clock::days_after(plan.now, WARNING_DAYS.into());
    let threat = CleanupThreat::find(
        &lasting::runs(plan, &context.local_now()),
        &Layers::read(&context.folders, None),
        horizon,
    )?;
    let text = threat.sentence(invocation.console, |words| command(invocation, words));
    Some(Notice::of_cleanup(escape(&text).into_owned()))
}

/// The cause, followed by the subcommand that tells more.
fn with_pointer(invocation: &Invocation, cause: &str, subcommand: &str) -> String {
    escape(&format!(
        "{} See {}.",
        words::fit(cause, LONGEST_CAUSE),
        command(invocation, subcommand)
    ))
    .into_owned()
}

/// A command for the reader. The job names even the usual Claude folder, which a reader need not.
fn command(invocation: &Invocation, words: &str) -> String {
    if invocation.claude_dir == invocation.environment.default_claude_dir() {
        format!("{PROGRAM} {words}")
    } else {
        invocation.console.command(words)
    }
}
