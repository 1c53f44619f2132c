//! What a reader should know beside a plan: doubts, likely mistakes, and what is left alone.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Finding;
use crate::job::format_change;
use crate::job::last_sweep::LastSweep;
use crate::model::evidence::{Evidence, Sign};
use crate::plan::policy::Rules;
use crate::plan::{Plan, Reason, unmatched};
use crate::scan::Scan;
use crate::scan::desktop::tasks::TaskState;
use crate::sys::suggest::nearest;
use crate::trash::clock_guard;
use crate::trash::contents::Trash;
use crate::trash::purge::Purge;

pub fn findings(scan: &Scan, plan: &Plan, rules: &Rules) -> Vec<Finding> {
    let mut findings = Finding::of_problems(&scan.problems);
    findings.extend(unknown_names(scan, plan, rules));
    findings.extend(held_back(plan));
    // The newest of a few chosen routines say nothing about the newest of all.
    let conversations = if rules.routines.is_empty() { &scan.ordinary[..] } else { &[] };
    findings.extend(format_change::change(plan, conversations));
    for data_dir in scan
        .data_dirs
        .iter()
        .filter(|data_dir| !data_dir.ours && data_dir.rows + data_dir.cowork_rows > 0)
    {
        findings.push(Finding::ForeignDataDir {
            path: data_dir.path.clone(),
            rows: data_dir.rows + data_dir.cowork_rows,
        });
    }
    if let Some(example) = scan.ordinary_with(Sign::DamagedStart).next() {
        let transcripts = scan.ordinary_with(Sign::DamagedStart).count();
        findings.push(Finding::DamagedStart { transcripts, example: example.clone() });
    }
    findings
}

pub fn unknown_names(scan: &Scan, plan: &Plan, rules: &Rules) -> Vec<Finding> {
    let existing = scan.runs.iter().map(|run| &*run.routine);
    let nearest = |name: &str| nearest(name, existing.clone()).map(str::to_owned);
    let is_planned = |name: &String| plan.routines.iter().any(|routine| routine.name == name);
    let mut findings = super::unknown_routines(&rules.routines, existing.clone(), &scan.tasks);
    for (section, entry) in unmatched::misplaced(rules, plan) {
        findings.push(Finding::Misplaced { section: section.clone(), entry: entry.clone() });
    }
    for miss in &plan.unmatched {
        if miss.near.iter().any(is_planned) {
            findings.push(Finding::NearMiss(miss.clone()));
        } else if rules.routines.is_empty() {
            findings.push(Finding::Unmatched { miss: miss.clone(), nearest: nearest(&miss.text) });
        }
    }
    findings
}

/// One finding for each cause of doubt that decides a bucket.
fn held_back(plan: &Plan) -> Vec<Finding> {
    let mut by_cause = BTreeMap::new();
    for verdict in plan.kept() {
        if let Reason::Unverified(evidence) | Reason::Unreadable(evidence) = &verdict.reasons[0] {
            let cause = (evidence.sign, evidence.shared_file());
            by_cause.entry(cause).or_insert((0, evidence)).0 += 1;
        }
    }
    let finding = |(runs, evidence): (usize, &Evidence)| match evidence.sign {
        Sign::NoDataDir => Finding::NoDataDir { runs },
        _ => Finding::HeldBack { runs, evidence: evidence.clone() },
    };
    by_cause.into_values().map(finding).collect()
}

/// One-off tasks never reach `--keep`, so counting alone never clears them.
pub fn never_over_keep(scan: &Scan, plan: &Plan) -> Option<Finding> {
    let mut small = plan.routines.iter().filter(|routine| {
        let may_run_again = scan.task_state(routine.name, routine.source) > TaskState::Unknown;
        routine.verdicts.len() <= routine.policy.keep
            && !may_run_again
            && routine.policy.finished_tasks_days.is_infinite()
    });
    Some(Finding::NeverOverKeep { name: small.next()?.name.to_owned(), others: small.count() })
}

pub fn would_purge(trash: &Trash, last: Option<&LastSweep>, now: Timestamp) -> Option<Finding> {
    let purge = Purge::of_sweep(clock_guard::doubt(last, trash, now));
    let taken = trash.restorable().filter(|entry| purge.takes(entry, now));
    let runs = taken.clone().count();
    let bytes = taken.map(|entry| entry.run.bytes).fold(0, u64::saturating_add);
    if runs > 0 {
        return Some(Finding::WouldPurge { runs, bytes });
    }
    trash.entries.iter().any(|entry| entry.has_expired(now)).then_some(Finding::ClockJumped)
}

pub fn client_cleanup(conversations: usize, runs: usize, days: u32) -> Option<Finding> {
    (conversations + runs > 0).then_some(Finding::ClientCleanup { conversations, runs, days })
}
