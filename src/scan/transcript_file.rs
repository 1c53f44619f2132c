//! One transcript of a session, read from disk.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::earlier_reads::EarlierReads;
use super::transcript::{self, Detail, Reading, Speaker};
use crate::model::evidence::{Evidence, Sign};
use crate::model::layout;
use crate::model::run::{FileKind, Root, RunFile};
use crate::sys::files::{Problem, Stamp};

pub struct Transcript {
    pub file: RunFile,
    pub reading: Reading,
    /// Why it was not read, if it was not.
    pub unread: Option<Sign>,
}

/// Each thread has one.
pub struct TranscriptReader<'a> {
    earlier_reads: Option<&'a EarlierReads>,
    pub detail: Detail,
    buffer: Vec<u8>,
    pub problems: Vec<Problem>,
}

impl<'a> TranscriptReader<'a> {
    pub fn new(detail: Detail, earlier_reads: Option<&'a EarlierReads>) -> Self {
        TranscriptReader { earlier_reads, detail, buffer: Vec::new(), problems: Vec::new() }
    }

    pub fn read(&mut self, path: Arc<Path>, speaker: Speaker) -> Transcript {
        let file = RunFile::new(path, Root::Claude, FileKind::Transcript, Stamp::UNKNOWN);
        let mut transcript = Transcript { file, reading: Reading::default(), unread: None };
        if let Err(error) = self.fill(&mut transcript, speaker) {
            // One that has gone since the listing is no fault, though it leaves its run in doubt.
            if error.kind() != io::ErrorKind::NotFound {
                self.problems.push(Problem::new(&transcript.file.path, error));
            }
            transcript.unread = Some(Sign::UnreadableFile);
        }
        transcript
    }

    pub fn read_all(&mut self, paths: Vec<PathBuf>, speaker: Speaker) -> Vec<Transcript> {
        paths.into_iter().map(|path| self.read(path.into(), speaker)).collect()
    }

    fn fill(&mut self, transcript: &mut Transcript, speaker: Speaker) -> io::Result<()> {
        let metadata = transcript.file.path.symlink_metadata()?;
        transcript.file.stamp = Stamp::from(&metadata);
        if !metadata.is_file() {
            transcript.unread = Some(Sign::NotAFile);
        } else if let Some(reading) =
            self.earlier_reads.and_then(|reads| reads.recall(&transcript.file))
        {
            transcript.reading = reading;
        } else {
            transcript.reading = transcript::read(
                File::open(&transcript.file.path)?,
                speaker,
                self.detail,
                &mut self.buffer,
            )?;
            self.earlier_reads.inspect(|reads| reads.keep(transcript));
        }
        Ok(())
    }
}

impl Transcript {
    pub fn id(&self) -> &str {
        let name = self.file.path.file_name().and_then(|name| name.to_str());
        name.and_then(layout::in_project).map_or("", |(id, _)| id)
    }

    /// Not orphaned or superseded.
    pub fn is_current(&self) -> bool {
        layout::current_transcript_id(&self.file.path).is_some()
    }

    /// Copying moves an mtime forward, and leaves the last message's timestamp alone.
    pub fn last_message(&self) -> Timestamp {
        self.file.stamp.modified.min(self.reading.last_message.unwrap_or(Timestamp::MAX))
    }

    /// A reply, which may come days later, does not change when the routine ran.
    pub fn ran_at(&self) -> Timestamp {
        self.last_message().min(self.reading.own_work_ended.unwrap_or(Timestamp::MAX))
    }

    /// Its path from a folder that it lies in, and its stamp.
    pub fn inside(&self, folder: &Path) -> Option<(PathBuf, Stamp)> {
        Some((self.file.path.strip_prefix(folder).ok()?.to_owned(), self.file.stamp))
    }

    pub fn evidence(&self) -> impl Iterator<Item = Evidence> {
        let lines = self.reading.signs.iter().map(|&(sign, line)| (sign, Some(line)));
        let signs = lines.chain(self.unread.map(|sign| (sign, None)));
        signs.map(|(sign, line)| Evidence { sign, file: self.file.path.clone(), line })
    }
}
