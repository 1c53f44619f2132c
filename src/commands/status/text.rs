//! `status` as text.

use super::Status;
use crate::job::fault::Fault;
use crate::job::health::UnrecordedJob;
use crate::job::last_sweep::SweepResult;
use crate::model::evidence::Sign;
use crate::trash::contents::{Entry, Stage};
use crate::ui::page::Page;
use crate::ui::words::{self, HOW_TO_QUIT, count, number, runs_and_size};
use crate::ui::{faults, job_words, plan_text, policy_words, run_words};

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
            pasted => format!(", {} of them with a routine's prompt pasted in", number(pasted)),
        };
        page.field(
            "Other sessions",
            format_args!(
                "{} ({}){pasted}, never swept",
                number(self.scan.ordinary.len()),
                words::size(self.ordinary_bytes)
            ),
        );
    }

    fn show_left_alone(&self, page: &mut Page) {
        let lingering = self.lingering().into_iter().map(|id| {
            format!("the process of {}, a run that has ended", run_words::id(page.console, id))
        });
        let worktrees =
            self.worktrees.iter().map(|path| format!("the worktree {}", path.display()));
        let labels = std::iter::once("Left alone").chain(std::iter::repeat(""));
        let lines: Vec<_> = labels.zip(lingering.chain(worktrees)).collect();
        page.list(&lines, "leftover", |page, (label, text)| page.field(label, text));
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
            page.field("App's data dir", "none found");
        }
        for data_dir in &self.scan.data_dirs {
            let remark = match self.ghosts_in(data_dir) {
                _ if !data_dir.ours => ", another Claude folder's".to_owned(),
                0 => String::new(),
                ghosts => format!(", {} with no transcript", number(ghosts)),
            };
            page.field(
                "App's data dir",
                format_args!(
                    "{} ({} listed{remark})",
                    data_dir.path.display(),
                    count(data_dir.rows, "run")
                ),
            );
        }
    }

    fn show_policy(&self, page: &mut Page) {
        let general = policy_words::whole_without_whitelist(&self.plan.rules.general());
        page.field("Policy", &general);
        let special: Vec<_> = self
            .plan
            .routines
            .iter()
            .filter(|routine| policy_words::whole(routine) != general)
            .collect();
        page.list(&special, "routine", |page, routine| {
            page.field(
                "",
                format_args!(
                    "{}: {}",
                    words::routine(routine.name, routine.source),
                    policy_words::whole(routine)
                ),
            );
        });
        match self.context.config_file() {
            Some(file) => page.field("", format_args!("from {}", file.display())),
            None => page.field("", "from the defaults (no config file)"),
        }
    }

    fn show_trash(&self, page: &mut Page) {
        let (archived, trashed): (Vec<_>, Vec<_>) =
            self.trash.restorable().partition(|entry| entry.is_archived());
        let describe = |entries: &[&Entry]| {
            let runs = runs_and_size(entries.iter().map(|entry| entry.run.bytes));
            match entries.iter().filter(|entry| entry.stage == Stage::Held).count() {
                0 => runs,
                held => format!("{runs}, {} of them with no expiry", number(held)),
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
