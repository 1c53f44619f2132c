//! The app can lose the link from a record to its transcript. The record's marks must still protect
//! that transcript, which is found by its task and by when it began.

use jiff::{SignedDuration, Timestamp};

use super::group::Group;
use crate::evidence::{Evidence, Meaning};
use crate::run::Run;

const MARGIN: SignedDuration = SignedDuration::from_mins(10);

/// A task's record that has no kickoff of its own, with what protects it.
pub struct LostLink {
    task: String,
    created_at: Timestamp,
    evidence: Vec<Evidence>,
}

impl LostLink {
    /// `run` is what was made of the group. `None` if nothing protects it.
    pub fn of(group: &Group, run: &Run) -> Option<LostLink> {
        let protecting =
            run.evidence.iter().filter(|evidence| evidence.sign.meaning() != Meaning::Background);
        let link = LostLink {
            task: group.task()?.clone(),
            created_at: group
                .records
                .iter()
                .find_map(|record| record.created_at.or(record.last_activity))?,
            evidence: protecting.cloned().collect(),
        };
        (!link.evidence.is_empty()).then_some(link)
    }
}

pub fn protect_unclaimed_runs(runs: &mut [Run], mut links: Vec<LostLink>) {
    links.sort_by(|a, b| (&a.task, a.created_at).cmp(&(&b.task, b.created_at)));
    for run in runs.iter_mut().filter(|run| run.desktop_id.is_none()) {
        let offset = |link: &LostLink| link.created_at.duration_since(run.account.began);
        let first =
            links.partition_point(|link| (&link.task, offset(link)) < (&run.routine, -MARGIN));
        let near = links[first..]
            .iter()
            .take_while(|link| link.task == run.routine && offset(link) <= MARGIN);
        for evidence in near.flat_map(|link| &link.evidence) {
            if !run.evidence.iter().any(|own| own.sign == evidence.sign) {
                run.evidence.push(evidence.clone());
            }
        }
    }
}
