//! What is in a Cowork run's folder, in place or in the trash.

use std::path::{Path, PathBuf};

use crate::model::evidence::{Evidence, Problem, Sign};
use crate::model::layout::{self, PROJECTS, SUBAGENTS, UPLOADS};
use crate::model::run::FileKind;
use crate::sys::files::Tree;

pub const OUTPUTS: &str = "outputs";
const OWN_CLAUDE_FOLDER: &str = ".claude";

#[derive(Default)]
pub struct Contents {
    pub bytes: u64,
    pub transcripts: Vec<PathBuf>,
    pub subagents: Vec<PathBuf>,
    /// Of `transcripts` and `subagents` together.
    pub transcript_bytes: u64,
    /// The first of each sign.
    pub evidence: Vec<Evidence>,
    pub unreadable: Vec<Problem>,
}

impl Contents {
    pub fn of(folder: &Path) -> Contents {
        let tree = Tree::of(folder);
        let mut contents =
            Contents { bytes: tree.bytes(), unreadable: tree.unreadable, ..Contents::default() };
        for (path, stamp) in tree.files {
            let inner = path.strip_prefix(folder).unwrap_or(&path);
            let names: Vec<_> =
                inner.iter().map(|name| name.to_str().unwrap_or_default()).collect();
            match names[..] {
                _ if path.file_name().is_some_and(layout::is_litter) => {}
                [UPLOADS, ..] => contents.note(Sign::Upload, &folder.join(UPLOADS)),
                [OUTPUTS, ..] => contents.note(Sign::Output, &folder.join(OUTPUTS)),
                [OWN_CLAUDE_FOLDER, PROJECTS, _, name] if layout::copy_of(name).is_some() => {
                    contents.note(Sign::SyncCopy, &path)
                }
                [OWN_CLAUDE_FOLDER, PROJECTS, _, name]
                    if layout::in_project(name)
                        .is_some_and(|(_, kind)| kind == FileKind::Transcript) =>
                {
                    contents.transcript_bytes += stamp.len;
                    contents.transcripts.push(path);
                }
                [OWN_CLAUDE_FOLDER, PROJECTS, _, _, SUBAGENTS, ..]
                    if layout::is_subagent_transcript(&path) =>
                {
                    contents.transcript_bytes += stamp.len;
                    contents.subagents.push(path);
                }
                _ => {}
            }
        }
        contents
    }

    fn note(&mut self, sign: Sign, path: &Path) {
        if !self.evidence.iter().any(|evidence| evidence.sign == sign) {
            self.evidence.push(Evidence::new(sign, &path.into()));
        }
    }
}

/// The transcript of this id, found without a walk through the whole folder.
pub fn transcript_in(folder: &Path, id: &str) -> Option<PathBuf> {
    let projects = folder.join(OWN_CLAUDE_FOLDER).join(PROJECTS).read_dir().ok()?;
    projects
        .flatten()
        .map(|project| project.path().join(format!("{id}.jsonl")))
        .find(|path| path.is_file())
}
