//! What the trash has to tell a scan about runs that are in place.

use super::{contents, restored};
use crate::model::evidence::{Evidence, Sign};
use crate::scan::OwnEvidence;
use crate::sys::own_dir::OwnDir;

/// Names the runs that a person has restored, and those that are half in the trash.
pub fn read(own: &OwnDir) -> OwnEvidence {
    let mut found = OwnEvidence::default();
    for entry in contents::read_half_moved(own).entries {
        let evidence = Evidence::new(Sign::HalfMoved, &entry.folder().into());
        found.by_id.extend(entry.run.ids().map(|id| (id.to_owned(), evidence.clone())));
    }
    match restored::read(own) {
        Ok(ids) => {
            let evidence = Evidence::new(Sign::Restored, &own.restored().into());
            for id in ids {
                found.by_id.entry(id).or_insert_with(|| evidence.clone());
            }
        }
        Err(problem) => found.problems.push(problem),
    }
    found
}
