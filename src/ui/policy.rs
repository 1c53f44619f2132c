//! `policy` and its changes, and `keep`.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::findings::{self, FindingsJson};
use super::fold::folded;
use super::words::{self, count, number};
use super::{reasons, run_line, table};
use crate::job::diagnose::policy::Effect;
use crate::job::diagnose::{Finding, Weight};
use crate::model::run::{Run, Source};
use crate::plan::Plan;
use crate::plan::policy::{Policy, Rules};
use crate::plan::setting::{SETTINGS, Value};
use crate::trash::NotDone;

#[derive(Serialize)]
struct Row<'a> {
    routine: &'a str,
    source: Source,
    /// The config's sections that apply.
    sections: Vec<&'a str>,
    policy: Policy,
}

/// One for each routine, and one for each section that has no run in place.
fn rows<'a>(rules: &'a Rules, plan: &Plan<'a>) -> Vec<Row<'a>> {
    let row = |routine, source, sections: &[usize]| Row {
        routine,
        source,
        sections: sections.iter().map(|&index| &*rules.sections[index].0).collect(),
        policy: rules.resolve(sections),
    };
    let used: BTreeSet<_> = plan.routines.iter().flat_map(|routine| &routine.sections).collect();
    let unused = (0..rules.sections.len()).filter(|index| !used.contains(index));
    let routines =
        plan.routines.iter().map(|routine| row(routine.name, routine.source, &routine.sections));
    routines
        .chain(unused.map(|index| row(&rules.sections[index].0, Source::Code, &[index])))
        .collect()
}

#[derive(Serialize)]
struct Document<'a, More> {
    config: Option<String>,
    policy: Policy,
    routines: &'a [Row<'a>],
    #[serde(flatten)]
    more: More,
    #[serde(flatten)]
    findings: FindingsJson,
}

pub fn show(
    console: &Console,
    file: Option<&Path>,
    rules: &Rules,
    plan: &Plan,
    findings: &[Finding],
) {
    let rows = rows(rules, plan);
    let general = rules.general();
    console.document(&Document {
        config: file.map(words::path),
        policy: general.clone(),
        routines: &rows,
        more: (),
        findings: FindingsJson::of(console, findings),
    });
    // On a terminal, one-off tasks would bury the routines that have a policy of their own.
    let is_crowded = rows.len() > console.fold(12);
    let listed = rows.iter().filter(|row| !is_crowded || !row.sections.is_empty());
    let mut cells: Vec<_> = listed
        .map(|row| self::cells(words::routine(row.routine, row.source), &row.policy))
        .collect();
    cells.push(self::cells("(any other)".to_owned(), &general));
    table::show(console, &["ROUTINE", "KEEP", "IN TRASH", "ALSO"], 1..3, cells);
    console.blank();
    console.say("Runs that you took part in or pinned, and open ones, are kept besides.");
    console.say(format_args!(
        "From {}",
        file.map_or("the defaults; there is no config file.".to_owned(), words::path)
    ));
    findings::all_faults_and_notes(console, findings);
    console.suggest("To change it", &console.command("policy set [ROUTINE] --keep N"));
}

/// The last cell has every other setting that is not at its default, as its flag.
fn cells(name: String, policy: &Policy) -> Vec<String> {
    let mut also = Vec::new();
    for setting in SETTINGS.iter().filter(|setting| !["keep", "undo_days"].contains(&setting.key)) {
        match (setting.in_force)(policy) {
            value if value == (setting.default)() => {}
            Value::Switch(_) => also.push(setting.flag.to_owned()),
            value => also.push(format!("{} {value}", setting.flag)),
        }
    }
    match &policy.whitelist[..] {
        [] => {}
        [entry] if entry.len() < 24 => {
            also.push(format!("whitelist {}", super::escape::escape(entry)))
        }
        entries => also.push(format!("{} whitelisted", entries.len())),
    }
    vec![name, number(policy.keep), words::days(policy.undo_days), also.join(", ")]
}

pub struct Change<'a> {
    pub file: &'a Path,
    pub is_preview: bool,
    /// As typed.
    pub routine: Option<&'a str>,
    pub effect: Effect<'a>,
    /// It sets a time to undo, and the trash holds runs that have the old one.
    pub leaves_expiries: bool,
    /// Both as they are afterwards.
    pub rules: &'a Rules,
    pub plan: &'a Plan<'a>,
    pub findings: Vec<Finding>,
    pub next_command: String,
}

impl Change<'_> {
    pub fn show(&self, console: &Console) {
        #[derive(Serialize)]
        struct More {
            dry_run: bool,
            to_sweep_before: usize,
            to_sweep: usize,
            newly_to_sweep: usize,
        }
        let effect = &self.effect;
        console.document(&Document {
            config: Some(words::path(self.file)),
            policy: self.rules.general(),
            routines: &rows(self.rules, self.plan),
            more: More {
                dry_run: self.is_preview,
                to_sweep_before: effect.due_before,
                to_sweep: effect.due_after,
                newly_to_sweep: effect.newly_due,
            },
            findings: FindingsJson::of(console, &self.findings),
        });
        if self.routine.is_none() {
            console.say(format_args!(
                "Policy for routines with none of their own: {}.",
                reasons::policy(&self.rules.general())
            ));
        } else if effect.changed.is_empty() && effect.due_before == effect.due_after {
            console.say("No routine with a run in place gets a different policy.");
        } else {
            folded(console, &effect.changed, 3, "routine", |routine| {
                console.say(format_args!(
                    "Policy for {}: {}.",
                    words::routine(routine.name, routine.source),
                    reasons::policy(&routine.policy)
                ));
            });
        }
        let newly = match effect.newly_due {
            0 => String::new(),
            runs => format!(" {} would go that the old policy keeps.", count(runs, "run")),
        };
        console.say(format_args!(
            "The next sweep would take {} (before: {}).{newly}",
            count(effect.due_after, "run"),
            number(effect.due_before)
        ));
        if self.leaves_expiries {
            console.say(
                "Runs that are in the trash already keep their expiry. To give them the new one, \
                 restore them with --no-keep and sweep again.",
            );
        }
        findings::all_faults_and_notes(console, &self.findings);
        if self.is_preview {
            console.say("This was a dry run.");
            console.suggest("To save it", &self.next_command);
        } else {
            console.say(format_args!("Saved in {}", self.file.display()));
        }
    }
}

pub fn kept(
    console: &Console,
    file: &Path,
    runs: &[&Run],
    failed: &[NotDone],
    findings: &[Finding],
) {
    #[derive(Serialize)]
    struct Document<'a> {
        config: String,
        kept: Vec<&'a str>,
        failed: &'a [NotDone],
        notes: Vec<String>,
    }
    console.document(&Document {
        config: words::path(file),
        kept: runs.iter().map(|run| &*run.id).collect(),
        failed,
        notes: findings::sentences(console, findings, Weight::Note),
    });
    for run in runs {
        run_line::done(console, "kept", &run.id, Some(run.figures.ran_at), &run.routine);
    }
    findings::not_done(console, "cannot keep", failed);
    if !runs.is_empty() {
        console.say(format_args!(
            "No sweep takes a run whose id is in the whitelist of {}",
            file.display()
        ));
    }
    findings::all_notes(console, findings);
}
