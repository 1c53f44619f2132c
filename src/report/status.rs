//! `status`: what there is, what is in force, and whether sweeping works.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::console::Console;
use super::findings::{self, FindingsJson};
use super::fold::folded;
use super::health::{self, LastSweepJson};
use super::reasons;
use super::schedule::JobJson;
use super::words::{self, count, number, runs_and_size};
use crate::diagnose::Finding;
use crate::diagnose::health::Health;
use crate::evidence::{Meaning, Sign};
use crate::live::app::Sighting;
use crate::plan::Plan;
use crate::plan::policy::{Policy, Rules};
use crate::run::{Outcome, Run};
use crate::scan::Scan;
use crate::scan::desktop::ScannedDataDir;
use crate::state::trash::{Stage, Trash};

pub struct Status<'a> {
    pub claude_dir: &'a Path,
    /// If there is one.
    pub config_file: Option<&'a Path>,
    pub rules: &'a Rules,
    pub scan: &'a Scan,
    pub plan: &'a Plan<'a>,
    pub app: Option<Sighting>,
    /// For each data_dir, the size of each Cowork run.
    pub cowork: Vec<Vec<u64>>,
    pub trash: Trash,
    pub worktrees: BTreeSet<PathBuf>,
    pub health: &'a Health,
    pub findings: &'a [Finding],
}

#[derive(Serialize)]
struct Document<'a> {
    claude_dir: String,
    config: Option<String>,
    policy: Policy,
    routine_policies: BTreeMap<&'a str, &'a Policy>,
    app_running: bool,
    app: Option<String>,
    routines: usize,
    runs: usize,
    bytes: u64,
    to_sweep: usize,
    to_sweep_bytes: u64,
    protected: usize,
    ordinary: usize,
    marker_not_run: usize,
    desktop_dirs: Vec<DataDirJson>,
    worktrees: Vec<String>,
    lingering: Vec<&'a str>,
    trash: TrashJson,
    job: Option<JobJson<'a>>,
    waiting: bool,
    last_sweep: Option<LastSweepJson<'a>>,
    #[serde(flatten)]
    findings: FindingsJson,
}

#[derive(Serialize)]
struct DataDirJson {
    path: String,
    rows: usize,
    ghosts: usize,
    swept: bool,
    cowork_runs: usize,
    cowork_bytes: u64,
}

#[derive(Serialize)]
struct TrashJson {
    runs: usize,
    bytes: u64,
}

impl Status<'_> {
    fn ghosts_in(&self, data_dir: &ScannedDataDir) -> usize {
        let is_there = |run: &&Run| {
            run.files
                .iter()
                .any(|file| file.kind.is_record() && file.path.starts_with(&data_dir.path))
        };
        self.scan.runs.iter().filter(|run| run.is_ghost()).filter(is_there).count()
    }

    fn worktrees(&self) -> Vec<String> {
        self.worktrees.iter().map(|path| words::path(path)).collect()
    }

    /// Runs that have ended, and whose process has not.
    fn lingering(&self) -> Vec<&str> {
        let runs = self.plan.verdicts().map(|verdict| verdict.run);
        let lingers = |run: &&Run| run.outcome != Outcome::CutOff && run.shows(Meaning::Live);
        runs.filter(lingers).map(|run| &*run.id).collect()
    }

    fn policy_source(&self) -> String {
        self.config_file.map_or("the defaults (no config file)".to_owned(), words::path)
    }

    fn document(&self) -> Document<'_> {
        let data_dir = |(data_dir, cowork): (&ScannedDataDir, &Vec<u64>)| DataDirJson {
            path: words::path(&data_dir.path),
            rows: data_dir.rows,
            ghosts: self.ghosts_in(data_dir),
            swept: data_dir.ours,
            cowork_runs: cowork.len(),
            cowork_bytes: cowork.iter().sum(),
        };
        let special = self.plan.routines.iter().filter(|routine| !routine.sections.is_empty());
        Document {
            claude_dir: words::path(self.claude_dir),
            config: self.config_file.map(words::path),
            policy: self.rules.general(),
            routine_policies: special.map(|routine| (routine.name, &routine.policy)).collect(),
            app_running: self.app.is_some(),
            app: self.app.as_ref().map(words::sighting),
            routines: self.plan.routines.len(),
            runs: self.scan.runs.len(),
            bytes: self.scan.runs.iter().map(|run| run.bytes).sum(),
            to_sweep: self.plan.due().count(),
            to_sweep_bytes: self.plan.due().map(|(run, _)| run.bytes).sum(),
            protected: self.plan.kept().count(),
            ordinary: self.scan.ordinary.len(),
            marker_not_run: self.scan.ordinary_with(Sign::MarkerInOwnPrompt).count(),
            desktop_dirs: self.scan.data_dirs.iter().zip(&self.cowork).map(data_dir).collect(),
            worktrees: self.worktrees(),
            lingering: self.lingering(),
            trash: TrashJson {
                runs: self.trash.restorable().count(),
                bytes: self
                    .trash
                    .restorable()
                    .map(|entry| entry.run.bytes)
                    .fold(0, u64::saturating_add),
            },
            job: self.health.job.as_ref().and_then(JobJson::of),
            waiting: self.health.has_waiter,
            last_sweep: self.health.last_sweep.as_ref().map(LastSweepJson::of),

            findings: FindingsJson::of(self.findings),
        }
    }

    pub fn show(&self, console: &Console, only_faults: bool) {
        if console.json {
            console.document(&self.document());
        } else if only_faults {
            health::faults(console, self.findings);
        } else {
            self.text(console);
        }
        findings::problems(console, self.findings);
    }

    fn text(&self, console: &Console) {
        health::faults(console, self.findings);
        if self.findings.iter().any(Finding::is_fault) {
            console.blank();
        }
        console.field("Claude folder", self.claude_dir.display());
        self.sessions(console);
        self.desktop(console);
        console.field("Policy", reasons::policy(&self.rules.general()));
        console.field("", format_args!("from {}", self.policy_source()));
        let special: Vec<_> =
            self.plan.routines.iter().filter(|routine| !routine.sections.is_empty()).collect();
        folded(console, &special, 5, "routine", |routine| {
            console
                .field("", format_args!("{}: {}", routine.name, reasons::policy(&routine.policy)));
        });
        let held = self.trash.entries.iter().filter(|entry| entry.stage == Stage::Held).count();
        let held = if held > 0 {
            format!(", {} held with no expiry", number(held))
        } else {
            String::new()
        };
        let contents = self.trash.restorable().next().map(|_| super::trash::contents(&self.trash));
        console.field("Trash", contents.unwrap_or("empty".to_owned()) + &held);
        health::show(console, self.health);
        findings::notes(console, self.findings);
    }

    fn sessions(&self, console: &Console) {
        if self.scan.runs.is_empty() {
            console.field("Routine runs", "none");
        } else {
            let runs = runs_and_size(self.scan.runs.iter().map(|run| run.bytes));
            let routines = count(self.plan.routines.len(), "routine");
            let to_sweep = super::plan::due(self.plan);
            let kept = self.plan.kept().count();
            console.field("Routine runs", format_args!("{runs} of {routines}"));
            console.field("", format_args!("to sweep: {to_sweep}; protected: {}", number(kept)));
        }
        console.field(
            "Other sessions",
            format_args!("{}, never swept", number(self.scan.ordinary.len())),
        );
        let marked = self.scan.ordinary_with(Sign::MarkerInOwnPrompt).count();
        if marked > 0 {
            console.field("", format_args!(
                "{} with a routine's marker in the first prompt, but not taken as runs. If that \
                 number grows, Claude Code's format may have changed.",
                number(marked)
            ));
        }
        let lingering = self.lingering();
        if !lingering.is_empty() {
            let runs = count(lingering.len(), "finished run");
            console.field(
                "Lingering",
                format_args!("{runs} whose process is still there, left alone"),
            );
            folded(console, &lingering, 3, "run", |id| console.field("", id));
        }
        let worktrees = self.worktrees();
        if !worktrees.is_empty() {
            console.field(
                "Worktrees",
                format_args!("{} from runs, left alone", number(worktrees.len())),
            );
            folded(console, &worktrees, 3, "worktree", |path| console.field("", path));
        }
    }

    fn desktop(&self, console: &Console) {
        match &self.app {
            Some(app) => {
                console.field("Desktop app", format_args!("running ({})", words::sighting(app)))
            }
            None => console.field("Desktop app", "not running"),
        }
        if self.scan.data_dirs.is_empty() {
            console.field("App data", "none found");
        }
        for (data_dir, cowork) in self.scan.data_dirs.iter().zip(&self.cowork) {
            console.field("App data", data_dir.path.display());
            let ghosts = if data_dir.ours {
                count(self.ghosts_in(data_dir), "ghost")
            } else {
                "another Claude folder's".to_owned()
            };
            console.field("", format_args!("{}, {ghosts}", count(data_dir.rows, "row")));
            if !cowork.is_empty() {
                console.field(
                    "",
                    format_args!("Cowork: {}, left alone", runs_and_size(cowork.iter().copied())),
                );
            }
        }
    }
}
