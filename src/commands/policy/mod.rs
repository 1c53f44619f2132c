//! `policy`: what applies to each routine. `change.rs` has `policy set` and `policy unset`.

mod change;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use crate::job::plan_faults;
use crate::model::run::Source;
use crate::plan::Plan;
use crate::plan::policy::{Policy, Settings};
use crate::plan::setting::{SETTINGS, Value};
use crate::scan::Scan;
use crate::sys::exit::Exit;
use crate::ui::console::Console;
use crate::ui::findings::Findings;
use crate::ui::json::Json;
use crate::ui::notes;
use crate::ui::page::Page;
use crate::ui::table::Column::{Name, Prose, Right};
use crate::ui::table::Table;
use crate::ui::words::{self, number};

#[derive(Args)]
pub struct PolicyArgs {
    #[command(subcommand)]
    change: Option<change::PolicyCommand>,
}

impl PolicyArgs {
    pub fn is_for_real(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.target().yes)
    }
}

pub fn run(invocation: &Invocation, args: &PolicyArgs) -> Result<Exit> {
    if let Some(change) = &args.change {
        return change::run(invocation, change);
    }
    let context = Context::read(invocation)?;
    let rules = context.rules(&Settings::default(), &[])?;
    let scan = context.scan_for(&rules)?;
    let plan = context.plan(&scan, &rules)?;
    let findings = findings(&scan, &plan);
    let file = context.config_file();
    context.console.emit(
        |json| add_to_json(json, context.console, file.as_deref(), &plan, &findings),
        |page| show(page, file.as_deref(), &plan, &findings),
    );
    Ok(Exit::Done)
}

/// The names in the config that have no effect, or that hold a routine back.
fn findings(scan: &Scan, plan: &Plan) -> Findings {
    let mut findings = Findings::default();
    findings.add(plan_faults::near_misses(plan));
    findings.notes = notes::unknown_names(scan, plan);
    findings
}

/// The policy of one routine.
#[derive(Serialize)]
struct Applied<'a> {
    routine: &'a str,
    source: Source,
    /// The config's sections that apply.
    sections: Vec<&'a str>,
    policy: Policy,
}

/// The policy of each routine, and of each section that has no run in place.
fn applied<'a>(plan: &'a Plan) -> Vec<Applied<'a>> {
    let rules = &plan.rules;
    let row = |routine, source, sections: &[usize], policy| Applied {
        routine,
        source,
        sections: sections.iter().map(|&index| &*rules.sections[index].0).collect(),
        policy,
    };
    let used: BTreeSet<_> = plan.routines.iter().flat_map(|routine| &routine.sections).collect();
    let unused = (0..rules.sections.len()).filter(|index| !used.contains(index));
    let routines = plan.routines.iter().map(|routine| {
        row(routine.name, routine.source, &routine.sections, routine.policy.clone())
    });
    routines
        .chain(unused.map(|index| {
            row(&rules.sections[index].0, Source::Code, &[index], rules.resolve(&[index]))
        }))
        .collect()
}

fn add_to_json(
    json: &mut Json,
    console: &Console,
    file: Option<&Path>,
    plan: &Plan,
    findings: &Findings,
) {
    json.add("config", file.map(words::path));
    json.add("policy", plan.rules.general());
    json.add("routines", applied(plan));
    findings.add_to_json(json, console);
}

fn show(page: &mut Page, file: Option<&Path>, plan: &Plan, findings: &Findings) {
    let mut routines = applied(plan);
    // One-off tasks must not bury the routines that have a policy of their own.
    routines.sort_by_key(|routine| routine.sections.is_empty());
    let row =
        |applied: &Applied| cells(words::routine(applied.routine, applied.source), &applied.policy);
    Table::new("routine", &[Name("ROUTINE"), Right("KEEP"), Right("IN TRASH"), Prose("ALSO")])
        .with_totals(Some(cells("(any other)".to_owned(), &plan.rules.general())))
        .show(page, &routines, |shown| shown.iter().map(row).collect());
    page.blank();
    page.say("Runs that you took part in or pinned, and open ones, are kept besides.");
    match file {
        Some(file) => page.say(format_args!("From {}", file.display())),
        None => page.say("From the defaults; there is no config file."),
    }
    findings.show(page);
    page.suggest("To change it", &page.console.command("policy set [ROUTINE] --keep N"));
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
        [entry] if entry.len() < 24 => also.push(format!("whitelist {}", entry)),
        entries => also.push(format!("{} whitelisted", entries.len())),
    }
    vec![name, number(policy.keep), words::days(policy.undo_days), also.join(", ")]
}
