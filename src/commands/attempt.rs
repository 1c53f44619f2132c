//! One attempt of `sweep --yes`: tidy the trash, scan, plan, sweep, and say how it went.

use anyhow::Result;
use jiff::Timestamp;

use super::context::{Context, Setup, look_for_app};
use super::tidy;
use crate::cli::{SweepArgs, Wait};
use crate::execute::lock::Lock;
use crate::execute::purge::Purged;
use crate::execute::sweep::{Deleted, Sweeper, Swept};
use crate::exit::Exit;
use crate::live::app::{self, Sighting};
use crate::live::registry::Registry;
use crate::plan::Plan;
use crate::report::sweep::{self as report, Totals};
use crate::report::{rows, words};
use crate::state::last_sweep::SweepResult;
use crate::state::trash;

pub struct Attempt<'a> {
    pub context: &'a Context<'a>,
    pub args: &'a SweepArgs,
    pub setup: &'a Setup,
    pub lock: Lock,
    pub if_blocked: IfBlocked,
}

pub enum IfBlocked {
    Refuse,
    Wait,
    /// The app counts as running, since it has not been seen to stay closed.
    TimedOutOn(Sighting),
}

pub enum Progress {
    Ended(Exit),
    Blocked { app: Sighting, next_expiry: Option<Timestamp> },
}

impl Attempt<'_> {
    pub fn run(self, totals: &mut Totals) -> Result<Progress> {
        let (context, console, setup) = (self.context, self.context.console, self.setup);
        // An app that quits during the scan may have changed its pins after they were read.
        let seen = match &self.if_blocked {
            IfBlocked::TimedOutOn(app) => Some(app.clone()),
            _ if self.args.force => None,
            _ => look_for_app(&setup.folders)?,
        };
        let tidied = tidy::tidy(context, &setup.folders, &self.lock, totals);
        let (mut scan, mut registry) = context.scan(setup)?;
        scan.problems.extend_from_slice(&tidied.problems);
        let plan = setup.plan(&scan)?;
        let notes = setup.notes(&scan, &plan, &[]);

        let mut swept = self.sweep(&plan, tidied.next_number, &mut registry, &seen)?;
        let mut gone = self.purge_at_once(&swept, tidied.next_number);
        swept.failed.append(&mut gone.failed);
        totals.add_swept(&swept);
        report::details(console, &swept);
        report::problems(console, &scan.problems);
        let (result, line) = self.tell(&plan, &swept, &gone, &tidied.news(), &notes);

        let setback = totals.failed.first().map(|it| format!("{}: {}", it.session_id, it.reason));
        let failure = setback.or(scan.problems.first().map(words::problem));
        // That flags leave nothing to sweep says nothing about what the app is holding up.
        let is_beside_the_point = result == SweepResult::Idle
            && seen.is_some()
            && !self.args.plan.to_arguments().is_empty();
        let put_off = (!is_beside_the_point).then_some(swept.stopped_by.is_some());
        let recorded = match &failure {
            Some(failure) => {
                context.record_sweep(SweepResult::Failed, format!("{failure}. {line}"), put_off)
            }
            None => context.record_sweep(result, line, put_off),
        };
        let next_expiry = tidied.next_expiry.into_iter().chain(swept.first_expiry()).min();
        let exit = match swept.stopped_by {
            Some(app) if result == SweepResult::Waiting => {
                return Ok(Progress::Blocked { app, next_expiry });
            }
            Some(_) => Exit::AppRunning,
            None => Exit::Done.or_failed(failure.is_some() || !recorded),
        };
        console.document(&rows::document(
            &context.claude_dir,
            &plan,
            &notes,
            &scan.problems,
            totals,
        ));
        Ok(Progress::Ended(exit))
    }

    fn sweep<'r>(
        &self,
        plan: &Plan<'r>,
        number: u64,
        registry: &mut Registry,
        seen: &Option<Sighting>,
    ) -> Result<Swept<'r>> {
        let (console, folders) = (self.context.console, &self.setup.folders);
        let look_for_app = |registry: &Registry| match seen {
            None if !self.args.force => app::look(folders, registry),
            seen => Ok(seen.clone()),
        };
        console.with_progress("Sweeping", |bar| {
            bar.set_length(plan.candidates().count() as u64);
            let mut announce = |deleted: &[Deleted]| {
                let before = bar.position() as usize;
                bar.inc(deleted.len() as u64);
                bar.suspend(|| report::deleted(console, plan, &folders.claude, before, deleted));
            };
            Sweeper { folders, registry, look_for_app: &look_for_app, announce: &mut announce }
                .sweep(&self.lock, plan, number)
        })
    }

    /// Purges what this sweep took with no undo days, and its folder if that leaves it empty.
    fn purge_at_once(&self, swept: &Swept, number: u64) -> Purged {
        let (own, now) = (self.context.own(), Timestamp::now());
        if swept.first_expiry().is_some_and(|it| it > now)
            || !trash::sweep_folder(&own, number).exists()
        {
            return Purged::default();
        }
        let is_due = |entry: &trash::Entry| entry.sweep.number == number && entry.has_expired(now);
        tidy::purge(self.context, &self.lock, &mut trash::read(&own), is_due)
    }

    /// A refusal, a timeout and an idle night each leave one line in a log. Returns its gist.
    fn tell(
        &self,
        plan: &Plan,
        swept: &Swept,
        gone: &Purged,
        news: &[String],
        notes: &[String],
    ) -> (SweepResult, String) {
        let console = self.context.console;
        let joined =
            |line: &str, notes: &[String]| [&[line.to_owned()], news, notes].concat().join(" ");
        let summary = report::summary(plan, swept, gone);
        let Some(app) = &swept.stopped_by else {
            if plan.candidates().next().is_none() {
                console.say(joined(&report::idle(plan), notes));
                return (SweepResult::Idle, report::idle(plan));
            }
            notes.iter().for_each(|note| console.say(note));
            let undo = (swept.deleted.len() > gone.ids.len())
                .then(|| self.context.command("restore --last", &[]));
            report::closing(console, &joined(&summary, &[]), undo.as_deref());
            return (SweepResult::Swept, summary);
        };
        if !swept.deleted.is_empty() {
            console.say(summary);
        }
        if let IfBlocked::Wait = self.if_blocked {
            let line = report::waiting(plan, swept, app);
            match self.args.wait == Some(Wait::Forever) || console.is_terminal() {
                true => console.say(joined(&line, &[])),
                false => news.iter().for_each(|news| console.say(news)),
            }
            return (SweepResult::Waiting, line);
        }
        let line = report::refusal(plan, swept, app, self.args.wait.is_some());
        console.warn(joined(&line, &[]));
        (SweepResult::Refused, line)
    }
}
