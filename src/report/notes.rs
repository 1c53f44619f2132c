//! What a reader should know beside the plan: doubts, likely mistakes, and what is left alone.

use std::collections::{BTreeMap, BTreeSet};

use super::reasons;
use super::words::{count, number};
use crate::evidence::{Evidence, Sign};
use crate::plan::policy::Rules;
use crate::plan::{Plan, Reason};
use crate::retention::expiry::WARNING_DAYS;
use crate::scan::Scan;
use crate::suggest::nearest;

pub fn about(scan: &Scan, plan: &Plan, rules: &Rules) -> Vec<String> {
    let mut notes = unknown_names(scan, plan, rules);
    notes.extend(doubts(plan));
    for data_dir in scan.data_dirs.iter().filter(|data_dir| !data_dir.ours && data_dir.rows > 0) {
        notes.push(format!(
            "The app's records in {} ({}) belong to another Claude folder, so they only protect: \
             none is removed, ghosts included. If they are this folder's, name that data dir with \
             --desktop-dir.",
            data_dir.path.display(),
            count(data_dir.rows, "row"),
        ));
    }
    let damaged: Vec<_> = sessions_with(scan, Sign::DamagedStart).collect();
    if let Some(first) = damaged.first() {
        notes.push(format!(
            "{} left alone: {}. See {}",
            count(damaged.len(), "transcript"),
            reasons::sign(Sign::DamagedStart),
            first.file.display(),
        ));
    }
    notes
}

/// The sign's evidence in each ordinary session that shows it.
pub fn sessions_with(scan: &Scan, sign: Sign) -> impl Iterator<Item = &Evidence> {
    scan.ordinary.iter().filter_map(move |it| it.evidence.iter().find(|it| it.sign == sign))
}

pub fn did_you_mean<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    let names: BTreeSet<_> = names.collect();
    nearest(typed, names.into_iter())
        .map(|it| format!(" Did you mean \"{it}\"?"))
        .unwrap_or_default()
}

fn unknown_names(scan: &Scan, plan: &Plan, rules: &Rules) -> Vec<String> {
    let suggestion = |name: &str| did_you_mean(name, scan.runs.iter().map(|run| &*run.routine));
    if let Some(name) = &rules.routine {
        let note = || format!("No routine is named \"{name}\".{}", suggestion(name));
        return plan.routines.is_empty().then(note).into_iter().collect();
    }
    let used: BTreeSet<_> = plan.routines.iter().flat_map(|routine| &routine.sections).collect();
    let unused = rules.sections.iter().enumerate().filter(|(index, _)| !used.contains(index));
    let note =
        |name| format!("The config's section \"{name}\" matches no routine.{}", suggestion(name));
    unused.map(|(_, (name, _))| note(name)).collect()
}

/// For each cause of doubt that decides a bucket: the count, the cause and the fix.
fn doubts(plan: &Plan) -> Vec<String> {
    let mut held = BTreeMap::new();
    for verdict in plan.kept() {
        if let Reason::Unverified(evidence) | Reason::Unreadable(evidence) = &verdict.reasons[0] {
            *held.entry((evidence.sign, reasons::cause(evidence))).or_insert(0) += 1;
        }
    }
    let note = |((sign, cause), runs)| {
        format!("{} held back: {cause}. {}.", count(runs, "run"), reasons::remedy(sign))
    };
    held.into_iter().map(note).collect()
}

/// One-off tasks never reach `--keep`, so counting alone never clears them.
pub fn never_over_keep(plan: &Plan) -> Option<String> {
    let small: Vec<_> =
        plan.routines.iter().filter(|it| it.verdicts.len() <= it.policy.keep).collect();
    let name = small.first()?.name;
    let others = match small.len() - 1 {
        0 => "has".to_owned(),
        others => format!("and {} have", count(others, "other routine")),
    };
    Some(format!(
        "\"{name}\" {others} never exceeded --keep, and one-off tasks never do. To sweep one by \
         age, try --routine NAME --keep 0 --older-than 30, or give it a section in the config."
    ))
}

/// Warns that the client's own cleanup is about to take something.
pub fn client_cleanup(conversations: usize, runs: usize, days: u32) -> Option<String> {
    let parts = [(conversations, "conversation"), (runs, "kept run")];
    let parts: Vec<_> =
        parts.iter().filter(|it| it.0 > 0).map(|&(n, noun)| count(n, noun)).collect();
    (!parts.is_empty()).then(|| {
        format!(
            "Claude Code's own {}-day cleanup (cleanupPeriodDays) will delete {} within \
             {WARNING_DAYS} days, for good; see routine-sweeper retention.",
            number(days as usize),
            parts.join(" and "),
        )
    })
}
