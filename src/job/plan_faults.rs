//! The faults that show in a plan: whatever holds runs back until a person acts.

use super::fault::Fault;
use super::{format_change, stuck_pile};
use crate::model::evidence::{Evidence, Sign};
use crate::plan::{Plan, Verdict};
use crate::scan::Scan;

pub fn find(scan: &Scan, plan: &Plan) -> Vec<Fault> {
    let mut faults = near_misses(plan);

    let lacks_data_dir = |evidence: &&Evidence| evidence.sign == Sign::NoDataDir;
    let runs = plan.kept().filter_map(Verdict::doubt).filter(lacks_data_dir).count();
    if runs > 0 {
        faults.push(Fault::NoDataDir { runs });
    }

    // With `--routine`, the plan lacks the other routines' runs, which may be newer than these.
    let conversations = if plan.rules.routines.is_empty() { &scan.ordinary[..] } else { &[] };
    match format_change::find(plan, conversations) {
        Some(change) => faults.push(change),
        // A change of format is the better explanation for a pile that cannot shrink.
        None => faults
            .extend(plan.routines.iter().filter_map(|routine| stuck_pile::find(routine, plan.now))),
    }
    faults
}

/// One fault for each whitelist entry or section that holds back a routine of this plan.
pub fn near_misses(plan: &Plan) -> Vec<Fault> {
    let holding_back = plan.unmatched.iter().filter(|name| name.holds_back_any_of(plan));
    holding_back.cloned().map(Fault::NearMiss).collect()
}
