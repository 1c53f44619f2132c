//! Protects a transcript whose record no longer names it.
//!
//! The app can lose that link. A pin or another sign in the record must still protect the
//! transcript, which is found by its task and by when it began.

use jiff::{SignedDuration, Timestamp};

use super::group::SessionFiles;
use crate::model::evidence::{Evidence, Meaning};
use crate::model::run::Run;

/// How far apart a record's creation and a run's beginning may be, for the two to be matched.
const MARGIN: SignedDuration = SignedDuration::from_mins(10);

/// A record that names a task but no transcript with a kickoff, and the evidence that protects it.
pub struct LostLink {
    task: String,
    created_at: Timestamp,
    ids: Vec<String>,
    active: Timestamp,
    evidence: Vec<Evidence>,
}

impl LostLink {
    /// Collects the evidence of `run`, which was built from `group`. Returns `None` if the records
    /// have no task or no time.
    pub fn of(group: &SessionFiles, run: &Run) -> Option<LostLink> {
        let protecting =
            run.evidence.iter().filter(|evidence| evidence.sign.meaning() != Meaning::Background);
        Some(LostLink {
            ids: group.ids.clone(),
            active: run.active,
            task: group.task()?.clone(),
            created_at: group
                .records
                .iter()
                .find_map(|record| record.created_at.or(record.last_activity))?,
            evidence: protecting.cloned().collect(),
        })
    }

    fn protect(&self, run: &mut Run) {
        run.linked_ids.extend_from_slice(&self.ids);
        run.active = run.active.max(self.active);
        for evidence in &self.evidence {
            if !run.evidence.iter().any(|own| own.sign == evidence.sign) {
                run.evidence.push(evidence.clone());
            }
        }
    }
}

/// Gives each run that has no record the evidence, ids and last activity of the links that match
/// it.
pub fn protect_unclaimed_runs(runs: &mut [Run], mut links: Vec<LostLink>) {
    links.sort_by(|a, b| (&a.task, a.created_at).cmp(&(&b.task, b.created_at)));
    for run in runs.iter_mut().filter(|run| run.desktop_id.is_none()) {
        let began = run.figures.began;
        let offset = |link: &LostLink| link.created_at.duration_since(began);
        let first =
            links.partition_point(|link| (&link.task, offset(link)) < (&run.routine, -MARGIN));
        let count = links[first..]
            .partition_point(|link| link.task == run.routine && offset(link) <= MARGIN);
        links[first..first + count].iter().for_each(|link| link.protect(run));
    }
}
