//! One transcript of a session, read from disk.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::transcript::{self, Reading};
use crate::evidence::{Evidence, Problem, Sign};
use crate::layout;
use crate::run::{FileKind, Root, RunFile, Stamp};

pub struct Part {
    pub file: RunFile,
    pub reading: Reading,
    /// Why it was not read, if it was not.
    unread: Option<Sign>,
}

impl Part {
    pub fn read(path: Arc<Path>, buffer: &mut Vec<u8>, problems: &mut Vec<Problem>) -> Part {
        let mut stamp = Stamp { len: 0, modified: Timestamp::MAX };
        let mut read = || -> io::Result<_> {
            let metadata = path.symlink_metadata()?;
            stamp = Stamp::from(&metadata);
            metadata.is_file().then(|| transcript::read(File::open(&path)?, buffer)).transpose()
        };
        let (reading, unread) = match read() {
            Ok(Some(reading)) => (reading, None),
            Ok(None) => (Reading::default(), Some(Sign::NotAFile)),
            Err(error) => {
                // One that has gone since the listing is no fault, though it leaves its run in doubt.
                if error.kind() != io::ErrorKind::NotFound {
                    problems.push(Problem::new(&path, error));
                }
                (Reading::default(), Some(Sign::UnreadableFile))
            }
        };
        Part {
            file: RunFile { path, root: Root::Claude, kind: FileKind::Transcript, stamp },
            reading,
            unread,
        }
    }

    pub fn id(&self) -> &str {
        let name = self.file.path.file_name().and_then(|name| name.to_str());
        name.and_then(layout::in_project).map_or("", |(id, _)| id)
    }

    /// Not orphaned or superseded.
    pub fn is_current(&self) -> bool {
        layout::current_transcript_id(&self.file.path).is_some()
    }

    /// Copying moves an mtime forward, and leaves the last message's timestamp alone.
    pub fn ran_at(&self) -> Timestamp {
        self.file.stamp.modified.min(self.reading.last_message.unwrap_or(Timestamp::MAX))
    }

    pub fn evidence(&self) -> impl Iterator<Item = Evidence> {
        let lines = self.reading.signs.iter().map(|&(sign, line)| (sign, Some(line)));
        let signs = lines.chain(self.unread.map(|sign| (sign, None)));
        signs.map(|(sign, line)| Evidence { sign, file: self.file.path.clone(), line })
    }
}
