//! Groups files and records into sessions. Files that share an id belong together, and a record
//! that lists several ids joins their groups.

use std::collections::HashMap;

use super::desktop::record::Record;
use super::listing::{Found, has_transcript};
use crate::model::run::Source;

/// The files and records of one session.
pub struct SessionFiles<'a> {
    pub source: Source,
    /// All of the session's ids, sorted.
    pub ids: Vec<String>,
    pub files: Vec<Found>,
    pub records: Vec<&'a Record>,
}

impl SessionFiles<'_> {
    /// Returns the scheduled task that its records name.
    pub fn task(&self) -> Option<&String> {
        self.records.iter().find_map(|record| record.task.as_ref())
    }

    /// Returns the id of the transcript that its records point at now.
    pub fn current_transcript_id(&self) -> Option<&str> {
        let record = self.records.iter().find(|record| record.has_current_transcript)?;
        Some(&record.transcript_ids[0])
    }
}

/// Groups the files, which are keyed by id, with the records. Side files that have neither a
/// transcript nor a record are left out.
pub fn gather(mut files: HashMap<String, Vec<Found>>, records: &[Record]) -> Vec<SessionFiles<'_>> {
    let mut claims: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        record.ids().for_each(|id| claims.entry(id).or_default().push(index));
    }
    let mut taken = vec![false; records.len()];
    let mut groups = Vec::with_capacity(files.len());
    for first in 0..records.len() {
        let mut group = SessionFiles {
            source: Source::Code,
            ids: Vec::new(),
            files: Vec::new(),
            records: Vec::new(),
        };
        let mut waiting = vec![first];
        while let Some(index) = waiting.pop() {
            if std::mem::replace(&mut taken[index], true) {
                continue;
            }
            group.records.push(&records[index]);
            for id in records[index].ids() {
                if let Some(claimants) = claims.remove(id.as_str()) {
                    waiting.extend(claimants);
                    group.ids.push(id.clone());
                    group.files.extend(files.remove(id).into_iter().flatten());
                }
            }
        }
        if !group.records.is_empty() {
            group.ids.sort();
            groups.push(group);
        }
    }
    let unclaimed = files.into_iter().filter(|(_, files)| has_transcript(files));
    groups.extend(unclaimed.map(|(id, files)| SessionFiles {
        source: Source::Code,
        ids: vec![id],
        files,
        records: Vec::new(),
    }));
    groups
}
