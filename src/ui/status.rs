//! `status`: what there is, what is in force, and whether sweeping works.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::console::Console;
use super::findings::{self, FailingJson, FindingsJson};
use super::health::{self, LastSweepJson};
use super::reasons;
use super::schedule::JobJson;
use super::words::{self, count, number, runs_and_size};
use crate::job::diagnose::Finding;
use crate::job::health::Health;
use crate::model::evidence::{Meaning, Sign};
use crate::model::run::{Outcome, Run};
use crate::plan::Plan;
use crate::plan::policy::{Policy, Rules};
use crate::scan::Scan;
use crate::scan::app::Sighting;
use crate::scan::cowork::pile::Pile;
use crate::scan::desktop::ScannedDataDir;
use crate::trash::contents::{Stage, Trash};

/// The most that a first screen has below the faults.
const LINES_OF_FIELDS: usize = 18;

pub struct Status<'a> {
    pub claude_dir: &'a Path,
    /// If there is one.
    pub config_file: Option<&'a Path>,
    pub rules: &'a Rules,
    pub scan: &'a Scan,
    pub plan: &'a Plan<'a>,
    pub app: Option<Sighting>,
    /// For each data dir.
    pub cowork: Vec<Pile>,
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
    failing: Vec<FailingJson<'a>>,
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
        let lingers =
            |run: &&Run| run.figures.outcome != Outcome::CutOff && run.shows(Meaning::Live);
        runs.filter(lingers).map(|run| &*run.id).collect()
    }

    fn policy_source(&self) -> String {
        self.config_file.map_or("the defaults (no config file)".to_owned(), words::path)
    }

    fn document(&self, console: &Console) -> Document<'_> {
        let data_dir = |(data_dir, cowork): (&ScannedDataDir, &Pile)| DataDirJson {
            path: words::path(&data_dir.path),
            rows: data_dir.rows,
            ghosts: self.ghosts_in(data_dir),
            swept: data_dir.ours,
            cowork_runs: cowork.runs,
            cowork_bytes: cowork.bytes,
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
            runs: self.plan.verdicts().count(),
            bytes: self.plan.verdicts().map(|verdict| verdict.run.bytes).sum(),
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
            failing: findings::failing_json(self.findings),
            waiting: self.health.has_waiter,
            last_sweep: self.health.last_sweep.as_ref().map(LastSweepJson::of),
            findings: FindingsJson::of(console, self.findings),
        }
    }

    pub fn show(&self, console: &Console, only_faults: bool) {
        if console.json {
            console.document(&self.document(console));
        } else if only_faults {
            health::faults(console, self.findings);
        } else {
            self.text(console);
        }
        findings::problems(console, self.findings);
    }

    fn text(&self, console: &Console) {
        let faults = findings::faults(console, self.findings);
        findings::show_faults(console, &faults, LINES_OF_FIELDS);
        console.field("Claude folder", self.claude_dir.display());
        self.sessions(console);
        self.desktop(console);
        self.policy(console);
        let held = self.trash.entries.iter().filter(|entry| entry.stage == Stage::Held).count();
        let held = if held > 0 {
            format!(", {} held with no expiry", number(held))
        } else {
            String::new()
        };
        let contents = self.trash.restorable().next().map(|_| super::trash::contents(&self.trash));
        console.field("Trash", contents.unwrap_or("empty".to_owned()) + &held);
        health::show(console, self.health);
        findings::notes(console, self.findings, 0);
    }

    fn sessions(&self, console: &Console) {
        if self.plan.routines.is_empty() {
            console.field("Routine runs", "none");
        } else {
            let runs = runs_and_size(self.plan.verdicts().map(|verdict| verdict.run.bytes));
            console.field(
                "Routine runs",
                format_args!("{runs} of {}", count(self.plan.routines.len(), "routine")),
            );
            console.field(
                "",
                format_args!(
                    "to sweep: {}; protected: {}",
                    super::plan::due(self.plan),
                    number(self.plan.kept().count())
                ),
            );
        }
        let marked = match self.scan.ordinary_with(Sign::MarkerInOwnPrompt).count() {
            0 => String::new(),
            marked => format!(" ({} with a pasted kickoff)", number(marked)),
        };
        console.field(
            "Other sessions",
            format_args!("{}{marked}, never swept", number(self.scan.ordinary.len())),
        );
        let lingering = self.lingering();
        let worktrees = self.worktrees();
        if lingering.len() + worktrees.len() > 0 {
            let what =
                words::counts(&[(lingering.len(), "lingering run"), (worktrees.len(), "worktree")]);
            console.field(
                "Left alone",
                what + if console.is_brief() { " (-v lists them)" } else { "" },
            );
        }
        if !console.is_brief() {
            lingering.iter().for_each(|id| {
                console.field("", format_args!("{id} has ended, and its process has not"))
            });
            worktrees.iter().for_each(|path| console.field("", path));
        }
    }

    fn desktop(&self, console: &Console) {
        match &self.app {
            Some(_) if console.is_brief() => console.field("Desktop app", "running"),
            Some(app) => {
                console.field("Desktop app", format_args!("running ({})", words::sighting(app)))
            }
            None => console.field("Desktop app", "not running"),
        }
        if self.scan.data_dirs.is_empty() {
            console.field("Data dir", "none found");
        }
        for data_dir in &self.scan.data_dirs {
            let ghosts = if data_dir.ours {
                count(self.ghosts_in(data_dir), "ghost")
            } else {
                "another Claude folder's".to_owned()
            };
            console.field(
                "Data dir",
                format_args!(
                    "{} ({}, {ghosts})",
                    data_dir.path.display(),
                    count(data_dir.rows, "record")
                ),
            );
        }
    }

    fn policy(&self, console: &Console) {
        console.field("Policy", reasons::policy(&self.rules.general()));
        let special = self.plan.routines.iter().filter(|routine| !routine.sections.is_empty());
        match special.clone().count() {
            own if own > 0 && console.is_brief() => {
                return console.field(
                    "",
                    format_args!(
                        "other for {}; see {}",
                        count(own, "routine"),
                        console.command("policy")
                    ),
                );
            }
            _ => console.field("", format_args!("from {}", self.policy_source())),
        }
        for routine in special {
            console.field(
                "",
                format_args!(
                    "{}: {}",
                    words::routine(routine.name, routine.source),
                    reasons::policy(&routine.policy)
                ),
            );
        }
    }
}
