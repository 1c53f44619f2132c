//! `status` as text.

use super::Status;
use crate::job::fault::Fault;
use crate::job::health::UnrecordedJob;
use crate::job::last_sweep::SweepResult;
use crate::model::evidence::Sign;
use crate::trash::contents::{Entry, Stage};
use crate::ui::page::Page;
use crate::ui::words::{self, HOW_TO_QUIT, count, number, runs_and_size};
use crate::ui::{faults, job_words, plan_text, reasons};

/// Adds every fault, with none folded away.
pub fn all_faults(page: &mut Page, all: &[Fault]) {
    all.iter().for_each(|fault| show_fault(page, fault));
}

fn show_fault(page: &mut Page, fault: &Fault) {
    page.fault(faults::sentence(page.console, fault));
}

impl Status<'_> {
    pub(super) fn show(&self, page: &mut Page) {
        page.list(self.findings.faults(), "fault", show_fault);
        page.field("Claude folder", self.context.folders.claude.display());
        self.show_sessions(page);
        self.show_left_alone(page);
        self.show_app(page);
        self.show_policy(page);
        self.show_trash(page);
        match self.health.unrecorded_job {
            None => job_words::show(page, self.health.job.as_ref()),
            Some(UnrecordedJob::DetailsLost) => {
                page.field("Job", "installed, but its details are lost")
            }
            Some(UnrecordedJob::HandWritten) => {
                page.field("Job", "a line of your own in the crontab")
            }
        }
        self.show_last_sweep(page);
        self.findings.show_notes(page);
    }

    fn show_sessions(&self, page: &mut Page) {
        let plan = self.plan;
        if plan.routines.is_empty() {
            page.field("Routine runs", "none");
        } else {
            let runs = runs_and_size(plan.verdicts().map(|verdict| verdict.run.bytes));
            page.field(
                "Routine runs",
                format_args!("{runs} of {}", count(plan.routines.len(), "routine")),
            );
            let protected = number(plan.kept().count());
            page.field(
                "",
                format_args!("to sweep: {}; protected: {protected}", plan_text::due(plan)),
            );
        }
        let pasted = match self.scan.ordinary_with(Sign::MarkerInOwnPrompt).count() {
            0 => String::new(),
            pasted => format!(" ({} with a pasted kickoff)", number(pasted)),
        };
        page.field(
            "Other sessions",
            format_args!("{}{pasted}, never swept", number(self.scan.ordinary.len())),
        );
    }

    fn show_left_alone(&self, page: &mut Page) {
        let lingering = self.lingering();
        let what = words::counts(&[
            (lingering.len(), "lingering run"),
            (self.worktrees.len(), "worktree"),
        ]);
        if what.is_empty() {
            return;
        }
        if page.console.is_brief() {
            return page.field("Left alone", what + " (-v lists them)");
        }
        page.field("Left alone", what);
        lingering
            .iter()
            .for_each(|id| page.field("", format_args!("{id} has ended, and its process has not")));
        self.worktrees.iter().for_each(|path| page.field("", path.display()));
    }

    fn show_app(&self, page: &mut Page) {
        match &self.app {
            Some(_) if page.console.is_brief() => page.field("Desktop app", "running"),
            Some(app) => {
                page.field("Desktop app", format_args!("running ({})", words::sighting(app)))
            }
            None => page.field("Desktop app", "not running"),
        }
        if self.scan.data_dirs.is_empty() {
            page.field("Data dir", "none found");
        }
        for data_dir in &self.scan.data_dirs {
            let ghosts = if data_dir.ours {
                count(self.ghosts_in(data_dir), "ghost")
            } else {
                "another Claude folder's".to_owned()
            };
            page.field(
                "Data dir",
                format_args!(
                    "{} ({}, {ghosts})",
                    data_dir.path.display(),
                    count(data_dir.rows, "record")
                ),
            );
        }
    }

    fn show_policy(&self, page: &mut Page) {
        page.field("Policy", reasons::policy(&self.plan.rules.general()));
        let special = self.routines_with_sections();
        if !special.is_empty() && page.console.is_brief() {
            let policy = page.console.command("policy");
            return page.field(
                "",
                format_args!("other for {}; see {policy}", count(special.len(), "routine")),
            );
        }
        match self.context.config_file() {
            Some(file) => page.field("", format_args!("from {}", file.display())),
            None => page.field("", "from the defaults (no config file)"),
        }
        for routine in special {
            let name = words::routine(routine.name, routine.source);
            page.field("", format_args!("{name}: {}", reasons::policy(&routine.policy)));
        }
    }

    fn show_trash(&self, page: &mut Page) {
        let (archived, trashed): (Vec<_>, Vec<_>) =
            self.trash.restorable().partition(|entry| entry.is_archived());
        let describe = |entries: &[&Entry]| {
            let runs = runs_and_size(entries.iter().map(|entry| entry.run.bytes));
            match entries.iter().filter(|entry| entry.stage == Stage::Held).count() {
                0 => runs,
                held => format!("{runs}, {} held with no expiry", number(held)),
            }
        };
        page.field(
            "Trash",
            if trashed.is_empty() { "empty".to_owned() } else { describe(&trashed) },
        );
        if !archived.is_empty() {
            page.field("Archive", describe(&archived));
        }
    }

    fn show_last_sweep(&self, page: &mut Page) {
        let console = page.console;
        let Some(last) = &self.health.last_sweep else {
            return page.field("Last sweep", "none yet");
        };
        let outcome = match last.result {
            SweepResult::Failed => "failed",
            SweepResult::Refused | SweepResult::Waiting => "put off, as the app was running",
            // The first sentence says what was swept.
            _ if console.is_brief() => {
                last.message.split_inclusive(". ").next().unwrap_or_default()
            }
            _ => &last.message,
        };
        page.field("Last sweep", format_args!("{}: {outcome}", console.minute(last.at)));
        if let Some(since) = last.put_off_since {
            let hint = if console.is_brief() { "" } else { HOW_TO_QUIT };
            let next = match self.health.has_waiter {
                true => "A sweep is waiting now, and needs the app closed for a moment.",
                false => "No sweep is waiting now; run sweep --yes with the app closed.",
            };
            page.field("Put off", format_args!("since {}. {next} {hint}", console.minute(since)));
        }
    }
}
