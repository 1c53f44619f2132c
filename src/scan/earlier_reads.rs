//! What a waiting sweep has read, so that once the app is gone it need read only what has changed.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, RwLock};

use super::desktop::record::Record;
use super::transcript::Reading;
use super::transcript_file::Transcript;
use crate::model::run::RunFile;
use crate::sys::files::{self, Stamp};

#[derive(Default)]
pub struct EarlierReads {
    readings: RwLock<HashMap<Arc<Path>, (Stamp, Reading)>>,
    /// Only Cowork's, which can add up to more gigabytes than a gap has time for.
    records: RwLock<HashMap<Arc<Path>, Record>>,
}

impl EarlierReads {
    pub(super) fn recall_record(&self, path: &Path, data_dir: usize) -> Option<Record> {
        let record = self.records.read().ok()?.get(path)?.clone();
        (record.data_dir == data_dir && files::stamp(path).ok()? == record.file.stamp)
            .then_some(record)
    }

    pub(super) fn keep_record(&self, record: &Record) {
        if let Ok(mut records) = self.records.write() {
            records.insert(record.file.path.clone(), record.clone());
        }
    }

    pub(super) fn recall(&self, file: &RunFile) -> Option<Reading> {
        let readings = self.readings.read().ok()?;
        let (stamp, reading) = readings.get(&file.path)?;
        (*stamp == file.stamp).then(|| reading.clone())
    }

    pub(super) fn keep(&self, transcript: &Transcript) {
        if let Ok(mut readings) = self.readings.write() {
            readings.insert(
                transcript.file.path.clone(),
                (transcript.file.stamp, transcript.reading.clone()),
            );
        }
    }
}
