//! What a reader should know beside a plan: doubts, likely mistakes, and what is left alone.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::Finding;
use crate::evidence::Sign;
use crate::plan::policy::Rules;
use crate::plan::{Plan, Reason};
use crate::scan::Scan;
use crate::state::trash::Trash;
use crate::suggest::nearest;

pub fn findings(scan: &Scan, plan: &Plan, rules: &Rules) -> Vec<Finding> {
    let mut findings = Finding::of_problems(&scan.problems);
    findings.extend(unknown_names(scan, plan, rules));
    findings.extend(held_back(plan));
    for data_dir in scan.data_dirs.iter().filter(|data_dir| !data_dir.ours && data_dir.rows > 0) {
        findings.push(Finding::ForeignDataDir { path: data_dir.path.clone(), rows: data_dir.rows });
    }
    if let Some(example) = scan.ordinary_with(Sign::DamagedStart).next() {
        let transcripts = scan.ordinary_with(Sign::DamagedStart).count();
        findings.push(Finding::DamagedStart { transcripts, example: example.clone() });
    }
    findings
}

fn unknown_names(scan: &Scan, plan: &Plan, rules: &Rules) -> Vec<Finding> {
    let nearest =
        |name: &str| nearest(name, scan.runs.iter().map(|run| &*run.routine)).map(str::to_owned);
    if let Some(name) = &rules.routine {
        let finding = || Finding::UnknownRoutine { name: name.clone(), nearest: nearest(name) };
        return plan.routines.is_empty().then(finding).into_iter().collect();
    }
    let used: BTreeSet<_> = plan.routines.iter().flat_map(|routine| &routine.sections).collect();
    let unused = rules.sections.iter().enumerate().filter(|(index, _)| !used.contains(index));
    unused
        .map(|(_, (name, _))| Finding::UnusedSection { name: name.clone(), nearest: nearest(name) })
        .collect()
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
    by_cause
        .into_values()
        .map(|(runs, evidence)| Finding::HeldBack { runs, evidence: evidence.clone() })
        .collect()
}

/// One-off tasks never reach `--keep`, so counting alone never clears them.
pub fn never_over_keep(plan: &Plan) -> Option<Finding> {
    let mut small =
        plan.routines.iter().filter(|routine| routine.verdicts.len() <= routine.policy.keep);
    Some(Finding::NeverOverKeep { name: small.next()?.name.to_owned(), others: small.count() })
}

pub fn would_purge(trash: &Trash, now: Timestamp) -> Option<Finding> {
    let expired = trash.entries.iter().filter(|entry| entry.has_expired(now));
    let runs = expired.clone().count();
    let bytes = expired.map(|entry| entry.run.bytes).fold(0, u64::saturating_add);
    (runs > 0).then_some(Finding::WouldPurge { runs, bytes })
}

pub fn client_cleanup(conversations: usize, runs: usize, days: u32) -> Option<Finding> {
    (conversations + runs > 0).then_some(Finding::ClientCleanup { conversations, runs, days })
}
