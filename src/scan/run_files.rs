//! Finds the transcripts in any file of a run, whether that file is in place or in the trash.

use std::path::{Path, PathBuf};

use crate::model::layout::{self, COWORK_CLAUDE_FOLDER, PROJECTS, SUBAGENTS};
use crate::model::run::{FileKind, Run};
use crate::sys::files::{self, Tree};

/// The transcripts that one file of a run is or holds.
#[derive(Default)]
pub struct Transcripts {
    /// The session's own.
    pub own: Vec<PathBuf>,
    pub subagents: Vec<PathBuf>,
    /// What a sync tool has copied of the session's own.
    pub sync_copies: Vec<PathBuf>,
}

/// The transcripts in the file or folder at `path`. What cannot be listed is passed over.
pub fn transcripts_in(path: &Path, kind: FileKind) -> Transcripts {
    let branch = match kind {
        FileKind::Transcript => {
            return Transcripts { own: vec![path.to_owned()], ..Transcripts::default() };
        }
        FileKind::Record | FileKind::RecordDraft => return Transcripts::default(),
        FileKind::Side => path.join(SUBAGENTS),
        FileKind::CoworkFolder => path.join(COWORK_CLAUDE_FOLDER).join(PROJECTS),
    };
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return Transcripts::default();
    }
    Transcripts::among(&Tree::of_branch(path, &branch), path, kind)
}

impl Transcripts {
    /// The transcripts of a run that is in place. The main one is the last of its own.
    pub fn of_run(run: &Run) -> Transcripts {
        let mut all = Transcripts::default();
        for file in &run.files {
            let mut found = transcripts_in(&file.path, file.kind);
            all.own.append(&mut found.own);
            all.subagents.append(&mut found.subagents);
        }
        let main = run.main_transcript.as_ref().map(|(path, _)| &**path);
        all.own.sort_by_key(|path| Some(path.as_path()) == main);
        all
    }

    /// Like [`transcripts_in`], for a caller that has listed the folder already.
    pub(super) fn among(tree: &Tree, folder: &Path, kind: FileKind) -> Transcripts {
        let mut found = Transcripts::default();
        for (path, _) in &tree.files {
            let inner = path.strip_prefix(folder).unwrap_or(path);
            let names: Vec<_> =
                inner.iter().map(|name| name.to_str().unwrap_or_default()).collect();
            match (kind, &names[..]) {
                (FileKind::CoworkFolder, [COWORK_CLAUDE_FOLDER, PROJECTS, _project, name]) => {
                    if layout::copy_of(name).is_some() {
                        found.sync_copies.push(path.clone());
                    } else if matches!(layout::in_project(name), Some((_, FileKind::Transcript))) {
                        found.own.push(path.clone());
                    }
                }
                (FileKind::Side, [SUBAGENTS, ..])
                | (FileKind::CoworkFolder, [COWORK_CLAUDE_FOLDER, PROJECTS, _, _, SUBAGENTS, ..])
                    if layout::is_subagent_transcript(path) =>
                {
                    found.subagents.push(path.clone())
                }
                _ => {}
            }
        }
        found
    }

    /// The size of the session's and the subagents' transcripts together.
    pub fn bytes(&self) -> u64 {
        let stamps = self.own.iter().chain(&self.subagents).flat_map(|path| files::stamp(path));
        stamps.map(|stamp| stamp.len).sum()
    }
}
