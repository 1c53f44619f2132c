//! `sweep`.

use anyhow::Result;
use jiff::Timestamp;

use super::context::{Context, Setup, look_for_app};
use super::wait::{Waited, Waiting};
use crate::cli::{SweepArgs, Wait};
use crate::execute::lock::{Lock, Waiter};
use crate::execute::purge::{self, Purged};
use crate::execute::sweep::{Deleted, Sweeper, Swept};
use crate::execute::{self, own_files, restore};
use crate::exit::Exit;
use crate::plan::Plan;
use crate::report::sweep::{self as report, Tidied, Totals};
use crate::report::{self as reports, rows, words};
use crate::scan::Folders;
use crate::scan::app::{self, Sighting};
use crate::scan::registry::Registry;
use crate::state::last_sweep::SweepResult;
use crate::state::trash::{self, Entry};

pub fn run(context: &Context, args: &SweepArgs) -> Result<Exit> {
    let open_log = || -> Result<()> {
        if let Some(path) = &args.log {
            context.console.log_to(own_files::open_log(&context.environment.expand_home(path))?);
        }
        Ok(())
    };
    if !args.yes || args.dry_run {
        open_log()?;
        return super::scan::preview_sweep(context, &args.plan);
    }
    context.console.date_sentences();
    let mut command = Command { context, args, totals: Totals::default(), next_expiry: None };
    open_log().and_then(|()| command.until_done()).inspect_err(|error| {
        let result =
            if Exit::of(error) == Exit::Locked { SweepResult::Locked } else { SweepResult::Failed };
        command.record(result, format!("{error:#}"), None);
    })
}

struct Command<'a> {
    context: &'a Context<'a>,
    args: &'a SweepArgs,
    totals: Totals,
    next_expiry: Option<Timestamp>,
}

enum Attempt {
    Ended(Exit),
    Blocked(Sighting),
}

impl Command<'_> {
    fn until_done(&mut self) -> Result<Exit> {
        let (context, console) = (self.context, self.context.console);
        if !context.claude_dir.exists() {
            self.setup()?;
            return self.end_early(&format!(
                "Nothing to sweep: there are no sessions in {} yet.",
                context.claude_dir.display()
            ));
        }
        let mut waiter = None;
        if self.args.wait == Some(Wait::Forever) {
            waiter = Waiter::become_it(&context.own())?;
            if waiter.is_none() {
                return self.end_early("Another sweep is already waiting for the app to quit.");
            }
        }
        let waiting = Waiting::new(self.args.wait, waiter);
        let mut timed_out_on = None;
        loop {
            let setup = self.setup()?;
            let lock = waiting.lock(context)?;
            let may_wait = self.args.wait.is_some() && timed_out_on.is_none();
            let mut app = match self.attempt(&setup, &lock, timed_out_on.take(), may_wait)? {
                Attempt::Ended(exit) => return Ok(exit),
                Attempt::Blocked(app) => app,
            };
            drop(lock);
            console.flush();
            loop {
                match waiting.for_app_to_quit(&setup.folders, &mut app, self.next_expiry)? {
                    Waited::AppQuit => break,
                    Waited::TimedOut => break timed_out_on = Some(app),
                    Waited::AskedToStop => {
                        return self.end_early("Stopped waiting: the job was removed.");
                    }
                    Waited::TimeToTidy => self.tidy_while_waiting(&setup.folders)?,
                }
            }
        }
    }

    fn setup(&self) -> Result<Setup> {
        self.context.setup(&self.args.plan.policy, self.args.plan.routine.as_ref())
    }

    fn end_early(&self, message: &str) -> Result<Exit> {
        let (context, notes) = (self.context, [message.to_owned()]);
        let plan = Plan { routines: Vec::new(), now: Timestamp::now() };
        context.console.document(&rows::document(
            &context.claude_dir,
            &plan,
            &notes,
            &[],
            &self.totals,
        ));
        context.console.say(message);
        Ok(Exit::Done)
    }

    /// Tidies, scans, sweeps and reports. After a timeout the app counts as running, as it has not
    /// been seen to stay closed.
    fn attempt(
        &mut self,
        setup: &Setup,
        lock: &Lock,
        timed_out_on: Option<Sighting>,
        may_wait: bool,
    ) -> Result<Attempt> {
        let (context, console) = (self.context, self.context.console);
        let (tidied, number) = self.tidy(&setup.folders, lock);
        let (mut scan, mut registry) = context.scan(setup)?;
        scan.problems.extend_from_slice(&tidied.problems);
        let plan = setup.plan(&scan)?;
        let notes = setup.notes(&scan, &plan, &[]);
        let swept = self.sweep(setup, lock, &plan, number, &mut registry, &timed_out_on)?;
        let gone = self.purge_at_once(lock, &swept, number);
        self.totals.add_swept(&swept);
        self.totals.failed.extend_from_slice(&gone.failed);
        report::details(console, &swept);
        report::setbacks(console, "failed", &gone.failed);
        report::problems(console, &scan.problems);

        let summary = report::summary(&plan, &swept, &gone);
        if !swept.deleted.is_empty() && swept.stopped_by.is_some() {
            console.say(&summary);
        }
        let (mut result, line) = match &swept.stopped_by {
            Some(app) if may_wait => (SweepResult::Waiting, report::waiting(&plan, &swept, app)),
            Some(app) => {
                (SweepResult::Refused, report::refusal(&plan, &swept, app, timed_out_on.is_some()))
            }
            None if plan.candidates().next().is_none() => (SweepResult::Idle, report::idle(&plan)),
            None => (SweepResult::Swept, summary),
        };
        let mut sentences = [vec![line.clone()], tidied.news()].concat();
        match result {
            SweepResult::Refused => console.warn(sentences.join(" ")),
            // A wait that times out leaves one line in a log.
            SweepResult::Waiting
                if self.args.wait != Some(Wait::Forever) && !console.is_terminal() =>
            {
                tidied.news().iter().for_each(|news| console.say(news));
            }
            SweepResult::Swept => {
                notes.iter().for_each(|note| console.say(note));
                if swept.deleted.len() > gone.ids.len() {
                    sentences.push(format!("To undo: {}", context.command("restore --last", &[])));
                }
                console.say(sentences.join(" "));
            }
            _ => console.say([&sentences[..], &notes].concat().join(" ")),
        }

        let first_failure =
            self.totals.failed.first().map(|it| format!("{}: {}", it.session_id, it.reason));
        let failure = first_failure.or(scan.problems.first().map(words::problem));
        let mut message = line;
        if let Some(failure) = &failure {
            (result, message) = (SweepResult::Failed, format!("{failure}. {message}"));
        }
        let recorded = self.record(result, message, Some(swept.stopped_by.is_some()));
        let exit = match swept.stopped_by {
            Some(app) if may_wait => return Ok(Attempt::Blocked(app)),
            Some(_) => Exit::AppRunning,
            None => Exit::Done.or_failed(failure.is_some() || !recorded),
        };
        console.document(&rows::document(
            &context.claude_dir,
            &plan,
            &notes,
            &scan.problems,
            &self.totals,
        ));
        Ok(Attempt::Ended(exit))
    }

    fn sweep<'r>(
        &self,
        setup: &Setup,
        lock: &Lock,
        plan: &Plan<'r>,
        number: u64,
        registry: &mut Registry,
        timed_out_on: &Option<Sighting>,
    ) -> Result<Swept<'r>> {
        let (console, folders) = (self.context.console, &setup.folders);
        let look_for_app = |registry: &Registry| match timed_out_on {
            Some(app) => Ok(Some(app.clone())),
            None if self.args.force => Ok(None),
            None => app::look(folders, registry),
        };
        console.with_progress("Sweeping", |bar| {
            bar.set_length(plan.candidates().count() as u64);
            let mut opening = Some(format!(
                "Sweeping {} in {}",
                reports::plan::candidates(plan),
                folders.claude.display()
            ));
            let mut announce = |deleted: &[Deleted]| {
                bar.inc(deleted.len() as u64);
                bar.suspend(|| {
                    opening.take().into_iter().for_each(|line| console.say(line));
                    deleted
                        .iter()
                        .for_each(|(run, _)| console.row(format_args!("deleted {}", run.id)));
                    console.flush();
                });
            };
            Sweeper { folders, registry, look_for_app: &look_for_app, announce: &mut announce }
                .sweep(lock, plan, number)
        })
    }

    /// Puts right what a crash left, and purges what has expired. Also returns a number for the
    /// next sweep.
    fn tidy(&mut self, folders: &Folders, lock: &Lock) -> (Tidied, u64) {
        let (started, mut trash) = (Timestamp::now(), trash::read(&folders.own()));
        let app_is_closed = || matches!(look_for_app(folders), Ok(None));
        let (recovered, unrecovered) = restore::recover(lock, &mut trash, folders, &app_is_closed);
        let purged = self.purge_expired(lock, &mut trash, |_| true);
        let expiries = trash.entries.iter().filter_map(Entry::expires_at);
        self.next_expiry = expiries.filter(|&expiry| expiry > started).min();
        let tidied = Tidied { recovered, unrecovered, purged, problems: trash.problems };
        report::setbacks(self.context.console, "failed", tidied.failures());
        self.totals.add_tidied(&tidied);
        (tidied, trash.latest_number.saturating_add(1))
    }

    fn tidy_while_waiting(&mut self, folders: &Folders) -> Result<()> {
        if let Some(lock) = Lock::take(&folders.own())? {
            let (tidied, _) = self.tidy(folders, &lock);
            tidied.news().iter().for_each(|news| self.context.console.say(news));
            self.context.console.flush();
        }
        Ok(())
    }

    /// Purges what this sweep took with no undo days, and its folder if that leaves it empty.
    fn purge_at_once(&mut self, lock: &Lock, swept: &Swept, number: u64) -> Purged {
        let first_expiry = swept.deleted.iter().map(|&(_, expires_at)| expires_at).min();
        self.next_expiry = self.next_expiry.into_iter().chain(first_expiry).min();
        let own = self.context.own();
        if first_expiry.is_some_and(|it| it > Timestamp::now())
            || !trash::sweep_folder(&own, number).exists()
        {
            return Purged::default();
        }
        self.purge_expired(lock, &mut trash::read(&own), |entry| entry.sweep.number == number)
    }

    fn purge_expired(
        &self,
        lock: &Lock,
        trash: &mut trash::Trash,
        among: impl Fn(&Entry) -> bool,
    ) -> Purged {
        let (context, now) = (self.context, Timestamp::now());
        let is_due = |entry: &Entry| among(entry) && entry.expires_at().is_some_and(|it| it <= now);
        let purged = context.console.with_progress("Purging", |bar| {
            purge::purge(lock, trash, is_due, &context.claude_dir, bar)
        });
        execute::remove_spent_sweeps(lock, trash);
        purged
    }

    /// Returns whether it could.
    fn record(&self, result: SweepResult, message: String, put_off: Option<bool>) -> bool {
        let context = self.context;
        if !context.claude_dir.is_dir() {
            return true;
        }
        let recorded = own_files::record_sweep(&context.own(), result, message, put_off);
        recorded
            .inspect_err(|error| context.console.warn(format_args!("warning: {error:#}")))
            .is_ok()
    }
}
