//! `policy`: what applies to each routine. `change.rs` has `policy set` and `policy unset`.

mod change;
mod swept;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::Invocation;
use super::context::Context;
use crate::job::plan_faults;
use crate::model::layout;
use crate::model::run::Source;
use crate::plan::Plan;
use crate::plan::policy::{Policy, Settings};
use crate::scan::Scan;
use crate::sys::exit::Exit;
use crate::ui::console::Console;
use crate::ui::findings::Findings;
use crate::ui::json::Json;
use crate::ui::page::Page;
use crate::ui::table::Column::{self, Left};
use crate::ui::table::{Row, Table};
use crate::ui::{notes, policy_words, words};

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
    let unused = unused_sections(plan);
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
    let rules = &plan.rules;
    let general = policy_words::whole_without_whitelist(&rules.general());
    let mut rows: Vec<Row> = plan
        .routines
        .iter()
        .map(|routine| {
            vec![words::routine(routine.name, routine.source), policy_words::whole(routine)]
        })
        .collect();
    for index in unused_sections(plan) {
        rows.push(vec![
            words::name(&rules.sections[index].0),
            policy_words::whole_without_whitelist(&rules.resolve(&[index])),
        ]);
    }
    for name in plan.left_alone.iter().map(|run| &run.routine).collect::<BTreeSet<_>>() {
        rows.push(vec![
            words::routine(name, Source::Cowork),
            "never swept, as its policy does not include Cowork".to_owned(),
        ]);
    }
    // If the table is folded, the routines with a policy of their own stay in sight.
    rows.sort_by_key(|row| row[1] == general);

    Table::new("routine", &[Left("ROUTINE"), Column::Wrapped("POLICY")])
        .with_totals(Some(vec!["(any other)".to_owned(), general]))
        .show(page, &rows, <[Row]>::to_vec);
    page.blank();
    page.say(policy_words::ALWAYS);
    // The ids that `keep` adds are counted in the table, and listed by that command.
    let whitelist = rules.config.whitelist.iter().filter(|entry| !layout::is_uuid(entry));
    let whitelist: Vec<_> = whitelist.map(|entry| format!("\"{}\"", words::name(entry))).collect();
    if !whitelist.is_empty() {
        page.say(format_args!("The whitelist has {}.", whitelist.join(", ")));
    }
    match file {
        Some(file) => page.say(format_args!("From {}", file.display())),
        None => page.say("These are the defaults; there is no config file."),
    }
    findings.show(page);
    page.suggest("To change it", &page.console.command("policy set [ROUTINE] --keep N"));
}

/// The indexes of the sections that apply to no routine with a run in place.
fn unused_sections(plan: &Plan) -> impl Iterator<Item = usize> {
    let used: BTreeSet<_> = plan.routines.iter().flat_map(|routine| &routine.sections).collect();
    (0..plan.rules.sections.len()).filter(move |index| !used.contains(index))
}
