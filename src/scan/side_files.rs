//! The files and folders that go with a run's transcripts, and what they show.

use std::path::Path;

use super::listing::Found;
use super::run_files::Transcripts;
use super::transcript::Speaker;
use super::transcript_file::{Transcript, TranscriptReader};
use crate::model::evidence::{Evidence, Sign};
use crate::model::layout::{RELEASE_MARKER, SUBAGENTS, UPLOADS};
use crate::model::run::{FileKind, Root, RunFile};
use crate::sys::files::{self, Tree};

#[derive(Default)]
pub struct SideFiles {
    pub files: Vec<RunFile>,
    pub bytes: u64,
    pub evidence: Vec<Evidence>,
    pub subagents: Vec<Transcript>,
}

impl SideFiles {
    pub fn read(found: &[Found], reader: &mut TranscriptReader) -> SideFiles {
        let mut sides = SideFiles::default();
        for found in found.iter().filter(|found| found.kind == FileKind::Side) {
            sides.add(found, reader);
        }
        sides.evidence.extend(sides.subagents.iter().flat_map(Transcript::evidence));
        sides
    }

    fn add(&mut self, found: &Found, reader: &mut TranscriptReader) {
        let Ok(metadata) = found.path.symlink_metadata() else {
            return self.evidence.push(Evidence::new(Sign::UnreadableFile, &found.path));
        };
        if is_upload(&found.path) {
            self.evidence.push(Evidence::new(Sign::Upload, &found.path));
        }
        let mut file =
            RunFile::new(found.path.clone(), Root::Claude, FileKind::Side, (&metadata).into());
        self.bytes += file.stamp.len;
        if metadata.is_dir() {
            let tree = Tree::of(&found.path);
            self.bytes += tree.bytes();
            let subagents = read_subagents(&found.path, tree, reader, &mut self.evidence);
            file.inner =
                subagents.iter().filter_map(|transcript| transcript.inside(&found.path)).collect();
            self.subagents.extend(subagents);
        }
        self.files.push(file);
    }

    /// Whether the app has marked the session as deleted by its user.
    pub fn has_delete_marker(&self) -> bool {
        let mut paths = self.files.iter().map(|file| &file.path);
        paths.any(|path| {
            path.to_string_lossy().ends_with(RELEASE_MARKER)
                && release_reason(path).as_deref() == Some("delete")
        })
    }
}

/// Reads from a [`RELEASE_MARKER`] why the app has let go of a session: `delete` or `archive`.
pub fn release_reason(marker: &Path) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Marker {
        reason: String,
    }
    Some(files::read_json::<Marker>(marker).ok()??.reason)
}

fn read_subagents(
    folder: &Path,
    tree: Tree,
    reader: &mut TranscriptReader,
    evidence: &mut Vec<Evidence>,
) -> Vec<Transcript> {
    let found = Transcripts::among(&tree, folder, FileKind::Side);
    let subagents = folder.join(SUBAGENTS);
    for problem in tree.unreadable {
        if problem.path.starts_with(&subagents) || subagents.starts_with(&problem.path) {
            evidence.push(Evidence::unreadable(&problem));
            reader.problems.push(problem);
        }
    }
    reader.read_all(found.subagents, Speaker::Subagent)
}

/// Whether this side file shows that a person has uploaded something. Every entry of `uploads/`
/// does, except a folder that is known to be empty but for a file manager's litter.
fn is_upload(path: &Path) -> bool {
    let is_litter = |entry: std::io::Result<std::fs::DirEntry>| {
        entry.is_ok_and(|entry| files::is_litter_file(&entry))
    };
    let is_empty = || path.read_dir().is_ok_and(|mut entries| entries.all(is_litter));
    path.parent().is_some_and(|folder| folder.ends_with(UPLOADS)) && !is_empty()
}
